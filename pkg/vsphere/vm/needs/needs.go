// Package needs reads from the server what a plan says that it lacks.
package needs

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// Scope holds the options that some of the reads depend on.
type Scope struct {
	// Networks reads the datacenter's networks together with what the VM reaches, and VLANs reads their VLAN ids too.
	Networks, VLANs bool
	// VMName and DiskKB describe the disk that Storage DRS is asked to place.
	VMName string
	DiskKB int64
}

// Meet calls plan, adds to seen what the plan lacks, and calls it again until it lacks nothing.
func Meet(ctx context.Context, s *vsphere.Session, seen *change.Server, scope Scope, plan func() change.Needs) error {
	for need := plan(); !need.None(); need = plan() {
		if err := scope.fetch(ctx, s, seen, need); err != nil {
			return err
		}
	}
	return nil
}

// fetch reads the first thing that is needed. The others may depend on it.
func (scope Scope) fetch(ctx context.Context, s *vsphere.Session, seen *change.Server, need change.Needs) (err error) {
	switch {
	case need.Compute:
		seen.ComputeRead = true
		return seen.Inventory.Scan(ctx, s, inventory.Scan{Compute: true})
	case need.Source != nil || need.Reach != nil:
		return scope.fetchSurroundings(ctx, s, seen, need)
	case need.Hosts != nil:
		seen.HostsRead = true
		_, err = vmread.Many(ctx, s, seen.Inventory, vmread.Query{HostsOf: need.Hosts})
	case need.Switches != nil:
		seen.SwitchesRead = true
		err = readSwitches(ctx, s, seen.Inventory, *need.Switches)
	case need.Snapshot != nil:
		seen.SnapshotConfig = new(types.VirtualMachineConfigInfo)
		*seen.SnapshotConfig, err = vsphere.Property[types.VirtualMachineConfigInfo](ctx, s, *need.Snapshot, "config")
	case need.Versions != nil:
		query := &types.QueryConfigOptionDescriptor{This: *need.Versions}
		seen.Versions[query.This], err = vsphere.Read[[]types.VirtualMachineConfigOptionDescriptor](ctx, s, query)
	case need.SavedSpec != "":
		seen.SavedSpec, err = savedCustomization(ctx, s, need.SavedSpec)
	case need.MemoryPolicy != "":
		seen.MemoryPolicy = new(string)
		*seen.MemoryPolicy, err = storagePolicy(ctx, s, need.MemoryPolicy)
	default:
		return scope.fetchStorage(ctx, s, seen, need)
	}
	return err
}

// fetchStorage reads what is needed of datastores and their files. A plan can do without what the server refuses to tell,
// but for the users of a disk.
func (scope Scope) fetchStorage(ctx context.Context, s *vsphere.Session, seen *change.Server, need change.Needs) (err error) {
	switch {
	case need.DiskUses != nil:
		seen.DiskUses, err = vmread.UsesOfDisks(ctx, s, *need.DiskUses)
		return err
	case need.Folder != nil:
		var id string
		id, err = datastore.FolderID(ctx, s, *need.Folder)
		seen.Folders[*need.Folder] = change.FolderID{ID: id, Err: err}
	case need.Capacity != nil:
		seen.Capacities[*need.Capacity], err = datastore.CapacityKB(ctx, s, *need.Capacity)
	case need.Rights != nil:
		seen.ReadOnlyDatastores, err = datastore.ReadOnly(ctx, s, *need.Rights)
	case need.Advice != nil:
		ask := need.Advice
		seen.Advice[ask.Pod], err = datastore.Recommend(ctx, s, ask.Pod, ask.Pool, ask.Folder, scope.VMName, scope.DiskKB)
		if isRefusal(err) {
			s.Run.Warn("Storage DRS gave no advice, so the datastore with the most free space is used: %v.", err)
		}
	}
	if isRefusal(err) {
		return nil
	}
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*vsphere.Fault](err)
	return refused
}

// fetchSurroundings reads, in one request, the source of a clone and the networks and datastores that the VM can use.
func (scope Scope) fetchSurroundings(ctx context.Context, s *vsphere.Session, seen *change.Server, need change.Needs) error {
	inv := seen.Inventory
	query := vmread.Query{Reach: need.Reach, VLANs: scope.VLANs}
	if scope.Networks {
		query.NetworksOf = change.RefOf(inv.Enclosing(inv.Get(need.Reach), vsphere.KindDatacenter))
	}
	if need.Source != nil {
		query.VMs = []vsphere.Ref{*need.Source}
	}
	vms, err := vmread.Many(ctx, s, inv, query)
	if err != nil {
		return err
	}
	if need.Source != nil {
		seen.Source = vms[0]
	}
	if need.Reach != nil {
		seen.Reach = inv.Get(need.Reach)
		// A plan that went on without its lists would say that a datastore or a network does not exist.
		if err := inv.Unread(need.Reach); !vsphere.IsFault(err, "NoPermission") {
			return err
		}
	}
	return nil
}

// savedCustomization reads a customization specification that is stored in vCenter.
func savedCustomization(ctx context.Context, s *vsphere.Session, name string) (*types.CustomizationSpec, error) {
	if s.Content.CustomizationSpecManager == nil {
		return nil, errors.New("customization_spec needs vCenter")
	}
	item, err := vsphere.Read[types.CustomizationSpecItem](ctx, s, &types.GetCustomizationSpec{This: *s.Content.CustomizationSpecManager, Name: name})
	if vsphere.IsFault(err, "NotFound") {
		return nil, fmt.Errorf("vCenter has no customization specification named %q", name)
	}
	return &item.Spec, err
}

// readSwitches learns the switches of the portgroups that a compute resource reaches. The portgroup itself names
// its switch only to a user who may read that switch.
func readSwitches(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, browser vsphere.Ref) error {
	target, err := vsphere.Read[types.ConfigTarget](ctx, s, &types.QueryConfigTarget{This: browser})
	for _, offered := range target.DistributedVirtualPortgroup {
		if portgroup := inv.Get(&offered.Portgroup); portgroup != nil && inv.SwitchOf(portgroup) == nil {
			// The reply has no reference to the switch, so its UUID stands in for one.
			inventory.Key.Set(portgroup, offered.PortgroupKey)
			inv.Attach(portgroup, vsphere.Ref{Type: vsphere.KindSwitch, Value: offered.SwitchUuid}, offered.SwitchName, offered.SwitchUuid)
		}
	}
	return err
}
