package vmx

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere/masked"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
)

// Setting is one entry of the advanced_settings option.
type Setting struct {
	Key   string `option:"key,required" doc:"The setting's name."`
	Value any    `option:"value,required" doc:"Its value. A boolean becomes TRUE or FALSE, and an empty string removes the setting. It is masked if the key names a secret, such as a password, a token or user data. The mask itself is refused."`
	State string `option:"state" choices:"present" doc:"Not needed. absent is refused, since it is an empty value that removes a setting."`

	UpdatePassword string `option:"update_password" choices:"on_create,always" doc:"When to send guestinfo.ovfEnv, if vCenter lists it without its value. With on_create, only to a new VM. With always, at every run, which is then a change. Left out, it is as on_create, with a warning."`
}

// Validate turns the value into the text that vSphere stores.
func (s *Setting) Validate() error {
	switch value := s.Value.(type) {
	case string:
	case bool, int64:
		s.Value = strings.ToUpper(fmt.Sprint(value))
	case float64:
		s.Value = strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return errors.New("value must be a string, a number or a boolean")
	}
	s.Key = strings.TrimSpace(s.Key)
	if s.Key == "" {
		return errors.New("key must not be empty")
	}
	return masked.Refuse(s.Key, s.Value.(string))
}

// PlanAdvanced ignores letter case in keys and in booleans, as a .vmx file does.
func PlanAdvanced(want []Setting, target change.Target) (set change.Set) {
	current, typedSettings := settings.IndexOf(target.Config.ExtraConfig), typedSettingsOf(target.Config)
	for _, setting := range lists.LastOfEach(want, func(s Setting) string { return strings.ToLower(s.Key) }) {
		wanted := setting.Value.(string)
		if typed, isTyped := typedSettings[strings.ToLower(setting.Key)]; isTyped {
			typed.plan(&set, setting.Key, wanted)
			continue
		}
		key, now := current.Find(setting.Key)
		option := change.OpAdvancedSettings + "[" + setting.Key + "]"
		switch {
		case hides(current, key):
			if !sendsUnshown(&set, target, option, wanted, setting.UpdatePassword) {
				continue
			}
		case settings.SameText(wanted, now) || settings.IsBoolean(wanted) && strings.EqualFold(wanted, now):
			continue
		default:
			set.Differ(option, optional.OrNil(now), optional.OrNil(wanted))
		}
		set.Spec.ExtraConfig = append(set.Spec.ExtraConfig, &types.OptionValue{Key: key, Value: wanted})
	}
	return set
}

// hides reports whether the VM has a setting whose value is withheld. vCenter lists the OVF environment empty.
func hides(current settings.Index, key string) bool {
	entry := current[strings.ToLower(key)]
	return entry != nil && entry.Value == "" && strings.EqualFold(key, "guestinfo.ovfEnv")
}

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
