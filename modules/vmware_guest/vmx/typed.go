package vmx

import (
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
)

// typedSetting is a .vmx key that vSphere ignores among the advanced settings, and takes only through an option.
type typedSetting struct {
	option  string
	current any
}

// typedSettingsOf has the keys in lower case.
func typedSettingsOf(config *types.VirtualMachineConfigInfo) map[string]typedSetting {
	boot := optional.ValueOr(config.BootOptions, types.VirtualMachineBootOptions{})
	return map[string]typedSetting{
		"displayname":             {"name", config.Name},
		"annotation":              {"annotation", config.Annotation},
		"guestos":                 {"guest_id", config.GuestId},
		"numvcpus":                {"hardware.num_cpus", config.Hardware.NumCPU},
		"memsize":                 {"hardware.memory_mb", config.Hardware.MemoryMB},
		"virtualhw.version":       {"hardware.version", strings.TrimPrefix(config.Version, "vmx-")},
		"firmware":                {"hardware.boot_firmware", config.Firmware},
		"vcpu.hotadd":             {"hardware.hotadd_cpu", optional.IsTrue(config.CpuHotAddEnabled)},
		"vcpu.hotremove":          {"hardware.hotremove_cpu", optional.IsTrue(config.CpuHotRemoveEnabled)},
		"mem.hotadd":              {"hardware.hotadd_memory", optional.IsTrue(config.MemoryHotAddEnabled)},
		"vhv.enable":              {"hardware.nested_virt", optional.IsTrue(config.NestedHVEnabled)},
		"vpmc.enable":             {"hardware.vpmc_enabled", optional.IsTrue(config.VPMCEnabled)},
		"uefi.secureboot.enabled": {"hardware.secure_boot", optional.IsTrue(boot.EfiSecureBootEnabled)},
	}
}

// plan refuses the setting, unless the VM has that value anyway.
func (t typedSetting) plan(set *change.Set, key, wanted string) {
	option := change.OpAdvancedSettings + "[" + key + "]"
	if wanted == "" || strings.EqualFold(wanted, fmt.Sprint(t.current)) {
		set.Warn("%s has no effect, since vSphere ignores that key there; use %s.", option, t.option)
	} else {
		set.Refuse(option, "would have no effect, since vSphere ignores that key there; remove it, and use %s", t.option)
	}
}
