package hardware

import (
	"fmt"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

func memory(want Hardware, target change.Target) (set change.Set) {
	now := int64(target.Config.Hardware.MemoryMB)
	if plan.Differs(&set.Differences, "hardware.memory_mb", want.MemoryMB, now) {
		set.Spec.MemoryMB = *want.MemoryMB
		if *want.MemoryMB > now {
			hotChange(&set, target, "hardware.memory_mb", target.Config.MemoryHotAddEnabled, "hotadd_memory")
			set.Include(checkHotAddedMemory(now, *want.MemoryMB, target))
		} else {
			set.NeedOffSince(target, "hardware.memory_mb", "memory cannot be hot-removed")
		}
	}
	set.Spec.MemoryHotAddEnabled = coldSwitch(&set, target, "hardware.hotadd_memory", want.HotAddMemory, target.Config.MemoryHotAddEnabled)
	if plan.Differs(&set.Differences, "hardware.memory_reservation_lock", want.ReservationLock, optional.IsTrue(target.Config.MemoryReservationLockedToMax)) {
		set.Spec.MemoryReservationLockedToMax = want.ReservationLock
	}
	return set
}

// checkHotAddedMemory holds a running VM to the limit and the step that it reports.
func checkHotAddedMemory(now, wanted int64, target change.Target) (set change.Set) {
	limit, increment := target.Config.HotPlugMemoryLimit, target.Config.HotPlugMemoryIncrementSize
	switch {
	case target.Power != change.On || !optional.IsTrue(target.Config.MemoryHotAddEnabled):
	case limit > 0 && wanted > limit:
		set.NeedOffSince(target, "hardware.memory_mb", fmt.Sprintf("hot-add takes it only up to %d", limit))
	case increment > 0 && (wanted-now)%increment != 0:
		set.NeedOffSince(target, "hardware.memory_mb", fmt.Sprintf("hot-add raises it from %d only in steps of %d", now, increment))
	}
	return set
}
