package guest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// largestDisk is the most that vSphere allows one disk.
const largestDisk Size = 62 << 30

type flatBacking = types.VirtualDiskFlatVer2BackingInfo

func formatBacking(format string) *flatBacking {
	return &flatBacking{ThinProvisioned: new(format == "thin"), EagerlyScrub: new(format == "eagerzeroedthick")}
}

// formatOf is empty for a disk that is not a plain file, such as a raw device.
func formatOf(disk *types.VirtualDisk) string {
	switch backing, flat := disk.Backing.(*flatBacking); {
	case !flat:
		return ""
	case isTrue(backing.ThinProvisioned):
		return "thin"
	case isTrue(backing.EagerlyScrub):
		return "eagerzeroedthick"
	}
	return "thick"
}

func (p *planner) addDisk(option string, wanted *Disk, at slot, kind string) {
	backing := formatBacking(wanted.Type)
	backing.DiskMode = cmp.Or(wanted.Mode, string(types.VirtualDiskModePersistent))
	disk := &types.VirtualDisk{}
	disk.ControllerKey, disk.UnitNumber, disk.Backing = p.ensureController(at, kind), &at.unit, backing
	if at.bus == busIDE {
		p.needOff(option)
	}
	change := p.addDevice(disk)
	if wanted.Filename != "" {
		backing.FileName = string(wanted.Filename)
		p.differ(option, nil, fmt.Sprintf("%s at %s", wanted.Filename, at))
		return
	}
	if wanted.Size == 0 {
		p.refuse(option, "is a new disk, so it needs a size or a filename")
	}
	p.checkDiskSize(option, wanted.Size)
	change.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
	disk.CapacityInKB, disk.CapacityInBytes = int64(wanted.Size), int64(wanted.Size)*1024
	shown := fmt.Sprintf("%s, %s, at %s", wanted.Size, formatOf(disk), at)
	if datastore := p.ownDatastore(wanted.storage(option)); datastore != nil {
		backing.FileName, backing.Datastore = "["+datastore.Label()+"]", &datastore.Ref
		shown += ", on " + datastore.Label()
	}
	p.differ(option, nil, shown)
}

func (p *planner) checkDiskSize(option string, size Size) {
	if size > largestDisk {
		p.refuse(option+".size", "is %s, and a disk holds at most %s", size, largestDisk)
	}
}

// ownDatastore is where a disk goes, or nil for the VM's home.
func (p *planner) ownDatastore(choice storageChoice) *vsphere.Entity {
	if !choice.given() {
		return nil
	}
	if datastore := p.chooseDatastore(choice); datastore != p.site.datastore {
		return datastore
	}
	return nil
}

// files lists a disk's file, and then those that it is a delta of.
func files(disk *types.VirtualDisk) (names []string) {
	switch backing := disk.Backing.(type) {
	case *flatBacking:
		for ; backing != nil; backing = backing.Parent {
			names = append(names, backing.FileName)
		}
	case *types.VirtualDiskSeSparseBackingInfo:
		for ; backing != nil; backing = backing.Parent {
			names = append(names, backing.FileName)
		}
	case types.BaseVirtualDeviceFileBackingInfo:
		names = append(names, backing.GetVirtualDeviceFileBackingInfo().FileName)
	}
	return names
}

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

