package disk

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
)

type (
	flatBacking   = types.VirtualDiskFlatVer2BackingInfo
	rawBacking    = types.VirtualDiskRawDiskMappingVer1BackingInfo
	memoryBacking = types.VirtualDiskLocalPMemBackingInfo
)

// fileBacking is the backing of any disk that can be added.
type fileBacking interface {
	types.BaseVirtualDeviceBackingInfo
	types.BaseVirtualDeviceFileBackingInfo
}

// The types of disk that are no plain file, the default format, and the only one that several VMs can write to.
const (
	typeRaw    = "rdm"
	typeMemory = "vpmemdisk"
	typeThick  = "thick"
	typeZeroed = "eagerzeroedthick"
)

func formatBacking(format string) *flatBacking {
	return &flatBacking{ThinProvisioned: new(format == "thin"), EagerlyScrub: new(format == typeZeroed)}
}

// formatOf is empty for a disk that is not a plain file, such as a raw device.
func formatOf(disk *types.VirtualDisk) string {
	switch backing, flat := disk.Backing.(*flatBacking); {
	case !flat:
		return ""
	case optional.IsTrue(backing.ThinProvisioned):
		return "thin"
	case optional.IsTrue(backing.EagerlyScrub):
		return typeZeroed
	}
	return typeThick
}

// typeOf names a disk as the option type does. It is empty for a kind that the option lacks.
func typeOf(disk *types.VirtualDisk) string {
	switch disk.Backing.(type) {
	case *rawBacking:
		return typeRaw
	case *memoryBacking:
		return typeMemory
	}
	return formatOf(disk)
}

// sharingOf points at the sharing in a backing. It is nil for a kind of disk that cannot be shared.
func sharingOf(backing types.BaseVirtualDeviceBackingInfo) *string {
	switch backing := backing.(type) {
	case *flatBacking:
		return &backing.Sharing
	case *rawBacking:
		return &backing.Sharing
	}
	return nil
}

func isMultiWriter(disk *types.VirtualDisk) bool {
	return optional.ValueOr(sharingOf(disk.Backing), "") == string(types.VirtualDiskSharingSharingMultiWriter)
}

// modeOf points at the mode in a backing. It is nil for a kind of disk that has none.
func modeOf(backing types.BaseVirtualDeviceBackingInfo) *string {
	switch backing := backing.(type) {
	case *flatBacking:
		return &backing.DiskMode
	case *types.VirtualDiskSeSparseBackingInfo:
		return &backing.DiskMode
	case *rawBacking:
		return &backing.DiskMode
	}
	return nil
}
