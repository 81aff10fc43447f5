package inventory

import (
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

// Scan says what to list, besides the datacenters and the folders above them.
type Scan struct {
	// KeepVM lists the VM folders, and the VMs whose stored name it accepts.
	KeepVM func(name string) bool
	// Compute lists clusters, hosts and pools.
	Compute bool
}

// Scan walks the whole inventory in one paged request, and keeps only what is asked for. If there are vApps,
// a second request opens them.
func (v *Inventory) Scan(ctx context.Context, s *vsphere.Session, scan Scan) error {
	visit := func(object types.ObjectContent) error {
		if object.Obj.Type != vsphere.KindVM || scan.KeepVM != nil && scan.KeepVM(NameOf(object)) {
			v.Load(s, object)
		} else if NameOf(object) == "" {
			v.noteUnread(s, object)
		}
		return nil
	}
	edges, wanted := []Edge{Children}, []types.PropertySpec{Placed(vsphere.KindEntity)}
	if scan.KeepVM != nil {
		edges, wanted = append(edges, VMFolder), append(wanted, vsphere.Properties(vsphere.KindVApp, AppFolder.Path))
	}
	if scan.Compute {
		edges, wanted = append(edges, HostFolder, Hosts, RootPool, Pools), append(wanted, ComputeProperties()...)
	}
	if err := s.Retrieve(ctx, visit, Walk(s.Content.RootFolder, edges, wanted...)); err != nil {
		return err
	}
	vApps := v.All(vsphere.KindVApp)
	if scan.KeepVM == nil || len(vApps) == 0 {
		return nil
	}
	return s.Retrieve(ctx, visit, types.PropertyFilterSpec{
		ObjectSet: From(Refs(vApps), AppVMs, ChildApps), ReportMissingObjectsInResults: new(true),
		PropSet: []types.PropertySpec{
			Placed(vsphere.KindEntity), vsphere.Properties(vsphere.KindVM, VMApp.Path), vsphere.Properties(vsphere.KindVApp, AppFolder.Path),
		},
	})
}

// ComputeProperties selects what says where a cluster or a host can take a VM.
func ComputeProperties() []types.PropertySpec {
	return []types.PropertySpec{
		vsphere.Properties(vsphere.KindCompute, "resourcePool", "environmentBrowser"),
		vsphere.Properties(vsphere.KindHost, "runtime.connectionState", "runtime.inMaintenanceMode"),
	}
}

// routeTo gives the edges that lead from the datacenters to the objects of a kind, and the types that are on the way.
func routeTo(kind string) (edges []Edge, kinds []string) {
	switch kind {
	case vsphere.KindFolder:
		return []Edge{VMFolder, HostFolder, DatastoreFolder, NetworkFolder}, nil
	case vsphere.KindCompute, vsphere.KindCluster:
		return []Edge{HostFolder}, []string{vsphere.KindCompute}
	case vsphere.KindHost:
		return []Edge{HostFolder, Hosts}, []string{vsphere.KindCompute, vsphere.KindHost}
	case vsphere.KindPool, vsphere.KindVApp:
		return []Edge{HostFolder, RootPool, Pools}, []string{vsphere.KindCompute, vsphere.KindPool}
	case vsphere.KindDatastore, vsphere.KindPod:
		return []Edge{DatastoreFolder}, []string{vsphere.KindDatastore}
	case vsphere.KindNetwork, vsphere.KindOpaque:
		return []Edge{NetworkFolder}, []string{vsphere.KindNetwork}
	case vsphere.KindPortgroup, vsphere.KindSwitch, vsphere.KindVMwareSwitch:
		return []Edge{NetworkFolder}, []string{vsphere.KindSwitch}
	}
	return nil, nil
}

// ScanKind lists the objects of some kinds, with the folders and other objects above them, in one paged request.
// A portgroup comes with its switch. For VMs there is Scan.
func (v *Inventory) ScanKind(ctx context.Context, s *vsphere.Session, kinds ...string) error {
	edges, passed := []Edge{Children}, []string{vsphere.KindFolder, vsphere.KindDatacenter}
	for _, kind := range kinds {
		moreEdges, moreKinds := routeTo(kind)
		edges, passed = append(edges, moreEdges...), append(passed, moreKinds...)
	}
	wanted := lists.Map(slices.Compact(slices.Sorted(slices.Values(passed))), func(kind string) types.PropertySpec { return Placed(kind) })
	if slices.Contains(kinds, vsphere.KindPortgroup) {
		wanted = append(wanted, Placed(vsphere.KindPortgroup, Switch.Path))
	}
	return v.Read(ctx, s, Walk(s.Content.RootFolder, lists.LastOfEach(edges, Edge.name), wanted...))
}

// ScanFolders reads the datacenters, and in each the tree of folders of one type: vm, host, datastore or network.
// Of what the folders hold, it reads only datastores.
func (v *Inventory) ScanFolders(ctx context.Context, s *vsphere.Session, folderType string) error {
	return v.Read(ctx, s, Walk(s.Content.RootFolder, []Edge{Children, {vsphere.KindDatacenter, folderType + "Folder"}},
		Placed(vsphere.KindFolder), Placed(vsphere.KindDatacenter), Placed(vsphere.KindDatastore, "summary")))
}

// ReadAncestors reads an object and those above it, which gives it a path.
func (v *Inventory) ReadAncestors(ctx context.Context, s *vsphere.Session, ref vsphere.Ref) error {
	return v.Read(ctx, s, Walk(ref, []Edge{Parent}, Placed(vsphere.KindEntity)))
}

// WithFields adds the definitions of the custom attributes to a read, if the server has any.
func WithFields(s *vsphere.Session, filters ...types.PropertyFilterSpec) []types.PropertyFilterSpec {
	if manager := s.Content.CustomFieldsManager; manager != nil {
		return append(filters, vsphere.FilterOf(*manager, "field"))
	}
	return filters
}

// Read adds all that the filters select.
func (v *Inventory) Read(ctx context.Context, s *vsphere.Session, filters ...types.PropertyFilterSpec) error {
	return s.Retrieve(ctx, func(object types.ObjectContent) error {
		v.Load(s, object)
		return nil
	}, filters...)
}
