package vmwareguestpowerstate

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_powerstate", Group: "vmware",
	Summary: "Set the power state of a vSphere VM, now or later",
	Description: []string{
		"Powers one VM on or off, resets or suspends it, or asks its guest to shut down or reboot. It is a drop-in for `community.vmware.vmware_guest_powerstate`.",
		"It finds the VM as `vmware_guest` does, and fails if there is none, or if vSphere cannot reach it. In check mode a missing VM is a predicted change, with a warning. It can answer the questions that the VM asks, or leave the change to a scheduled task in vCenter.",
	},
	Privileges: Privileges,
	Notes: slices.Concat([]string{
		"On a VM that is off, `shutdown-guest` does nothing, and `suspended` and `reboot-guest` warn.",
		"Each answer that is sent is a write with `op: answer`. After answering an open question, the module waits for the work that it held up, and then goes on to `state`. If no entry fits, the task fails and gives the question's id and choices.",
		"`scheduled_at` needs vCenter. It refuses an empty value, and a time that has passed on the executing host's clock. A rerun finds the scheduled task by its name, and refuses one that is another VM's, repeats, or does other work.",
	}, vm.LookupNotes, vm.WriteNotes),
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, []ansible.Cause{task.QuestionPending, vm.StillRunning, vm.Gone}),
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
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{
	Roles: []privileges.Role{{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Interact.PowerOn", For: "Powering on"},
		{ID: "VirtualMachine.Interact.PowerOff", For: "`powered-off` and `shutdown-guest`"},
		{ID: "VirtualMachine.Interact.Reset", For: "`restarted` and `reboot-guest`"},
		{ID: "VirtualMachine.Interact.Suspend", For: "`suspended`"},
		{ID: "VirtualMachine.Interact.AnswerQuestion", For: "`answer`"},
		{ID: "ScheduledTask.Create", For: "`scheduled_at`"},
		{ID: "ScheduledTask.Edit", For: "Changing a scheduled task that exists"},
	}}},
	Note: "A scheduled task also needs the privilege of its state.",
}
