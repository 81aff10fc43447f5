package vmwareguesttoolswait

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_tools_wait", Group: "vmware", ReadOnly: true,
	Summary: "Wait until VMware Tools runs in a vSphere VM",
	Description: []string{
		"Waits until VMware Tools runs in one VM and has reported the guest's id. It finds the VM as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_tools_wait`, but never reports a change.",
		"The server pushes each change, so the wait ends at once. It fails at once on a template, a question, a VM that is removed, or one that vCenter cannot reach and last saw with VMware Tools running. Otherwise it waits until `timeout`.",
		"Check mode does not wait, since the task that would start the VM has not run. It warns if a real run would wait, or if the VM does not exist.",
	},
	Privileges: Privileges,
	Notes:      vm.LookupNotes,
	Causes: slices.Concat(vm.ConnectionCauses, []ansible.Cause{
		{Name: "tools_not_installed", Meaning: "VMware Tools has never run in this guest. Install it."},
		{Name: "tools_starting", Meaning: "VMware Tools was still running its start-up scripts at the deadline. Raise `timeout`."},
		{Name: "no_guest_id", Meaning: "VMware Tools runs, but has not said what the guest is. Check that it supports this guest."},
		{Name: "template", Meaning: "The VM is a template, which never runs."},
		vm.NotRunning, vm.ToolsNotRunning, task.QuestionPending, vm.Gone, task.Unreachable,
	}),
	Examples: `
- name: Wait for the guest to boot
  settle.infra.vmware_guest_tools_wait:
    name: web01
    timeout: 300
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}}}
