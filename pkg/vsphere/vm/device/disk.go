package device

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/inventory"
)

// Disks lists the disks in the server's order, which their labels and positions count in.
func Disks(devices List) []*types.VirtualDisk {
	return OfType[*types.VirtualDisk](devices)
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
func DatastoreOf(inv *inventory.Inventory, disk *types.VirtualDisk) *inventory.Entity {
	if backing, ok := disk.Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
		return inv.Get(backing.GetVirtualDeviceFileBackingInfo().Datastore)
	}
	return nil
}
