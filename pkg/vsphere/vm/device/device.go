// Package device reads a VM's virtual devices, and collects changes to them. The packages disk, nic and cdrom
// decide on those changes.
package device

import (
	"reflect"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// List holds a VM's devices.
type List = []types.BaseVirtualDevice

// NIC is a network card of any model.
type NIC = types.BaseVirtualEthernetCard

// OfType picks the devices of one type.
func OfType[T any](devices List) []T {
	var found []T
	for _, device := range devices {
		if typed, ok := device.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// Copy copies the struct behind a pointer, so that an edit leaves what was observed alone.
func Copy[T any](pointer T) T {
	original := reflect.ValueOf(pointer).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(T)
}

// Describe gives a device's label and summary.
func Describe(device types.BaseVirtualDevice) types.Description {
	if info := device.GetVirtualDevice().DeviceInfo; info != nil {
		return *info.GetDescription()
	}
	return types.Description{}
}

// Connection gives a device's connection settings in a VM with that power state. A VM that is off has nothing connected.
func Connection(device types.BaseVirtualDevice, power types.VirtualMachinePowerState) types.VirtualDeviceConnectInfo {
	now := optional.ValueOr(device.GetVirtualDevice().Connectable, types.VirtualDeviceConnectInfo{})
	now.Connected = now.Connected && power != change.Off
	return now
}

// IsSRIOV reports whether a NIC is passed through from the host's adapter.
func IsSRIOV(card NIC) bool {
	_, is := card.(*types.VirtualSriovEthernetCard)
	return is
}

// NICs lists the NICs in the server's order, which positions count in.
func NICs(devices List) []NIC {
	return OfType[NIC](devices)
}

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
