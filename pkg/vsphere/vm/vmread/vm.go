// Package vmread reads VMs, with what surrounds them and who else has their disks.
package vmread

import (
	"context"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// OutOfTouch says why vSphere cannot work with a VM now, such as "disconnected" or "orphaned". It is empty if it can.
// What it then reports of the VM is what it last saw.
func OutOfTouch(vm *vsphere.VM) string {
	if vm.Runtime.ConnectionState == types.VirtualMachineConnectionStateConnected {
		return ""
	}
	return string(vm.Runtime.ConnectionState)
}

// Query says what Many reads.
type Query struct {
	// VMs are read with all that surrounds them: folders, host, cluster, pool, datastores and networks.
	VMs []vsphere.Ref
	// Reach is a host or compute resource whose datastores are read, with the list of its networks.
	Reach *vsphere.Ref
	// NetworksOf is a datacenter whose networks are read.
	NetworksOf *vsphere.Ref
	// VLANs reads those networks' VLAN ids too, which makes the reply several times larger.
	VLANs bool
	// HostsOf is a cluster. The lists of datastores and networks of each of its hosts are read.
	HostsOf *vsphere.Ref
}

// Many answers a query in one request. It returns the VMs, and adds all else to the inventory.
func Many(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, query Query) ([]*vsphere.VM, error) {
	var filters []types.PropertyFilterSpec
	if len(query.VMs) > 0 {
		filters = append(filters, machineFilter(query.VMs))
	}
	if query.Reach != nil {
		filters = append(filters, reachFilter(*query.Reach))
	}
	if query.NetworksOf != nil {
		filters = append(filters, networkFilter(query))
	}
	if query.HostsOf != nil {
		filters = append(filters, hostFilter(*query.HostsOf))
	}
	filters = inventory.WithFields(s, filters...)
	machines := map[vsphere.Ref]*vsphere.VM{}
	err := s.Retrieve(ctx, func(object types.ObjectContent) (err error) {
		inv.Load(s, object)
		if object.Obj.Type == vsphere.KindVM {
			machines[vsphere.Bare(object.Obj)], err = machineOf(s, object)
		}
		return err
	}, filters...)
	if err != nil {
		return nil, err
	}
	var found []*vsphere.VM
	for _, ref := range query.VMs {
		if machines[vsphere.Bare(ref)] == nil {
			return nil, &vsphere.Fault{Kind: "ManagedObjectNotFound", Message: "the VM " + ref.Value + " does not exist"}
		}
		found = append(found, machines[vsphere.Bare(ref)])
	}
	return found, nil
}

// One reads one VM and its surroundings.
func One(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, ref vsphere.Ref) (*vsphere.VM, error) {
	found, err := Many(ctx, s, inv, Query{VMs: []vsphere.Ref{ref}})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// Properties reads some top-level properties of a VM, or with none named, all of them.
func Properties(ctx context.Context, s *vsphere.Session, ref vsphere.Ref, names []string) (vm *vsphere.VM, err error) {
	vm = &vsphere.VM{}
	err = s.Retrieve(ctx, func(object types.ObjectContent) (err error) {
		if len(names) == 0 {
			// Few users may read every property, permissions for one.
			object.MissingSet = nil
		}
		vm, err = machineOf(s, object)
		return err
	}, vsphere.FilterOf(ref, names...))
	return vm, err
}

func machineOf(s *vsphere.Session, object types.ObjectContent) (*vsphere.VM, error) {
	if err := s.Missing(object, "NoPermission", "ManagedObjectNotFound"); err != nil {
		return nil, err
	}
	breakdown := s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown)
	object.Obj, object.MissingSet = vsphere.Bare(object.Obj), nil
	loaded, err := mo.ObjectContentToType(object, true)
	if err != nil {
		return nil, err
	}
	vm := loaded.(*vsphere.VM)
	// vCenter may fail to read a VM that it has lost touch with, and that VM can still be removed.
	if breakdown != nil && OutOfTouch(vm) == "" {
		return nil, breakdown
	}
	return vm, nil
}

func machineFilter(machines []vsphere.Ref) types.PropertyFilterSpec {
	objects := inventory.From(machines, inventory.Parent, inventory.VMApp, inventory.AppFolder,
		inventory.VMHost, inventory.VMPool, inventory.VMDatastores, inventory.VMNetworks, inventory.Switch)
	return types.PropertyFilterSpec{ObjectSet: objects, PropSet: append(inventory.ComputeProperties(),
		vsphere.Properties(vsphere.KindEntity, "name", "parent"),
		vsphere.Properties(vsphere.KindVM, "parentVApp", "config", "guest", "runtime", "summary.guest", "summary.config", "layout", "snapshot",
			"datastore", "network", "resourcePool", "customValue", "recentTask"),
		vsphere.Properties(vsphere.KindVApp, "parentFolder"),
		vsphere.Properties(vsphere.KindDatastore, string(inventory.URL), string(inventory.FileSystem)),
		vsphere.Properties(vsphere.KindPortgroup, "key", "config"),
		vsphere.Properties(vsphere.KindOpaque, "summary"),
		vsphere.Properties(vsphere.KindSwitch, "uuid"),
	)}
}

func reachFilter(from vsphere.Ref) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{from}, inventory.Edge{Kind: from.Type, Path: "datastore"}, inventory.Pod),
		PropSet: []types.PropertySpec{
			vsphere.Properties(vsphere.KindEntity, "name", "parent"),
			vsphere.Properties(from.Type, "network", "datastore"),
			vsphere.Properties(vsphere.KindCluster, "configurationEx"),
			vsphere.Properties(vsphere.KindDatastore, "summary"),
			vsphere.Properties(vsphere.KindPod, string(inventory.StorageDRS)),
		},
	}
}

func hostFilter(compute vsphere.Ref) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{compute}, inventory.Hosts),
		PropSet:   []types.PropertySpec{vsphere.Properties(vsphere.KindHost, "name", "parent", "network", "datastore")},
	}
}

// networkFilter does not rely on the datacenter's own list, which takes System.Read on the datacenter. A user with
// rights on a network can always walk the folders down to it. The list of the host or cluster reveals the networks
// that the user may not read.
func networkFilter(query Query) types.PropertyFilterSpec {
	portgroup := vsphere.Properties(vsphere.KindPortgroup, "key", "config.distributedVirtualSwitch")
	if query.VLANs {
		portgroup.PathSet = append(portgroup.PathSet, "config.defaultPortConfig")
	}
	objects := inventory.From([]vsphere.Ref{*query.NetworksOf}, inventory.Edge{Kind: vsphere.KindDatacenter, Path: "network"},
		inventory.NetworkFolder, inventory.Children)
	if query.Reach != nil {
		objects = append(objects, inventory.From([]vsphere.Ref{*query.Reach}, inventory.Edge{Kind: query.Reach.Type, Path: "network"})...)
	}
	return types.PropertyFilterSpec{ObjectSet: objects, PropSet: []types.PropertySpec{
		vsphere.Properties(vsphere.KindEntity, "name", "parent"),
		vsphere.Properties(vsphere.KindDatacenter, "network"),
		portgroup,
		vsphere.Properties(vsphere.KindOpaque, "summary"),
		vsphere.Properties(vsphere.KindSwitch, "uuid"),
	}}
}
