package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// VM is a virtual machine or a template. Config is nil while it is being created, and when it is inaccessible.
type VM = mo.VirtualMachine

// OutOfTouch says why vSphere cannot work with a VM now, such as "disconnected" or "orphaned". It is empty if it can.
// What it then reports of the VM is what it last saw.
func OutOfTouch(vm *VM) string {
	if vm.Runtime.ConnectionState == types.VirtualMachineConnectionStateConnected {
		return ""
	}
	return string(vm.Runtime.ConnectionState)
}

// Query says what Read reads.
type Query struct {
	// VMs are read with all that surrounds them: folders, host, cluster, pool, datastores and networks.
	VMs []Ref
	// Reach is a host or compute resource whose datastores are read, with the list of its networks.
	Reach *Ref
	// NetworksOf is a datacenter whose networks are read.
	NetworksOf *Ref
	// VLANs reads those networks' VLAN ids too, which makes the reply several times larger.
	VLANs bool
	// HostsOf is a cluster. The lists of datastores and networks of each of its hosts are read.
	HostsOf *Ref
}

// Read answers a query in one request. It returns the VMs, and adds all else to the inventory.
func (c *Client) Read(ctx context.Context, inventory *Inventory, query Query) ([]*VM, error) {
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
	if manager := c.content.CustomFieldsManager; manager != nil {
		filters = append(filters, types.PropertyFilterSpec{
			ObjectSet: []types.ObjectSpec{{Obj: *manager}}, PropSet: []types.PropertySpec{properties(manager.Type, "field")},
		})
	}
	machines := map[Ref]*VM{}
	err := c.retrieve(ctx, func(object types.ObjectContent) (err error) {
		c.load(inventory, object)
		if object.Obj.Type == KindVM {
			machines[plain(object.Obj)], err = c.machine(object)
		}
		return err
	}, filters...)
	if err != nil {
		return nil, err
	}
	var found []*VM
	for _, ref := range query.VMs {
		if machines[plain(ref)] == nil {
			return nil, &Fault{"ManagedObjectNotFound", "the VM " + ref.Value + " does not exist"}
		}
		found = append(found, machines[plain(ref)])
	}
	return found, nil
}

// ReadVM reads one VM and its surroundings.
func (c *Client) ReadVM(ctx context.Context, inventory *Inventory, ref Ref) (*VM, error) {
	found, err := c.Read(ctx, inventory, Query{VMs: []Ref{ref}})
	if err != nil {
		return nil, err
	}
	return found[0], nil
}

// ReadProperties reads some top-level properties of a VM, or with none named, all of them.
func (c *Client) ReadProperties(ctx context.Context, ref Ref, names []string) (vm *VM, err error) {
	wanted := types.PropertySpec{Type: KindVM, PathSet: names, All: new(len(names) == 0)}
	vm = &VM{}
	err = c.retrieve(ctx, func(object types.ObjectContent) (err error) {
		if len(names) == 0 {
			// Few users may read every property, permissions for one.
			object.MissingSet = nil
		}
		vm, err = c.machine(object)
		return err
	}, types.PropertyFilterSpec{ObjectSet: []types.ObjectSpec{{Obj: ref}}, PropSet: []types.PropertySpec{wanted}})
	return vm, err
}

// SnapshotConfig is a VM's configuration at the time of a snapshot.
func (c *Client) SnapshotConfig(ctx context.Context, snapshot Ref) (*types.VirtualMachineConfigInfo, error) {
	config, err := property[types.VirtualMachineConfigInfo](ctx, c, snapshot, "config")
	return &config, err
}

func (c *Client) machine(object types.ObjectContent) (*VM, error) {
	if err := c.missing(object, "NoPermission", "ManagedObjectNotFound"); err != nil {
		return nil, err
	}
	breakdown := c.withheld(object.Obj, object.MissingSet, isBreakdown)
	object.Obj, object.MissingSet = plain(object.Obj), nil
	loaded, err := mo.ObjectContentToType(object, true)
	if err != nil {
		return nil, err
	}
	vm := loaded.(*VM)
	// vCenter may fail to read a VM that it has lost touch with, and that VM can still be removed.
	if breakdown != nil && OutOfTouch(vm) == "" {
		return nil, breakdown
	}
	return vm, nil
}

func machineFilter(machines []Ref) types.PropertyFilterSpec {
	objects := startAt(machines,
		hop("up", "ManagedEntity", "parent", "up", "appFolder"),
		hop("app", KindVM, "parentVApp", "up", "appFolder"),
		hop("appFolder", KindVApp, "parentFolder", "up"),
		hop("host", KindVM, "runtime.host", "up"),
		hop("pool", KindVM, "resourcePool", "up", "appFolder"),
		hop("datastores", KindVM, "datastore", "up"),
		hop("networks", KindVM, "network", "switch"),
		hop("switch", KindPortgroup, "config.distributedVirtualSwitch"),
	)
	return types.PropertyFilterSpec{ObjectSet: objects, PropSet: append(computeProperties(),
		properties("ManagedEntity", "name", "parent"),
		properties(KindVM, "parentVApp", "config", "guest", "runtime", "summary.guest", "summary.config", "layout", "snapshot",
			"datastore", "network", "resourcePool", "customValue", "recentTask"),
		properties(KindVApp, "parentFolder"),
		properties(KindDatastore, datastoreURLPath, fileSystemPath),
		properties(KindPortgroup, "key", "config"),
		properties(KindOpaque, "summary"),
		properties(KindSwitch, "uuid"),
	)}
}

func reachFilter(from Ref) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{from}, hop("reachedDatastores", from.Type, "datastore", "pod"), hop("pod", KindDatastore, "parent")),
		PropSet: []types.PropertySpec{
			properties("ManagedEntity", "name", "parent"),
			properties(from.Type, "network", "datastore"),
			properties(KindCluster, "configurationEx"),
			properties(KindDatastore, "summary"),
			properties(KindPod, storageDRSPath),
		},
	}
}

func hostFilter(compute Ref) types.PropertyFilterSpec {
	return types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{compute}, hop("members", KindCompute, "host")),
		PropSet:   []types.PropertySpec{properties(KindHost, "name", "parent", "network", "datastore")},
	}
}

// networkFilter does not rely on the datacenter's own list, which takes System.Read on the datacenter. A user with
// rights on a network can always walk the folders down to it. The list of the host or cluster reveals the networks
// that the user may not read.
func networkFilter(query Query) types.PropertyFilterSpec {
	portgroup := properties(KindPortgroup, "key", "config.distributedVirtualSwitch")
	if query.VLANs {
		portgroup.PathSet = append(portgroup.PathSet, "config.defaultPortConfig")
	}
	objects := startAt([]Ref{*query.NetworksOf},
		hop("allNetworks", KindDatacenter, "network"),
		hop("networkFolder", KindDatacenter, "networkFolder", "inFolder"),
		hop("inFolder", KindFolder, "childEntity", "inFolder"))
	if query.Reach != nil {
		objects = append(objects, startAt([]Ref{*query.Reach}, hop("reachedNetworks", query.Reach.Type, "network"))...)
	}
	return types.PropertyFilterSpec{ObjectSet: objects, PropSet: []types.PropertySpec{
		properties("ManagedEntity", "name", "parent"),
		properties(KindDatacenter, "network"),
		portgroup,
		properties(KindOpaque, "summary"),
		properties(KindSwitch, "uuid"),
	}}
}
