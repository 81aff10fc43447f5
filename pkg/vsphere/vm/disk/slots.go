package disk

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/placement"
)

// What became of an entry. Playbooks compare with these texts, so they are community.vmware's.
const (
	diskCreated      = "Disk created."
	diskReconfigured = "Disk reconfigured."
	diskDeleted      = "Disk deleted."
)

// A paravirtual controller has more than the usual units from this hardware version on.
const usualSCSIUnits, versionOfMoreUnits = 16, 14

type slotEditor struct {
	*diskEditor
	entries []SlotDisk
	// outcomes says what becomes of each entry that changes something, by its index.
	outcomes map[string]any
}

// PlanSlots adds, edits and removes the disks in the entries' slots, all in one write, whose Changes are the outcomes by index.
// Only a file that is attached and must grow takes a second.
func PlanSlots(entries []SlotDisk, target change.Target) change.Set {
	target.Placement.Datastore = placement.HomeDatastore(target)
	e := &slotEditor{newDiskEditor(Options{}, target, nil), entries, map[string]any{}}
	e.want.Disks = lists.Map(entries, func(entry SlotDisk) Disk { return entry.common() })
	e.distribute(e.slotDemands())
	// Removals come first, so that a file can leave one slot and enter another.
	e.removeDisks()
	for i, entry := range entries {
		if entry.State != stateAbsent {
			e.ensure(i)
		}
	}
	return change.Merge(e.Reconfigure(target, e.outcomes), GrowAttached(e.want.Disks, target, e.Spec.DeviceChange))
}

// diskAt gives the disk in an entry's slot, or nil. It refuses the entry, and is not ok, if the slot holds something else than the entry means.
func (e *slotEditor) diskAt(index int) (disk *types.VirtualDisk, ok bool) {
	option, slot, filename := diskOption(index), e.entries[index].slot(), e.want.Disks[index].Filename
	holder := device.At(e.Devices, slot)
	disk, isDisk := holder.(*types.VirtualDisk)
	switch {
	case holder != nil && !isDisk:
		e.Refuse(option, "names %s, which holds %s", slot, device.Describe(holder).Label)
		return nil, false
	case holder == nil, filename == "":
		return disk, true
	}
	switch place, doubt := e.paths().find(disk, string(filename)); {
	case doubt != nil && e.entries[index].State == stateAbsent:
		e.Refuse(option+".filename", "is %s, and whether %s holds that cannot be told, since %v; write it as %s if that is the disk",
			filename, slot, doubt, device.Files(disk)[place])
	case !e.keepsAsFile(option, disk, filename):
		e.Refuse(option+".filename", "is %s, but %s holds %s", filename, slot, sizeAndFiles(disk))
	default:
		return disk, true
	}
	return nil, false
}

func (e *slotEditor) ensure(index int) {
	disk, ok := e.diskAt(index)
	if !ok {
		return
	}
	e.warnOfUnusedKeys(index)
	e.warnOfController(index)
	if disk == nil {
		e.addAt(index)
	} else {
		e.editAt(index, disk)
	}
}

func (e *slotEditor) addAt(index int) {
	option, entry, wanted := diskOption(index), &e.entries[index], &e.want.Disks[index]
	kind := e.ensureController(entry.slot())
	e.checkUnit(option, entry.slot(), kind)
	disk := e.add(newDisk{index, entry.slot(), kind}, e.newBacking(option, entry))
	if entry.Compatibility == string(types.VirtualDiskCompatibilityModePhysicalMode) && entry.Type == typeRaw {
		// Snapshots cannot hold such a disk, so vSphere gives it this mode whatever is asked.
		*modeOf(disk.Backing) = string(types.VirtualDiskModeIndependent_persistent)
	}
	if entry.Sharing.Value {
		e.share(option, true, disk, wanted.Filename != "")
	} else if sharing := sharingOf(disk.Backing); sharing != nil {
		*sharing = string(types.VirtualDiskSharingSharingNone)
	}
	if entry.Type != typeMemory {
		e.allocateIO(option, entry, disk)
	}
	if wanted.Size != 0 && entry.mapsLUN() {
		e.Warn("%s is added with the size that its LUN has.", option)
	}
	e.outcomes[strconv.Itoa(index)] = diskCreated
}

func (e *slotEditor) newBacking(option string, entry *SlotDisk) fileBacking {
	switch {
	case entry.Type == typeMemory:
		e.NeedOff(e.target, option)
		return &memoryBacking{DiskMode: string(types.VirtualDiskModePersistent)}
	case entry.Type != typeRaw:
		return formatBacking(entry.Type)
	case !entry.mapsLUN():
		// The compatibility mode belongs to the mapping file, and the API wants it left out.
		return &rawBacking{DeviceName: entry.RDMPath}
	case entry.RDMPath == "" || entry.Compatibility == "":
		e.Refuse(option, "is a new rdm, so it needs rdm_path and compatibility_mode, or the filename of a mapping")
	}
	return &rawBacking{DeviceName: entry.RDMPath, CompatibilityMode: entry.Compatibility}
}

