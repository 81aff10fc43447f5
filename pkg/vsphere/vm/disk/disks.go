package disk

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/plan"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// largestDisk is the most that vSphere allows one disk.
const largestDisk Size = 62 << 30

// Options are the options that decide on a VM's disks.
type Options struct {
	Disks []Disk
	// SCSI is the type of the first SCSI controller, if one is asked for.
	SCSI string
	// Convert is the format for all disks of a clone, and LinkedClone says that the clone shares its source's disks.
	Convert     string
	LinkedClone bool
	// FirstIsHome says that the first entry has chosen the datastore of a new VM's own files.
	FirstIsHome bool
}

// Locator says where and in what format a clone copies one disk.
type Locator = types.VirtualMachineRelocateSpecDiskLocator

type diskEditor struct {
	*device.Editor
	want   Options
	target change.Target
	// places has, by each entry's index, the datastore that it has chosen for a new or cloned disk.
	places []*inventory.Entity
}

func newDiskEditor(want Options, target change.Target, earlier device.Changes) *diskEditor {
	return &diskEditor{Editor: device.NewEditor(target, earlier), want: want, target: target}
}

func (e *diskEditor) paths() paths {
	return paths{e.target, &e.Needs}
}

// PlanDisks adds and grows disks, and sets their modes. It never removes, shrinks or moves one.
// For a clone it also gives a locator for each disk that is not simply copied to the target's datastore.
func PlanDisks(want Options, target change.Target, earlier device.Changes) (change.Set, []Locator) {
	e := newDiskEditor(want, target, earlier)
	existing := device.Disks(e.Devices)
	matches := e.match(existing)
	e.distribute(e.demands(matches))
	var locators []Locator
	for _, disk := range existing {
		wanted, option := &Disk{}, "disk"
		var datastore *inventory.Entity
		if i, listed := matches.entryOf[disk]; listed {
			wanted, option, datastore = &want.Disks[i], diskOption(i), e.ownDatastore(i)
		}
		e.edit(option, wanted, disk)
		if target.Origin != change.CloneSource {
			e.warnOfFixedTraits(option, wanted, disk)
		} else if locator, needed := e.locate(option, wanted, disk, datastore); needed {
			locators = append(locators, locator)
		}
	}
	for _, disk := range matches.missing {
		e.add(disk, formatBacking(want.Disks[disk.index].Type))
	}
	e.ensureFirstSCSIController()
	return e.Set, locators
}

func sizeAndFiles(disk *types.VirtualDisk) string {
	return fmt.Sprintf("%s, %s", Size(disk.CapacityInKB), strings.Join(device.Files(disk), " over "))
}

// nameOf gives a disk's label and slot, such as "Hard disk 1 at scsi0:0".
func (e *diskEditor) nameOf(disk *types.VirtualDisk) string {
	return fmt.Sprintf("%s at %s", cmp.Or(device.Describe(disk).Label, "the disk"), device.SlotOf(e.Devices, disk))
}

// add attaches the entry's file, or else creates a disk, with that backing.
func (e *diskEditor) add(missing newDisk, backing fileBacking) *types.VirtualDisk {
	option, wanted, slot := diskOption(missing.index), &e.want.Disks[missing.index], missing.slot
	if mode := modeOf(backing); mode != nil {
		*mode = cmp.Or(wanted.Mode, string(types.VirtualDiskModePersistent))
	}
	disk, file := &types.VirtualDisk{}, backing.GetVirtualDeviceFileBackingInfo()
	disk.ControllerKey = e.EnsureController(slot, missing.controller)
	disk.UnitNumber, disk.Backing = &slot.Unit, backing
	if slot.Bus == device.IDE {
		e.NeedOff(e.target, option)
	}
	added := e.AddDevice(disk)
	if wanted.Filename != "" {
		e.attach(option, wanted, disk)
		return disk
	}
	added.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
	extent := wanted.Size.String()
	if mapping, raw := backing.(*rawBacking); raw {
		extent = mapping.DeviceName
	} else {
		e.setFirstSize(option, wanted.Size, disk)
	}
	shown := fmt.Sprintf("%s, %s, at %s", extent, typeOf(disk), slot)
	if datastore := e.ownDatastore(missing.index); datastore != nil {
		file.FileName, file.Datastore = "["+datastore.Label()+"]", &datastore.Ref
		shown += ", on " + datastore.Label()
	}
	e.Differ(option, nil, shown)
	return disk
}

func (e *diskEditor) setFirstSize(option string, size Size, disk *types.VirtualDisk) {
	if size == 0 {
		e.Refuse(option, "is a new disk, so it needs a size or a filename")
	}
	e.checkSize(option, size)
	setCapacity(disk, size)
}

func setCapacity(disk *types.VirtualDisk, size Size) {
	disk.CapacityInKB, disk.CapacityInBytes = int64(size), int64(size)*1024
}

func (e *diskEditor) checkSize(option string, size Size) {
	if size > largestDisk {
		e.Refuse(option+".size", "is %s, and a disk holds at most %s", size, largestDisk)
	}
}

// ownDatastore is where the disk of the entry with that index goes, or nil if it goes with the VM's own files.
func (e *diskEditor) ownDatastore(index int) *inventory.Entity {
	if e.places[index] == e.target.Placement.Datastore {
		return nil
	}
	return e.places[index]
}

func (e *diskEditor) edit(option string, wanted *Disk, disk *types.VirtualDisk) {
	if wanted.Filename != "" && !e.keepsAsFile(option, disk, wanted.Filename) {
		e.Refuse(option+".filename", "cannot replace %s, which is %v; list the file after the existing disks", e.nameOf(disk), device.Files(disk))
		return
	}
	edited, before := device.Copy(disk), len(e.Differences)
	e.grow(option, wanted, edited)
	e.setMode(option+".disk_mode", wanted.Mode, edited)
	e.save(edited, before)
}

