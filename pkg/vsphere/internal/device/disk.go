package device

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Disks lists the disks in the order that positions count in: by bus, controller and unit.
func Disks(devices List) []*types.VirtualDisk {
	buses := []string{SCSI, IDE, SATA, NVMe}
	disks := OfType[*types.VirtualDisk](devices)
	slices.SortStableFunc(disks, func(first, second *types.VirtualDisk) int {
		a, b := SlotOf(devices, first), SlotOf(devices, second)
		return cmp.Or(slices.Index(buses, a.Bus)-slices.Index(buses, b.Bus), cmp.Compare(a.Controller, b.Controller), cmp.Compare(a.Unit, b.Unit))
	})
	return disks
}

// Files lists a disk's file, and then those that it is a delta of.
func Files(disk *types.VirtualDisk) (names []string) {
	switch backing := disk.Backing.(type) {
	case *types.VirtualDiskFlatVer2BackingInfo:
		for ; backing != nil; backing = backing.Parent {
			names = append(names, backing.FileName)
		}
	case *types.VirtualDiskSeSparseBackingInfo:
		for ; backing != nil; backing = backing.Parent {
			names = append(names, backing.FileName)
		}
	case *types.VirtualDiskRawDiskMappingVer1BackingInfo:
		for ; backing != nil; backing = backing.Parent {
			names = append(names, backing.FileName)
		}
	case types.BaseVirtualDeviceFileBackingInfo:
		names = append(names, backing.GetVirtualDeviceFileBackingInfo().FileName)
	}
	return names
}

// DatastoreOf is the datastore of a disk's file, or nil if that is unknown.
func DatastoreOf(inventory *vsphere.Inventory, disk *types.VirtualDisk) *vsphere.Entity {
	if backing, ok := disk.Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
		return inventory.Get(backing.GetVirtualDeviceFileBackingInfo().Datastore)
	}
	return nil
}
