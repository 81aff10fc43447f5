package hardware

import (
	"settle/pkg/vsphere/internal/change"
)

func processors(want Hardware, target change.Target) (set change.Set) {
	now := &target.Config.Hardware
	cpus, cores := change.ValueOr(want.NumCPUs, now.NumCPU), change.ValueOr(now.NumCoresPerSocket, 1)
	if change.Differs(&set, "hardware.num_cpus", want.NumCPUs, now.NumCPU) {
		set.Spec.NumCPUs = cpus
		if cpus > now.NumCPU {
			hotChange(&set, target, "hardware.num_cpus", target.Config.CpuHotAddEnabled, "hotadd_cpu")
		} else {
			hotChange(&set, target, "hardware.num_cpus", target.Config.CpuHotRemoveEnabled, "hotremove_cpu")
		}
	}
	if change.Differs(&set, "hardware.num_cpu_cores_per_socket", want.CoresPerSocket, cores) {
		set.Spec.NumCoresPerSocket, cores = want.CoresPerSocket, *want.CoresPerSocket
		set.NeedOff(target, "hardware.num_cpu_cores_per_socket")
	}
	fixed := want.CoresPerSocket != nil || set.Spec.NumCPUs != 0 && !change.IsTrue(now.AutoCoresPerSocket)
	if fixed && cores > 0 && cpus%cores != 0 {
		set.Refuse("hardware.num_cpus", "(%d) must be a multiple of num_cpu_cores_per_socket (%d)", cpus, cores)
	}
	set.Spec.CpuHotAddEnabled = coldSwitch(&set, target, "hardware.hotadd_cpu", want.HotAddCPU, target.Config.CpuHotAddEnabled)
	set.Spec.CpuHotRemoveEnabled = coldSwitch(&set, target, "hardware.hotremove_cpu", want.HotRemoveCPU, target.Config.CpuHotRemoveEnabled)
	set.Spec.VPMCEnabled = coldSwitch(&set, target, "hardware.vpmc_enabled", want.VPMC, target.Config.VPMCEnabled)
	set.Spec.NestedHVEnabled = coldSwitch(&set, target, "hardware.nested_virt", want.NestedVirt, target.Config.NestedHVEnabled)
	return set
}
