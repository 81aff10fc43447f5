package vmwareguestfind

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
)

var docs = ansible.Docs{
	Name: "vmware_guest_find", Group: "vmware", ReadOnly: true,
	Summary: "Find the folders of the vSphere virtual machines with a name or UUID",
	Description: []string{
		"Searches every datacenter, and returns one folder for each VM or template that matches. It replaces `community.vmware.vmware_guest_find`, and also runs in check mode.",
		"It is a failure if no VM matches. Check mode only warns of that, and returns no `folders`, since an earlier task may make the VM.",
	},
	Privileges: Privileges,
	Examples: `
- name: Find where web01 is
  settle.infra.vmware_guest_find:
    name: web01
  register: web
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}}}