// keepsAsFile reports whether a disk that is to stay counts as that file. One that only may be does, with a warning.
func (e *diskEditor) keepsAsFile(option string, disk *types.VirtualDisk, filename DatastorePath) bool {
	place, doubt := e.paths().find(disk, string(filename))
	if doubt != nil {
		e.Warn("%s.filename is taken to be %s, though that cannot be told, since %v.", option, device.Files(disk)[place], doubt)
	}
	return place >= 0
}

// save sends an edited disk, and names it in the differences that follow the first few. It reports whether there are any.
func (e *diskEditor) save(edited *types.VirtualDisk, before int) bool {
	if len(e.Differences) == before {
		return false
	}
	for i := before; i < len(e.Differences); i++ {
		e.Differences[i].Device = e.nameOf(edited)
	}
	e.EditDevice(edited)
	return true
}

// grow gives a disk the wanted size, and reports whether that is a change.
func (e *diskEditor) grow(option string, entry *Disk, disk *types.VirtualDisk) bool {
	now, wanted := Size(disk.CapacityInKB), entry.Size
	resize := plan.Difference{Option: option + ".size", Before: now.String(), After: wanted.String()}
	switch {
	case wanted == 0 || entry.sizeIs(now):
		return false
	case wanted < now:
		e.Refuse(resize.Option, "is %s but %s is %s, and a disk cannot shrink", wanted, e.nameOf(disk), now)
		e.Drift = append(e.Drift, resize)
		return false
	}
	e.checkGrowth(resize.Option, disk)
	e.checkSize(option, wanted)
	e.Differences = append(e.Differences, resize)
	setCapacity(disk, wanted)
	return true
}

func (e *diskEditor) checkGrowth(option string, disk *types.VirtualDisk) {
	exists := e.target.Origin == change.Existing
	switch {
	case typeOf(disk) == typeRaw:
		e.Refuse(option, "cannot grow, since an rdm has the size of its LUN; leave the size out")
	case exists && len(vm.Snapshots(e.target.VM)) > 0:
		e.Refuse(option, "cannot grow while the VM has a snapshot; remove its snapshots first")
	case exists && len(device.Files(disk)) > 1, e.target.Origin == change.CloneSource && e.want.LinkedClone && disk.Key >= 0:
		e.Refuse(option, "cannot grow, since the disk has a snapshot or belongs to a linked clone")
	case device.SlotOf(e.Devices, disk).Bus == device.IDE:
		e.NeedOff(e.target, option)
	}
}

// setMode gives a disk the wanted mode, and reports whether that is a change.
func (e *diskEditor) setMode(option, wanted string, disk *types.VirtualDisk) bool {
	now := modeOf(disk.Backing)
	switch {
	case wanted == "", now != nil && *now == wanted:
		return false
	case now == nil:
		e.Refuse(option, "cannot be set on this kind of disk")
		return false
	}
	e.Differ(option, *now, wanted)
	e.NeedOff(e.target, option)
	disk.Backing = device.Copy(disk.Backing)
	*modeOf(disk.Backing) = wanted
	return true
}

// locate says where and in what format a clone copies a disk, and whether that differs from the default.
// datastore is nil for a disk that goes with the VM's own files.
func (e *diskEditor) locate(option string, wanted *Disk, disk *types.VirtualDisk, datastore *inventory.Entity) (locator Locator, needed bool) {
	format, now, linked := cmp.Or(e.want.Convert, wanted.Type), formatOf(disk), e.want.LinkedClone
	if wanted.Type != "" && (wanted.Type != format || linked && wanted.Type != now) {
		e.Warn("%s.type has no effect beside convert or linked_clone.", option)
	}
	locator = Locator{DiskId: disk.Key, Datastore: e.target.Placement.Datastore.Ref}
	if format != "" && !linked && now != "" && (e.want.Convert != "" || format != now) {
		backing := formatBacking(format)
		backing.DiskMode = cmp.Or(wanted.Mode, *modeOf(disk.Backing))
		locator.DiskBackingInfo = backing
	}
	if linked {
		// A locator does not inherit this from the clone, and without it the disk is copied whole.
		locator.DiskMoveType = string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	}
	if datastore != nil {
		locator.Datastore = datastore.Ref
	}
	return locator, datastore != nil || locator.DiskBackingInfo != nil
}

// warnOfFixedTraits names what only a storage migration could change.
func (e *diskEditor) warnOfFixedTraits(option string, wanted *Disk, disk *types.VirtualDisk) {
	format := formatOf(disk)
	if wanted.Type != "" && format != "" && format != wanted.Type && len(device.Files(disk)) == 1 {
		e.Warn("%s is %s, not %s. An existing disk is not converted.", option, format, wanted.Type)
	}
	choice, now := wanted.datastoreChoice(option), device.DatastoreOf(e.target.Inventory, disk)
	if now != nil && choice.Given() && !choice.Admits(e.target.Inventory, now) {
		e.Warn("%s is on %s, not on %s. An existing disk is not moved.", option, now.Label(), choice.Name)
	}
}

func (e *diskEditor) ensureFirstSCSIController() {
	wanted, first := e.want.SCSI, device.Slot{Bus: device.SCSI}
	if wanted == "" {
		return
	}
	e.EnsureController(first, wanted)
	if kind := device.ControllerType(device.ControllerAt(e.Devices, first)); kind != wanted {
		e.Warn("hardware.scsi is %s, but SCSI controller 0 is %s. It is not replaced, since the guest might not boot.", wanted, kind)
	}
}
