package inventory

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Edge is a property by which the objects of a type refer to others.
type Edge struct{ Kind, Path string }

// The edges that lead down from the root folder.
var (
	Children        = Edge{vsphere.KindFolder, "childEntity"}
	VMFolder        = Edge{vsphere.KindDatacenter, "vmFolder"}
	HostFolder      = Edge{vsphere.KindDatacenter, "hostFolder"}
	DatastoreFolder = Edge{vsphere.KindDatacenter, "datastoreFolder"}
	NetworkFolder   = Edge{vsphere.KindDatacenter, "networkFolder"}
	Hosts           = Edge{vsphere.KindCompute, "host"}
	RootPool        = Edge{vsphere.KindCompute, "resourcePool"}
	Pools           = Edge{vsphere.KindPool, "resourcePool"}
	ChildApps       = Edge{vsphere.KindVApp, "resourcePool"}
	AppVMs          = Edge{vsphere.KindVApp, "vm"}
	PoolVMs         = Edge{vsphere.KindPool, "vm"}
	HostVMs         = Edge{vsphere.KindHost, "vm"}
)

// The edges that lead up, and to what a VM uses.
var (
	Parent       = Edge{vsphere.KindEntity, "parent"}
	AppFolder    = Edge{vsphere.KindVApp, "parentFolder"}
	Pod          = Edge{vsphere.KindDatastore, "parent"}
	Switch       = Edge{vsphere.KindPortgroup, string(OnSwitch)}
	VMApp        = Edge{vsphere.KindVM, "parentVApp"}
	VMHost       = Edge{vsphere.KindVM, "runtime.host"}
	VMPool       = Edge{vsphere.KindVM, "resourcePool"}
	VMDatastores = Edge{vsphere.KindVM, "datastore"}
	VMNetworks   = Edge{vsphere.KindVM, "network"}
)

// next lists the edges that can go on from where this one leads.
func (e Edge) next() []Edge {
	switch e.Path {
	case "childEntity":
		return []Edge{Children, VMFolder, HostFolder, DatastoreFolder, NetworkFolder, Hosts, RootPool, AppVMs, ChildApps}
	case "hostFolder", "datastoreFolder", "networkFolder":
		return []Edge{Children}
	case "resourcePool":
		return []Edge{Pools, PoolVMs, AppVMs, ChildApps, Parent, AppFolder}
	case "parent", "parentVApp", "parentFolder", "runtime.host":
		return []Edge{Parent, AppFolder}
	case "datastore":
		return []Edge{Parent, Pod}
	case "network":
		return []Edge{Switch}
	}
	return nil
}

func (e Edge) name() string { return e.Kind + "." + e.Path }

func (e Edge) named() *types.SelectionSpec { return &types.SelectionSpec{Name: e.name()} }

// traversal follows the edge, and then those of the walk's edges that can go on from it.
func (e Edge) traversal(walk []Edge) *types.TraversalSpec {
	spec := &types.TraversalSpec{SelectionSpec: *e.named(), Type: e.Kind, Path: e.Path, Skip: new(false)}
	for _, edge := range walk {
		if slices.Contains(e.next(), edge) {
			spec.SelectSet = append(spec.SelectSet, edge.named())
		}
	}
	if e == VMFolder {
		// The folders of VMs have an edge of their own, so that the server tries only that one on each VM.
		own := types.SelectionSpec{Name: "vms"}
		children := Children.traversal(nil)
		children.SelectionSpec, children.SelectSet = own, []types.BaseSelectionSpec{&own}
		spec.SelectSet = append(spec.SelectSet, children)
	}
	return spec
}

// From selects the objects, and all that the edges lead to from them. One filter can define an edge only once.
func From(refs []vsphere.Ref, edges ...Edge) []types.ObjectSpec {
	objects := make([]types.ObjectSpec, len(refs))
	var defined, named []types.BaseSelectionSpec
	for _, edge := range edges {
		defined, named = append(defined, edge.traversal(edges)), append(named, edge.named())
	}
	for i, ref := range refs {
		objects[i] = types.ObjectSpec{Obj: ref, Skip: new(false), SelectSet: defined}
		defined = named
	}
	return objects
}

// Walk selects those properties of an object and of all that the edges lead to from it.
func Walk(from vsphere.Ref, edges []Edge, wanted ...types.PropertySpec) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{ObjectSet: From([]vsphere.Ref{from}, edges...), PropSet: wanted}
}

// Placed selects what gives the objects of a type their paths, and any more properties.
func Placed(kind string, more ...string) types.PropertySpec {
	return vsphere.Properties(kind, append([]string{"name", "parent"}, more...)...)
}
