package vmread

import (
	"cmp"
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// DiskQuery names a VM, and the datastores whose other VMs are read too.
type DiskQuery struct {
	VM         vsphere.Ref
	Datastores []vsphere.Ref
}

// DiskUses lists the VMs and snapshots that may have a disk file.
type DiskUses struct {
	Users []DiskUser
	// Hidden counts the VMs on those datastores whose devices are unknown, because of a privilege or their state.
	Hidden int
}

// DiskUser is a VM as it is now, or one of its snapshots.
type DiskUser struct {
	VM     vsphere.Ref
	VMName string
	// Snapshot is nil for the VM as it is now.
	Snapshot *types.VirtualMachineSnapshotTree
	Disks    []*types.VirtualDisk
	// Images are the files in its CD-ROM and floppy drives.
	Images []string
}

const devicesPath = "config.hardware.device"

// UsesOfDisks reads the disks of the VMs in one request, and those of their snapshots in another.
// It does not go by layoutEx, which vCenter brings up to date only now and then.
func UsesOfDisks(ctx context.Context, s *vsphere.Session, query DiskQuery) (*DiskUses, error) {
	machines, snapshots := map[vsphere.Ref]*DiskUser{}, map[vsphere.Ref]*DiskUser{}
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		if err := s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown); err != nil {
			return err
		}
		if object.Obj.Type != vsphere.KindVM {
			return s.Missing(object, "NoPermission")
		}
		name, _ := vsphere.ValueIn[string](object, "name")
		machine := &DiskUser{VM: vsphere.Bare(object.Obj), VMName: cmp.Or(vsphere.Unescape(name), object.Obj.Value)}
		machine.readDevices(object)
		machines[machine.VM] = machine
		if info, ok := vsphere.ValueIn[types.VirtualMachineSnapshotInfo](object, "snapshot"); ok {
			addSnapshots(snapshots, *machine, info.RootSnapshotList)
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: append(inventory.From(query.Datastores, inventory.Edge{Kind: vsphere.KindDatastore, Path: "vm"}),
			types.ObjectSpec{Obj: query.VM}),
		PropSet: []types.PropertySpec{vsphere.Properties(vsphere.KindDatastore, "vm"), vsphere.Properties(vsphere.KindVM, "name", "snapshot", devicesPath)},
	})
	if err != nil {
		return nil, err
	}
	if err := readSnapshotDisks(ctx, s, snapshots); err != nil {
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

func addSnapshots(into map[vsphere.Ref]*DiskUser, machine DiskUser, level []types.VirtualMachineSnapshotTree) {
	for _, snapshot := range level {
		into[vsphere.Bare(snapshot.Snapshot)] = &DiskUser{VM: machine.VM, VMName: machine.VMName, Snapshot: &snapshot}
		addSnapshots(into, machine, snapshot.ChildSnapshotList)
	}
}

func readSnapshotDisks(ctx context.Context, s *vsphere.Session, snapshots map[vsphere.Ref]*DiskUser) error {
	if len(snapshots) == 0 {
		return nil
	}
	// A backup of some other VM may remove its snapshot at any moment.
	filter := types.PropertyFilterSpec{
		PropSet: []types.PropertySpec{vsphere.Properties("VirtualMachineSnapshot", devicesPath)}, ReportMissingObjectsInResults: new(true),
	}
	for ref := range snapshots {
		filter.ObjectSet = append(filter.ObjectSet, types.ObjectSpec{Obj: ref})
	}
	return s.Retrieve(ctx, func(object types.ObjectContent) error {
		snapshots[vsphere.Bare(object.Obj)].readDevices(object)
		return cmp.Or(s.Missing(object, "NoPermission"), s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown))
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