// ensureController gives the type of a slot's controller. It adds a missing one as any of the entries on it describes it.
func (e *slotEditor) ensureController(slot device.Slot) (kind string) {
	if controller := device.ControllerAt(e.Devices, slot); controller != nil {
		return device.ControllerType(controller)
	}
	sharing := ""
	for _, entry := range e.entries {
		if other := entry.slot(); entry.State == stateAbsent || other.Bus != slot.Bus || other.Controller != slot.Controller {
			continue
		}
		kind = cmp.Or(kind, entry.ControllerType)
		if entry.sharesBus() {
			sharing = entry.BusSharing
		}
	}
	kind = cmp.Or(kind, device.Paravirtual)
	e.EnsureController(slot, kind)
	if sharing != "" {
		*busSharingOf(e.Devices, slot) = types.VirtualSCSISharing(sharing)
		e.Differences[len(e.Differences)-1].After = kind + ", " + sharing
	}
	return kind
}

// busSharingOf points at the sharing of a slot's controller. It is nil unless that is a SCSI controller.
func busSharingOf(devices device.List, slot device.Slot) *types.VirtualSCSISharing {
	if controller, ok := device.ControllerAt(devices, slot).(types.BaseVirtualSCSIController); ok {
		return &controller.GetVirtualSCSIController().SharedBus
	}
	return nil
}

func (e *slotEditor) checkUnit(option string, slot device.Slot, kind string) {
	version := change.HardwareVersion(e.target.Config.Version)
	if err := slot.Check(kind); err != nil {
		e.Refuse("", "%s.%v", option, err)
	} else if slot.Bus == device.SCSI && slot.Unit >= usualSCSIUnits && version < versionOfMoreUnits {
		e.Refuse(option+".unit_number", "can be over %d only from hardware version %d, and the VM has %d", usualSCSIUnits-1, versionOfMoreUnits, version)
	}
}

func (e *slotEditor) editAt(index int, disk *types.VirtualDisk) {
	option, entry, wanted := diskOption(index), &e.entries[index], e.want.Disks[index]
	edited, before := device.Copy(disk), len(e.Differences)
	mapping, raw := disk.Backing.(*rawBacking)
	if raw {
		e.warnOfMapping(option, entry, disk, mapping)
	}
	if (!raw || wanted.Filename != "") && e.grow(option, &wanted, edited) && typeOf(disk) == typeMemory {
		e.NeedOff(e.target, option+".size")
	}
	hasModes := typeOf(disk) != typeMemory && (!raw || mapping.CompatibilityMode != string(types.VirtualDiskCompatibilityModePhysicalMode))
	if hasModes && e.setMode(option+".disk_mode", wanted.Mode, edited) && len(vm.Snapshots(e.target.VM)) > 0 {
		e.Refuse(option+".disk_mode", "cannot change while the VM has a snapshot; remove its snapshots first")
	}
	if entry.Sharing.Given && entry.Sharing.Value != isMultiWriter(disk) {
		e.NeedOff(e.target, option+".sharing")
		e.share(option, entry.Sharing.Value, edited, false)
	}
	if typeOf(disk) != typeMemory {
		e.allocateIO(option, entry, edited)
	}
	if now := typeOf(disk); entry.Type != "" && now != "" && now != entry.Type && len(device.Files(disk)) == 1 {
		e.Warn("%s is %s, not %s. An existing disk is not converted.", option, now, entry.Type)
	}
	e.warnOfFixedTraits(option, &wanted, disk)
	if e.save(edited, before) {
		e.outcomes[strconv.Itoa(index)] = diskReconfigured
	}
}

// share turns a disk's multi-writer mode on or off. Only vSphere knows the format of a file that is being attached.
func (e *slotEditor) share(option string, on bool, disk *types.VirtualDisk, formatUnknown bool) {
	kind := typeOf(disk)
	if sharingOf(disk.Backing) == nil || on && !formatUnknown && kind != typeZeroed && kind != typeRaw {
		e.Refuse(option+".sharing", "needs a disk of type %s or %s", typeZeroed, typeRaw)
		return
	}
	sharing := types.VirtualDiskSharingSharingNone
	if on {
		sharing = types.VirtualDiskSharingSharingMultiWriter
	}
	e.differAt(disk, option+".sharing", !on, on)
	disk.Backing = device.Copy(disk.Backing)
	*sharingOf(disk.Backing) = string(sharing)
}

// differAt records a difference. A disk that is being added had no value before.
func (e *slotEditor) differAt(disk *types.VirtualDisk, option string, before, after any) {
	if disk.Key < 0 {
		before = nil
	}
	e.Differ(option, before, after)
}

