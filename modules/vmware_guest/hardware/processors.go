package hardware

import (
	"cmp"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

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
