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
	// Kinds are listed with the folders and other objects above them. A portgroup comes with its switch.
	Kinds []string
	// Trees are the edges to more of each datacenter's folders. Of what those hold, only the types in More are listed.
	Trees []Edge
	// More selects more properties.
	More []types.PropertySpec
	// KeepVM lists the VM folders, and the VMs whose stored name it accepts.
	KeepVM func(name string) bool
	// Compute lists clusters, hosts and pools with their ComputeProperties, and Fields the custom attributes.
	Compute, Fields bool
}

func (scan Scan) filter(root vsphere.Ref) types.PropertyFilterSpec {
	edges, passed := append([]Edge{Children}, scan.Trees...), []string{vsphere.KindFolder, vsphere.KindDatacenter}
	if scan.Compute {
		scan.Kinds, scan.More = append(scan.Kinds, vsphere.KindHost, vsphere.KindPool), append(scan.More, ComputeProperties()...)
	}
	for _, kind := range scan.Kinds {
		moreEdges, moreKinds := routeTo(kind)
		edges, passed = append(edges, moreEdges...), append(passed, moreKinds...)
	}
	if slices.Contains(scan.Kinds, vsphere.KindPortgroup) {
		scan.More = append(scan.More, Placed(vsphere.KindPortgroup, Switch.Path))
	}
	if scan.KeepVM != nil {
		edges, passed = append(edges, VMFolder), []string{vsphere.KindEntity}
		scan.More = append(scan.More, vsphere.Properties(vsphere.KindVApp, AppFolder.Path))
	}
	placed := lists.Map(slices.Compact(slices.Sorted(slices.Values(passed))), func(kind string) types.PropertySpec { return Placed(kind) })
	return Walk(root, lists.LastOfEach(edges, Edge.name), append(placed, scan.More...)...)
}

// Scan walks the inventory in one paged request, and keeps only what is asked for. If VMs are, and there are vApps,
// a second request opens those.
func (v *Inventory) Scan(ctx context.Context, s *vsphere.Session, scan Scan) error {
	visit := func(object types.ObjectContent) error {
		if name, _ := vsphere.ValueIn[string](object, "name"); object.Obj.Type != vsphere.KindVM || scan.KeepVM != nil && scan.KeepVM(name) {
			v.Load(s, object)
		} else if name == "" {
			v.noteUnread(s, object)
		}
		return nil
	}
	filters := []types.PropertyFilterSpec{scan.filter(s.Content.RootFolder)}
	if scan.Fields {
		filters = WithFields(s, filters...)
	}
	if err := s.Retrieve(ctx, visit, filters...); err != nil || scan.KeepVM == nil {
		return err
	}
	vApps := v.All(vsphere.KindVApp)
	if len(vApps) == 0 {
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
