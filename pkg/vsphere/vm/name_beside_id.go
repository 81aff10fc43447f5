package vm

import (
	"fmt"
	"strings"

	"settle/pkg/pattern"
	"settle/pkg/vsphere"
)

// hostName matches the inventory plugin's default name for a VM.
var hostName = pattern.Lazy(`_[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// nameAgrees reports whether the name option is left out, is the VM's name, or is the inventory plugin's default
// name for the VM, NAME_UUID.
func nameAgrees(id *Identity, vm *vsphere.VM) bool {
	if id.Name == "" || vsphere.SameName(id.Name, vm.Name) {
		return true
	}
	return vm.Config != nil && vsphere.SameName(strings.TrimSuffix(id.Name, "_"+vm.Config.Uuid), vm.Name)
}

// AsksForRename reports whether name, beside uuid or moid, is a new name for the VM. A host name of the inventory
// plugin never is, even if it is out of date or another VM's.
func AsksForRename(id *Identity, vm *vsphere.VM) bool {
	return !ByName(id) && !nameAgrees(id, vm) && !hostName().MatchString(id.Name)
}

// checkName keeps a task from changing a VM that it found by uuid or moid, and calls by another name.
func (f *finder) checkName() {
	id := f.id
	if nameAgrees(id, f.VM) || f.search.Renames && AsksForRename(id, f.VM) {
		return
	}
	label, name, option := Label(id), vsphere.Unescape(f.VM.Name), "uuid"
	if id.MOID != "" {
		option = "moid"
	}
	f.search.Warn("The VM %s is named %s, and not %s. Beside uuid or moid, name does not choose the VM.", label, name, id.Name)
	f.ReadOnly = fmt.Errorf("the VM %s is named %s, and not %s, so it is not changed. Leave out name if %[2]s is meant, or %[4]s if %[3]s is",
		label, name, id.Name, option)
}
