package cdrom

import (
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere/vm/device"
)

// driveSlots has the slots of the cdrom entries, by each entry's index.
type driveSlots map[int]device.Slot

func (s driveSlots) taken(slot device.Slot) bool {
	return slices.Contains(slices.Collect(maps.Values(s)), slot)
}

// assignSlots leaves out an entry that it has refused, and one that has no drive to remove.
func (e *driveEditor) assignSlots() driveSlots {
	slots := driveSlots{}
	for i, entry := range e.want {
		if entry.hasSlot() {
			slots[i] = entry.slot()
		}
	}
	// Drives that are to stay come first, and those on the named kind of bus before those on any.
	e.matchDrives(slots, statePresent, false)
	e.matchDrives(slots, statePresent, true)
	e.matchDrives(slots, stateAbsent, false)
	e.matchDrives(slots, stateAbsent, true)
	for i, entry := range e.want {
		if _, matched := slots[i]; matched || entry.State == stateAbsent {
			continue
		}
		if slot, found := e.firstFreeSlot(&entry, slots); found {
			slots[i] = slot
		} else {
			e.Refuse(cdromOption(i), "finds no free slot on %s", entry.ControllerType)
		}
	}
	return slots
}

// matchDrives gives each entry with that state and no slot yet the first drive that no other entry has.
// IDE is only the default, so with anyBus such an entry takes a drive on another bus too.
func (e *driveEditor) matchDrives(slots driveSlots, state string, anyBus bool) {
	for i, entry := range e.want {
		if _, matched := slots[i]; matched || entry.State != state {
			continue
		}
		var fitting []device.Slot
		for _, drive := range device.OfType[*types.VirtualCdrom](e.Devices) {
			slot := device.SlotOf(e.Devices, drive)
			if entry.allows(slot) && !slots.taken(slot) && (slot.Bus == entry.ControllerType || entry.ControllerType == device.IDE) {
				fitting = append(fitting, slot)
			}
		}
		if state == stateAbsent && len(fitting) > 1 {
			// Each run would remove one more.
			e.Refuse(cdromOption(i), "could remove the drive at any of %v; give controller_type, controller_number and unit_number", fitting)
			continue
		}
		fitting = lists.Keep(fitting, func(slot device.Slot) bool { return anyBus || slot.Bus == entry.ControllerType })
		if len(fitting) > 0 {
			slots[i] = fitting[0]
		}
	}
}

func (e *driveEditor) firstFreeSlot(entry *Drive, slots driveSlots) (slot device.Slot, found bool) {
	kind := entry.ControllerType
	for slot.Bus = kind; slot.Check(kind) == nil; slot.Controller, slot.Unit = slot.Controller+1, 0 {
		for ; slot.Check(kind) == nil; slot.Unit++ {
			if entry.allows(slot) && !slots.taken(slot) && device.At(e.Devices, slot) == nil {
				return slot, true
			}
		}
	}
	return device.Slot{}, false
}