func (p *planner) editDisk(option string, wanted *Disk, disk *types.VirtualDisk) {
	if wanted.Filename != "" && !slices.Contains(files(disk), string(wanted.Filename)) {
		p.refuse(option+".filename", "cannot replace the disk at %s, which is %v; list the file after the existing disks", p.slotOf(disk), files(disk))
		return
	}
	edited, before := copyOf(disk), len(p.unclaimed)
	switch now := Size(disk.CapacityInKB); {
	case wanted.Size == 0 || wanted.Size == now:
	case wanted.Filename != "":
		p.warn("%s is %s, not %s. A disk that is given by filename is not resized.", option, now, wanted.Size)
	case wanted.Size < now:
		p.refuse(option+".size", "is %s but the disk is %s, and a disk cannot shrink", wanted.Size, now)
		p.drift = append(p.drift, Drift{Option: option + ".size", Wanted: wanted.Size.String(), Actual: now.String()})
	default:
		p.checkGrowth(option, disk)
		p.checkDiskSize(option, wanted.Size)
		p.differ(option+".size", now.String(), wanted.Size.String())
		edited.CapacityInKB, edited.CapacityInBytes = int64(wanted.Size), int64(wanted.Size)*1024
	}
	if mode := modeOf(disk.Backing); mode == nil && wanted.Mode != "" {
		p.refuse(option+".disk_mode", "cannot be set on this kind of disk")
	} else if mode != nil && differs(p, option+".disk_mode", given(wanted.Mode), *mode) {
		p.needOff(option + ".disk_mode")
		edited.Backing = copyOf(disk.Backing)
		*modeOf(edited.Backing) = wanted.Mode
	}
	if len(p.unclaimed) > before {
		p.editDevice(edited)
	}
}

func (p *planner) checkGrowth(option string, disk *types.VirtualDisk) {
	switch {
	case p.origin == existingVM && len(snapshotsOf(p.vm)) > 0:
		p.refuse(option+".size", "cannot grow while the VM has a snapshot; remove its snapshots first")
	case p.origin == existingVM && len(files(disk)) > 1, p.origin == cloneSource && p.want.LinkedClone:
		p.refuse(option+".size", "cannot grow, since the disk has a snapshot or belongs to a linked clone")
	case p.slotOf(disk).bus == busIDE:
		p.needOff(option + ".size")
	}
}

func (p *planner) datastoreOf(disk *types.VirtualDisk) *vsphere.Entity {
	if backing, ok := disk.Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
		return p.seen.inventory.Get(backing.GetVirtualDeviceFileBackingInfo().Datastore)
	}
	return nil
}

// locateDisk says where and in what format a clone copies a disk, if that is not the default.
func (p *planner) locateDisk(option string, wanted *Disk, disk *types.VirtualDisk) {
	format := cmp.Or(p.want.Convert, wanted.Type)
	if wanted.Type != "" && (wanted.Type != format || p.want.LinkedClone && wanted.Type != formatOf(disk)) {
		p.warn("%s.type has no effect beside convert or linked_clone.", option)
	}
	locator := types.VirtualMachineRelocateSpecDiskLocator{DiskId: disk.Key, Datastore: p.site.datastore.Ref}
	if format != "" && !p.want.LinkedClone && formatOf(disk) != "" && (p.want.Convert != "" || format != formatOf(disk)) {
		backing := formatBacking(format)
		backing.DiskMode = cmp.Or(wanted.Mode, *modeOf(disk.Backing))
		locator.DiskBackingInfo = backing
	}
	if p.want.LinkedClone {
		// A locator does not inherit this from the clone, and without it the disk is copied whole.
		locator.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	}
	datastore := p.ownDatastore(wanted.storage(option))
	if datastore != nil {
		locator.Datastore = datastore.Ref
	}
	if datastore != nil || locator.DiskBackingInfo != nil {
		p.locators = append(p.locators, locator)
	}
}

// warnOfFixedTraits names what only a storage migration could change.
func (p *planner) warnOfFixedTraits(option string, wanted *Disk, disk *types.VirtualDisk) {
	if format := formatOf(disk); wanted.Type != "" && format != "" && format != wanted.Type && len(files(disk)) == 1 {
		p.warn("%s is %s, not %s. An existing disk is not converted.", option, format, wanted.Type)
	}
	if choice, now := wanted.storage(option), p.datastoreOf(disk); now != nil && choice.given() && !choice.admits(p.seen.inventory, now) {
		p.warn("%s is on %s, not on %s. An existing disk is not moved.", option, now.Label(), choice.name)
	}
}
