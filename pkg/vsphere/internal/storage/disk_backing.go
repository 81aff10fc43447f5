package storage

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/change"
)

type flatBacking = types.VirtualDiskFlatVer2BackingInfo

func formatBacking(format string) *flatBacking {
	return &flatBacking{ThinProvisioned: new(format == "thin"), EagerlyScrub: new(format == "eagerzeroedthick")}
}

// formatOf is empty for a disk that is not a plain file, such as a raw device.
func formatOf(disk *types.VirtualDisk) string {
	switch backing, flat := disk.Backing.(*flatBacking); {
	case !flat:
		return ""
	case change.IsTrue(backing.ThinProvisioned):
		return "thin"
	case change.IsTrue(backing.EagerlyScrub):
		return "eagerzeroedthick"
	}
	return "thick"
}

// modeOf points at the mode in a backing. It is nil for a kind of disk that has none.
func modeOf(backing types.BaseVirtualDeviceBackingInfo) *string {
	switch backing := backing.(type) {
	case *flatBacking:
		return &backing.DiskMode
	case *types.VirtualDiskSeSparseBackingInfo:
		return &backing.DiskMode
	case *types.VirtualDiskRawDiskMappingVer1BackingInfo:
		return &backing.DiskMode
	}
	return nil
}