// warnOfMapping names what the entry asks of a mapped LUN in vain.
func (e *slotEditor) warnOfMapping(option string, entry *SlotDisk, disk *types.VirtualDisk, mapping *rawBacking) {
	if now := Size(disk.CapacityInKB); entry.Size != 0 && entry.Size != now && entry.common().Filename == "" {
		e.Warn("%s is %s, not %s. An rdm has the size of its LUN.", option, now, entry.Size)
	}
	if entry.Compatibility != "" && entry.Compatibility != mapping.CompatibilityMode {
		e.Warn("%s is in %s, not in %s. An existing mapping is not converted.", option, mapping.CompatibilityMode, entry.Compatibility)
	}
	// vSphere gives the LUN back under its vml name, which contains the digits of its naa name.
	id := strings.TrimPrefix(strings.ToLower(path.Base(entry.RDMPath)), "naa.")
	canCompare := strings.Contains(entry.RDMPath, "naa.") || strings.Contains(entry.RDMPath, "vml.")
	if canCompare && mapping.DeviceName != "" && !strings.Contains(strings.ToLower(mapping.DeviceName), id) {
		e.Warn("%s maps %s, not %s. An existing mapping is not replaced.", option, mapping.DeviceName, entry.RDMPath)
	}
}

func (e *slotEditor) warnOfController(index int) {
	entry, devices := &e.entries[index], e.target.Config.Hardware.Device
	slot := entry.slot()
	if kind := device.ControllerType(device.ControllerAt(devices, slot)); kind != "" && kind != cmp.Or(entry.ControllerType, kind) {
		e.Warn("SCSI controller %d is %s, not %s. An existing controller is not replaced.", slot.Controller, kind, entry.ControllerType)
	}
	if now := busSharingOf(devices, slot); now != nil && entry.sharesBus() && string(*now) != entry.BusSharing {
		e.Warn("SCSI controller %d has %s, not %s. The bus_sharing of an existing controller is not changed.", slot.Controller, *now, entry.BusSharing)
	}
}

// warnOfUnusedKeys names the keys that the entry's type has no use for.
func (e *slotEditor) warnOfUnusedKeys(index int) {
	option, entry := diskOption(index), &e.entries[index]
	physical := entry.Compatibility == string(types.VirtualDiskCompatibilityModePhysicalMode)
	switch {
	case entry.Type == typeMemory && (entry.Mode != "" || entry.Datastore != "" || entry.Autoselect || entry.Filename != "" || entry.IOLimit != nil || entry.Shares != nil):
		e.Warn("%s is a vpmemdisk, so disk_mode, datastore, autoselect_datastore, filename, iolimit and shares have no effect.", option)
	case entry.Type != typeRaw && (entry.Compatibility != "" || entry.ClusterDisk):
		e.Warn("%s is not an rdm, so compatibility_mode and cluster_disk have no effect.", option)
	case entry.mapsLUN() && (entry.Filename != "" || entry.ClusterDisk):
		e.Warn("%s maps rdm_path itself. To attach another VM's mapping, give both filename and cluster_disk: true.", option)
	case physical && entry.Mode != "" && entry.Mode != string(types.VirtualDiskModeIndependent_persistent):
		e.Warn("%s is in physicalMode, which is always independent_persistent, so disk_mode has no effect.", option)
	}
}

// allocateIO gives a disk the entry's limit and shares.
func (e *slotEditor) allocateIO(option string, entry *SlotDisk, disk *types.VirtualDisk) {
	limits := optional.ValueOr(entry.IOLimit, IOLimit{})
	allocation := optional.ValueOr(disk.StorageIOAllocation, types.StorageIOAllocationInfo{})
	if now := optional.ValueOr(allocation.Limit, -1); limits.Limit != nil && *limits.Limit != now {
		e.differAt(disk, option+".iolimit.limit", now, *limits.Limit)
		allocation.Limit, disk.StorageIOAllocation = limits.Limit, &allocation
	}
	shares := optional.ValueOr(entry.Shares, Shares{})
	if shares.Level == "" {
		shares = optional.ValueOr(limits.Shares, Shares{})
	}
	if shares.Level == "" {
		return
	}
	wanted := types.SharesInfo{Level: types.SharesLevel(shares.Level)}
	if wanted.Level == types.SharesLevelCustom {
		wanted.Shares = shares.Value
	} else if shares.Value != 0 {
		e.Warn("%s has shares at the level %s, so level_value has no effect.", option, shares.Level)
	}
	if now := sharesWords(allocation.Shares); now != sharesWords(&wanted) {
		e.differAt(disk, option+".shares", now, sharesWords(&wanted))
		// The disk's own Shares is an older name for the same value, which would contradict the new one.
		allocation.Shares, disk.StorageIOAllocation, disk.Shares = &wanted, &allocation, nil
	}
}

// sharesWords gives the level, or for a custom one the number.
func sharesWords(shares *types.SharesInfo) string {
	shares = cmp.Or(shares, &types.SharesInfo{Level: types.SharesLevelNormal})
	if shares.Level == types.SharesLevelCustom {
		return strconv.Itoa(int(shares.Shares))
	}
	return string(shares.Level)
}
