package hardware

import (
	"cmp"
	"fmt"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

// Plan compares every option but the version and the SCSI type, which need writes and devices of their own.
func Plan(want Hardware, target change.Target) change.Set {
	return change.Merge(processors(want, target), memory(want, target), allocations(want, target), platform(want, target))
}

// coldSwitch plans a switch that needs the VM off. It returns the value for the spec, or nil.
func coldSwitch(set *change.Set, target change.Target, option string, wanted, current *bool) *bool {
	if !plan.Differs(&set.Differences, option, wanted, optional.IsTrue(current)) {
		return nil
	}
	set.NeedOff(target, option)
	return wanted
}

// hotChange refuses a change to a VM that is not off, unless it runs and allows that.
func hotChange(set *change.Set, target change.Target, option string, allowed *bool, switchName string) {
	if !optional.IsTrue(allowed) {
		set.NeedOffSince(target, option, switchName+" is off")
	} else if target.Power != change.On {
		set.NeedOff(target, option)
	}
}

func processors(want Hardware, target change.Target) (set change.Set) {
	now := &target.Config.Hardware
	cpus, cores := optional.ValueOr(want.NumCPUs, now.NumCPU), optional.ValueOr(cmp.Or(want.CoresPerSocket, now.NumCoresPerSocket), 1)
	if plan.Differs(&set.Differences, "hardware.num_cpus", want.NumCPUs, now.NumCPU) {
		set.Spec.NumCPUs = cpus
		if cpus > now.NumCPU {
			hotChange(&set, target, "hardware.num_cpus", target.Config.CpuHotAddEnabled, "hotadd_cpu")
		} else {
			hotChange(&set, target, "hardware.num_cpus", target.Config.CpuHotRemoveEnabled, "hotremove_cpu")
		}
	}
	set.Include(coresPerSocket(want.CoresPerSocket, target))
	fixed := want.CoresPerSocket != nil || set.Spec.NumCPUs != 0 && !optional.IsTrue(now.AutoCoresPerSocket)
	if fixed && cores > 0 && cpus%cores != 0 {
		set.Refuse("hardware.num_cpus", "(%d) must be a multiple of num_cpu_cores_per_socket (%d)", cpus, cores)
	}
	set.Spec.CpuHotAddEnabled = coldSwitch(&set, target, "hardware.hotadd_cpu", want.HotAddCPU, target.Config.CpuHotAddEnabled)
	set.Spec.CpuHotRemoveEnabled = coldSwitch(&set, target, "hardware.hotremove_cpu", want.HotRemoveCPU, target.Config.CpuHotRemoveEnabled)
	set.Spec.VPMCEnabled = coldSwitch(&set, target, "hardware.vpmc_enabled", want.VPMC, target.Config.VPMCEnabled)
	set.Spec.NestedHVEnabled = coldSwitch(&set, target, "hardware.nested_virt", want.NestedVirt, target.Config.NestedHVEnabled)
	return set
}

// coresPerSocket knows that from vSphere 8 on a VM may pick its own cores at each power-on, as a new one does unless
// it is given a number. What such a VM reports counts only until it is off.
func coresPerSocket(wanted *int32, target change.Target) (set change.Set) {
	const option = "hardware.num_cpu_cores_per_socket"
	if wanted == nil {
		return set
	}
	hardware := &target.Config.Hardware
	now, automatic := optional.ValueOr(hardware.NumCoresPerSocket, 1), optional.IsTrue(hardware.AutoCoresPerSocket)
	switch {
	case automatic && target.Power != change.Off && now == *wanted:
		set.Warn("%s is %d for now, but the VM picks its cores at each power-on. "+
			"To fix the number, apply the option while the VM is off.", option, now)
		return set
	case automatic:
		set.Differ(option, "automatic", *wanted)
	case now != *wanted || target.Origin == change.Blank:
		set.Differ(option, now, *wanted)
	default:
		return set
	}
	set.Spec.NumCoresPerSocket = wanted
	set.NeedOff(target, option)
	return set
}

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
