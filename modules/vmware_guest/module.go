// Package vmwareguest is vmware_guest.
//
// A run (run.go) finds the VM and reads what the plan needs (observe.go), has package planner make the plan, and has an
// apply.Runner make its writes. A new VM is made first, and then planned for again (newvm.go).
package vmwareguest

import (
	"settle/modules/vmware_guest/planner"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

// result has the peer's keys.
type result struct {
	Instance          *vm.Instance         `json:"instance,omitempty" returned:"when the VM exists and state is not absent" doc:"The VM after the task, or in check mode as it is."`
	Changes           map[string]any       `json:"changes,omitzero" masked:"true" returned:"when the options are applied to an existing VM" doc:"What was changed or would be, under configspec, hardware.version, resourcePool, name, MarkAsTemplate, MarkAsVirtualMachine, customization and tags."`
	Drift             []planner.DriftEntry `json:"drift,omitzero" returned:"when a power state leaves the options of an existing VM unapplied, or the guest has another address or name" doc:"Each option that the VM does not meet, and that the task leaves so. It is returned also when the task fails on it."`
	NeedsDowntime     *bool                `json:"needs_downtime,omitempty" returned:"in check mode, and when downtime is given" doc:"Whether the task has an edit that needs the VM off, while the VM was not off. It is returned also when that edit is refused."`
	DesiredOperation  string               `json:"desired_operation,omitempty" returned:"in check mode, except for state present on an existing VM" doc:"One of deploy_vm, remove_vm and set_vm_power_state."`
	VMName            string               `json:"vm_name,omitempty" returned:"with remove_vm and set_vm_power_state" doc:"The VM's name."`
	CurrentPowerState string               `json:"current_powerstate,omitempty" returned:"with remove_vm and set_vm_power_state" doc:"One of poweredon, poweredoff and suspended."`
	CloneMethod       string               `json:"clone_method,omitempty" returned:"when a create or a clone fails" doc:"Clone or CreateVM_Task."`
	ConfigSpec        map[string]any       `json:"configspec,omitempty" masked:"true" returned:"when a create or a clone fails" doc:"The configuration that was sent, with secrets masked."`
	CloneSpec         map[string]any       `json:"clonespec,omitempty" masked:"true" returned:"when a clone fails" doc:"The whole specification that was sent, with secrets masked."`
}

// Module is vmware_guest.
var Module = vsphere.Define(docs, manage, maskGivenSecrets)
