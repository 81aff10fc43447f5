package vmwareguestsnapshotinfo

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_snapshot_info", Group: "vmware", ReadOnly: true,
	Summary: "List the snapshots of a vSphere VM",
	Description: []string{
		"Lists the snapshots of one VM or template, which it finds as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_snapshot_info`.",
		"It warns when the VM's disks need consolidating. A VM that does not exist is a failure, in check mode too.",
	},
	Privileges: Privileges,
	Notes:      vm.LookupNotes,
	Examples: `
- name: List a VM's snapshots
  settle.infra.vmware_guest_snapshot_info:
    datacenter: DC1
    folder: prod
    name: web01
  register: web
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}}}
