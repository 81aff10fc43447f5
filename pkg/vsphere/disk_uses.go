package vsphere

import (
	"cmp"
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// DiskQuery names a VM, and the datastores whose other VMs are read too.
type DiskQuery struct {
	VM         Ref
	Datastores []Ref
}

// DiskUses lists the VMs and snapshots that may have a disk file.
type DiskUses struct {
	Users []DiskUser
	// Hidden counts the VMs on those datastores whose devices are unknown, because of a privilege or their state.
	Hidden int
}

// DiskUser is a VM as it is now, or one of its snapshots.
type DiskUser struct {
	VM     Ref
	VMName string
	// Snapshot is nil for the VM as it is now.
	Snapshot *types.VirtualMachineSnapshotTree
	Disks    []*types.VirtualDisk
	// Images are the files in its CD-ROM and floppy drives.
	Images []string
}

const devicesPath = "config.hardware.device"

// ReadDiskUses reads the disks of the VMs in one request, and those of their snapshots in another.
// It does not go by layoutEx, which vCenter brings up to date only now and then.
func (c *Client) ReadDiskUses(ctx context.Context, query DiskQuery) (*DiskUses, error) {
	machines, snapshots := map[Ref]*DiskUser{}, map[Ref]*DiskUser{}
	err := c.retrieve(ctx, func(object types.ObjectContent) error {
		if err := c.withheld(object.Obj, object.MissingSet, isBreakdown); err != nil {
			return err
		}
		if object.Obj.Type != KindVM {
			return c.missing(object, "NoPermission")
		}
		machine := &DiskUser{VM: plain(object.Obj), VMName: cmp.Or(Unescape(nameOf(object)), object.Obj.Value)}
		machine.readDevices(object)
		machines[machine.VM] = machine
		for _, property := range object.PropSet {
			if info, ok := property.Val.(types.VirtualMachineSnapshotInfo); ok {
				addSnapshots(snapshots, *machine, info.RootSnapshotList)
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: append(startAt(query.Datastores, hop("stored", KindDatastore, "vm")), types.ObjectSpec{Obj: query.VM}),
		PropSet:   []types.PropertySpec{properties(KindDatastore, "vm"), properties(KindVM, "name", "snapshot", devicesPath)},
	})
	if err != nil {
		return nil, err
	}
	if err := c.readSnapshotDisks(ctx, snapshots); err != nil {
		return nil, err
	}
	uses := &DiskUses{}
	for _, machine := range machines {
		if machine.Disks == nil {
			uses.Hidden++
		}
		uses.Users = append(uses.Users, *machine)
	}
	for _, snapshot := range snapshots {
		uses.Users = append(uses.Users, *snapshot)
	}
	return uses, nil
}

func addSnapshots(into map[Ref]*DiskUser, machine DiskUser, level []types.VirtualMachineSnapshotTree) {
	for _, snapshot := range level {
		into[plain(snapshot.Snapshot)] = &DiskUser{VM: machine.VM, VMName: machine.VMName, Snapshot: &snapshot}
		addSnapshots(into, machine, snapshot.ChildSnapshotList)
	}
}

func (c *Client) readSnapshotDisks(ctx context.Context, snapshots map[Ref]*DiskUser) error {
	if len(snapshots) == 0 {
		return nil
	}
	// A backup of some other VM may remove its snapshot at any moment.
	filter := types.PropertyFilterSpec{
		PropSet: []types.PropertySpec{properties("VirtualMachineSnapshot", devicesPath)}, ReportMissingObjectsInResults: new(true),
	}
	for ref := range snapshots {
		filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: ref})
	}
	return c.retrieve(ctx, func(object types.ObjectContent) error {
		snapshots[plain(object.Obj)].readDevices(object)
		return cmp.Or(c.missing(object, "NoPermission"), c.withheld(object.Obj, object.MissingSet, isBreakdown))
	}, filter)
}

// readDevices leaves Disks nil only if the object came without its devices.
func (u *DiskUser) readDevices(object types.ObjectContent) {
	i := slices.IndexFunc(object.PropSet, func(property types.DynamicProperty) bool { return property.Name == devicesPath })
	if i < 0 {
		return
	}
	devices, _ := object.PropSet[i].Val.(types.ArrayOfVirtualDevice)
	u.Disks = []*types.VirtualDisk{}
	for _, device := range devices.VirtualDevice {
		switch device := device.(type) {
		case *types.VirtualDisk:
			u.Disks = append(u.Disks, device)
		case *types.VirtualCdrom, *types.VirtualFloppy:
			if image, ok := device.GetVirtualDevice().Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
				u.Images = append(u.Images, image.GetVirtualDeviceFileBackingInfo().FileName)
			}
		}
	}
}
