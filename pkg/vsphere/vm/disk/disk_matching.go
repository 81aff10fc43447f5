package disk

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/device"
)

// diskMatches pairs the entries of the disk option with a VM's disks.
type diskMatches struct {
	// entryOf has the index of the entry for each disk that has one.
	entryOf map[*types.VirtualDisk]int
	missing []newDisk
}

// newDisk is an entry that no disk matches, with the slot and the type of controller that it gets.
type newDisk struct {
	index      int
	slot       device.Slot
	controller string
}

func (e *diskEditor) match(existing []*types.VirtualDisk) diskMatches {
	if bySlot(e.want.Disks) {
		return e.matchBySlot()
	}
	return e.matchByPosition(existing)
}

func (e *diskEditor) matchBySlot() diskMatches {
	matches := diskMatches{entryOf: map[*types.VirtualDisk]int{}}
	for i, wanted := range e.want.Disks {
		option, slot := diskOption(i), wanted.slot()
		kind := device.ControllerType(device.ControllerAt(e.Devices, slot))
		if kind != "" && kind != wanted.ControllerType {
			e.Refuse(option+".controller_type", "is %s, but SCSI controller %d is %s", wanted.ControllerType, slot.Controller, kind)
			continue
		}
		switch holder := device.At(e.Devices, slot).(type) {
		case nil:
			matches.missing = append(matches.missing, newDisk{i, slot, wanted.ControllerType})
		case *types.VirtualDisk:
			matches.entryOf[holder] = i
		default:
			e.Refuse(option, "cannot be at %s, which holds %s", slot, device.Describe(holder).Label)
		}
	}
	return matches
}

// matchByPosition counts the disks in the server's order. It puts each new one on the controller of the last, after
// all disks there, so that the others keep their order in the guest too.
func (e *diskEditor) matchByPosition(existing []*types.VirtualDisk) diskMatches {
	matches := diskMatches{entryOf: map[*types.VirtualDisk]int{}}
	if count := len(e.want.Disks); count > 0 && count < len(existing) {
		e.Refuse("disk", "lists %d disks but there are %d, and none is ever removed; list them all, or name their slots", count, len(existing))
		return matches
	}
	if slices.ContainsFunc(e.want.Disks, func(d Disk) bool { return d.ControllerNumber != nil || d.UnitNumber != nil }) {
		e.Warn("The disks are matched by position, since controller_number and unit_number have no effect without controller_type.")
	}
	slot := device.Slot{Bus: device.SCSI, Unit: -1}
	if len(existing) > 0 {
		slot = device.SlotOf(e.Devices, existing[len(existing)-1])
	}
	for _, disk := range existing {
		if other := device.SlotOf(e.Devices, disk); other.Bus == slot.Bus && other.Controller == slot.Controller {
			slot.Unit = max(slot.Unit, other.Unit)
		}
	}
	kind := cmp.Or(device.ControllerType(device.ControllerAt(e.Devices, slot)), e.want.SCSI, device.Paravirtual)
	for i := range e.want.Disks {
		if i < len(existing) {
			matches.entryOf[existing[i]] = i
			continue
		}
		slot = nextFreeSlot(e.Devices, slot)
		if slot.Check(kind) != nil {
			e.Refuse(diskOption(i), "has no free slot after the last disk; give each disk controller_type, controller_number and unit_number")
			matches.missing = nil
			break
		}
		matches.missing = append(matches.missing, newDisk{i, slot, kind})
	}
	return matches
}

// nextFreeSlot stays on the slot's controller, and may go past its last unit.
func nextFreeSlot(devices device.List, slot device.Slot) device.Slot {
	slot.Unit++
	for slot.Bus == device.SCSI && slot.Unit == device.SCSIOwnUnit || device.At(devices, slot) != nil {
		slot.Unit++
	}
	return slot
}
