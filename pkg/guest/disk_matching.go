package guest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// newDisk is an entry that no disk matches, with the slot and the type of controller that it gets.
type newDisk struct {
	index      int
	at         slot
	controller string
}

func (p *planner) disks() {
	existing := p.disksInOrder()
	matched := map[*types.VirtualDisk]int{}
	var missing []newDisk
	if bySlot(p.want.Disks) {
		missing = p.disksBySlot(matched)
	} else {
		missing = p.disksByPosition(existing, matched)
	}
	for _, disk := range existing {
		wanted, option := &Disk{}, "disk"
		if i, listed := matched[disk]; listed {
			wanted, option = &p.want.Disks[i], diskOption(i)
		}
		p.editDisk(option, wanted, disk)
		if p.origin == cloneSource {
			p.locateDisk(option, wanted, disk)
		} else {
			p.warnOfFixedTraits(option, wanted, disk)
		}
	}
	for _, disk := range missing {
		p.addDisk(diskOption(disk.index), &p.want.Disks[disk.index], disk.at, disk.controller)
	}
	p.firstSCSIController()
}

func diskOption(index int) string {
	return fmt.Sprintf("disk[%d]", index)
}

// disksInOrder is the order that positions count in.
func (p *planner) disksInOrder() []*types.VirtualDisk {
	buses := []string{busSCSI, busIDE, busSATA, busNVMe}
	disks := devicesOf[*types.VirtualDisk](p.devices)
	slices.SortStableFunc(disks, func(first, second *types.VirtualDisk) int {
		a, b := p.slotOf(first), p.slotOf(second)
		return cmp.Or(slices.Index(buses, a.bus)-slices.Index(buses, b.bus), cmp.Compare(a.controller, b.controller), cmp.Compare(a.unit, b.unit))
	})
	return disks
}

func (p *planner) disksBySlot(matched map[*types.VirtualDisk]int) (missing []newDisk) {
	for i := range p.want.Disks {
		wanted, option := &p.want.Disks[i], diskOption(i)
		at := wanted.slot()
		if controller := p.controllerAt(at); controller != nil && controllerType(controller) != wanted.ControllerType {
			p.refuse(option+".controller_type", "is %s, but SCSI controller %d is %s", wanted.ControllerType, at.controller, controllerType(controller))
			continue
		}
		switch holder := p.deviceAt(at).(type) {
		case nil:
			missing = append(missing, newDisk{i, at, wanted.ControllerType})
		case *types.VirtualDisk:
			matched[holder] = i
		default:
			p.refuse(option, "cannot be at %s, which holds %s", at, describe(holder).Label)
		}
	}
	return missing
}

// disksByPosition puts each new disk after the last one. Anywhere else, it would shift the positions of
// the others, and the next run would resize the wrong disks.
func (p *planner) disksByPosition(existing []*types.VirtualDisk, matched map[*types.VirtualDisk]int) (missing []newDisk) {
	if count := len(p.want.Disks); count > 0 && count < len(existing) {
		p.refuse("disk", "lists %d disks but there are %d, and none is ever removed; list them all, or name their slots", count, len(existing))
		return nil
	}
	if slices.ContainsFunc(p.want.Disks, func(d Disk) bool { return d.ControllerNumber != nil || d.UnitNumber != nil }) {
		p.warn("The disks are matched by position, since controller_number and unit_number have no effect without controller_type.")
	}
	at := slot{bus: busSCSI, unit: -1}
	if len(existing) > 0 {
		at = p.slotOf(existing[len(existing)-1])
	}
	for i := range p.want.Disks {
		if i < len(existing) {
			matched[existing[i]] = i
			continue
		}
		kind := cmp.Or(p.want.Hardware.SCSI, "paravirtual")
		if controller := p.controllerAt(at); controller != nil {
			kind = controllerType(controller)
		}
		at.unit++
		for at.bus == busSCSI && at.unit == scsiOwnUnit || p.deviceAt(at) != nil {
			at.unit++
		}
		if at.check(kind) != nil {
			p.refuse(diskOption(i), "has no free slot after the last disk; give each disk controller_type, controller_number and unit_number")
			return nil
		}
		missing = append(missing, newDisk{i, at, kind})
	}
	return missing
}

func (p *planner) firstSCSIController() {
	wanted, first := p.want.Hardware.SCSI, slot{bus: busSCSI}
	if wanted == "" {
		return
	}
	p.ensureController(first, wanted)
	if kind := controllerType(p.controllerAt(first)); kind != wanted {
		p.warn("hardware.scsi is %s, but SCSI controller 0 is %s. It is not replaced, since the guest might not boot.", wanted, kind)
	}
}
