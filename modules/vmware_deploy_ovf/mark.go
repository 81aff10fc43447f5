package vmwaredeployovf

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
)

// The mark is an advanced setting that tells a rerun which VMs this module has imported. It stays on users' VMs,
// so a new format needs a new version, and this one must still be read.
const (
	markKey     = "settle.deployment"
	markVersion = "v1"
	// markPrivilege is what an import needs for any advanced setting.
	markPrivilege = "VirtualMachine.Config.AdvancedConfig"
)

// markOf has the VM's name, since a clone gets its source's settings.
func markOf(storedName string) string {
	return markVersion + ":" + vsphere.Unescape(storedName)
}

func mark(spec *types.VirtualMachineConfigSpec) {
	// An image that was exported from a marked VM may have one.
	unmark(spec)
	spec.ExtraConfig = append(spec.ExtraConfig, &types.OptionValue{Key: markKey, Value: markOf(spec.Name)})
}

func unmark(spec *types.VirtualMachineConfigSpec) {
	spec.ExtraConfig = slices.DeleteFunc(spec.ExtraConfig, func(setting types.BaseOptionValue) bool {
		return strings.EqualFold(setting.GetOptionValue().Key, markKey)
	})
}

func isMarked(machine *vsphere.VM) bool {
	if machine.Config == nil {
		return false
	}
	_, value := settings.SettingOf(machine.Config.ExtraConfig, markKey)
	return value == markOf(machine.Name)
}

// planNamesake is the plan for a VM without the mark. That may be anyone's, so it gets neither power nor the task's properties.
func planNamesake(target change.Target) (set change.Set) {
	set.Warn("%s has the name, but not the mark of a VM that this module deployed, so it is left %s and nothing is deployed. "+
		"If it is the one meant, give it the advanced setting %s with the value %q. If not, give another name or folder.",
		target.Path, change.PowerWords(target.Power), markKey, markOf(target.VM.Name))
	return set
}
