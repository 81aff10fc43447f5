package guest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// hasSlot reports whether the entry names one slot.
func (c *CDROM) hasSlot() bool {
	return c.GivenController != nil && c.GivenUnit != nil
}

// allows reports whether a slot has the numbers that the entry gives.
func (c *CDROM) allows(at slot) bool {
	return valueOr(c.GivenController, at.controller) == at.controller && valueOr(c.GivenUnit, at.unit) == at.unit
}

// driveSlots gives each cdrom entry its slot, by the entry's index. It leaves out an entry that it has refused,
// and one that has no drive to remove.
func (p *planner) driveSlots() map[int]slot {
	entries, slots := p.want.CDROMs, map[int]slot{}
	for i := range entries {
		if entries[i].hasSlot() {
			slots[i] = entries[i].slot()
		}
	}
	// Drives that are to stay come first, and those on the named kind of bus before those on any.
	p.matchDrives(slots, statePresent, false)
	p.matchDrives(slots, statePresent, true)
	p.matchDrives(slots, stateAbsent, false)
	p.matchDrives(slots, stateAbsent, true)
	for i := range entries {
		if _, matched := slots[i]; matched || entries[i].State == stateAbsent {
			continue
		}
		if free := p.freeDriveSlots(&entries[i], slots); len(free) > 0 {
			slots[i] = free[0]
		} else {
			p.refuse(fmt.Sprintf("cdrom[%d]", i), "finds no free slot on %s", entries[i].ControllerType)
		}
	}
	return slots
}

// matchDrives gives each entry with that state and no slot yet the first drive that no other entry has.
// IDE is only the default, so with anyBus such an entry takes a drive on another bus too.
func (p *planner) matchDrives(slots map[int]slot, state string, anyBus bool) {
	for i := range p.want.CDROMs {
		entry := &p.want.CDROMs[i]
		if _, matched := slots[i]; matched || entry.State != state {
			continue
		}
		var fitting []slot
		for _, drive := range devicesOf[*types.VirtualCdrom](p.devices) {
			if at := p.slotOf(drive); entry.allows(at) && !isTaken(slots, at) && (at.bus == entry.ControllerType || entry.ControllerType == busIDE) {
				fitting = append(fitting, at)
			}
		}
		if state == stateAbsent && len(fitting) > 1 {
			// Each run would remove one more.
			p.refuse(fmt.Sprintf("cdrom[%d]", i), "could remove the drive at any of %v; give controller_type, controller_number and unit_number", fitting)
			continue
		}
		fitting = keep(fitting, func(at slot) bool { return anyBus || at.bus == entry.ControllerType })
		if len(fitting) > 0 {
			slots[i] = fitting[0]
		}
	}
}

func isTaken(slots map[int]slot, at slot) bool {
	return slices.Contains(slices.Collect(maps.Values(slots)), at)
}

func (p *planner) freeDriveSlots(entry *CDROM, slots map[int]slot) (free []slot) {
	kind := entry.ControllerType
	for at := (slot{bus: kind}); at.check(kind) == nil; at.controller, at.unit = at.controller+1, 0 {
		for ; at.check(kind) == nil; at.unit++ {
			if entry.allows(at) && !isTaken(slots, at) && p.deviceAt(at) == nil {
				free = append(free, at)
			}
		}
	}
	return free
}
