// Package powerstate is vmware_guest_powerstate.
//
// It changes power now (plan.go), answers the questions that the VM asks on the way (questions.go), or has vCenter
// change it later (schedule.go).
package powerstate

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Instance      *vm.Instance   `json:"instance,omitempty" returned:"when the VM was found" doc:"The VM after the task, or in check mode as it is."`
	Answer        any            `json:"answer" doc:"The option answer, or null. Each answer that was sent is in ops."`
	ScheduledTask *scheduledTask `json:"scheduled_task,omitempty" returned:"with scheduled_at" doc:"The task in vCenter."`
	Details       string         `json:"details,omitempty" returned:"when the scheduled task was already as wanted" doc:"Says so."`
}

// Module is vmware_guest_powerstate.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_powerstate", Group: "vmware",
	Summary: "Set the power state of a vSphere VM, now or later",
	Description: []string{
		"Powers one VM on or off, resets or suspends it, or asks its guest to shut down or reboot. It is a drop-in for `community.vmware.vmware_guest_powerstate`.",
		"It finds the VM as `vmware_guest` does, and fails if there is none, or if vSphere cannot reach it. In check mode a missing VM is a predicted change, with a warning. It can answer the questions that the VM asks, or leave the change to a scheduled task in vCenter.",
	},
	Privileges: vsphereroles.Tables{}.GuestPowerState().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Shut the guest down, and wait until the VM is off
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: shutdown-guest
    state_change_timeout: 300

- name: Start a VM whose files were copied
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: powered-on
    answer:
      - {question: msg.uuid.altered, response: button.uuid.copiedTheVM}

- name: Have vCenter reboot the guest at night
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: reboot-guest
    scheduled_at: "2035-03-14T02:30:00+01:00"
    schedule_task_name: Reboot web01
`,
}, run)
