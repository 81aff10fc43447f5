package vmwareguesttoolswait

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_tools_wait", Group: "vmware", ReadOnly: true,
	Summary: "Wait until VMware Tools runs in a vSphere VM",
	Description: []string{
		"Waits until VMware Tools runs in one VM and has reported the guest's id. It finds the VM as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_tools_wait`, but never reports a change.",
		"The server pushes each change, so the wait ends at once. At the deadline `diagnosis.cause` is `not_running`, `tools_not_installed`, `tools_not_running`, `tools_starting` or `no_guest_id`.",
		"Check mode does not wait, since the task that would start the VM has not run. It warns if a real run would wait, or if the VM does not exist.",
	},
	Privileges: Privileges,
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Wait for the guest to boot
  settle.infra.vmware_guest_tools_wait:
    name: web01
    timeout: 300
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}}}
