package vmwarevminfo

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_vm_info", Group: "vmware", ReadOnly: true,
	Summary: "List vSphere virtual machines",
	Description: []string{
		"Lists VMs and templates, with one request for each 500 of them. It replaces `community.vmware.vmware_vm_info`. Each show option that is off makes the replies smaller.",
		"A VM that is disconnected, inaccessible, half made or partly unreadable is listed with what is known of it, and a warning names it. What is not known, even on a second try, is null. One that is deleted meanwhile is left out.",
	},
	Privileges: Privileges,
	Notes:      []string{vm.SecretsNote},
	Examples: `
- name: List the templates
  settle.infra.vmware_vm_info:
    vm_type: template
  register: templates

- name: List a folder's VMs with their sizes
  settle.infra.vmware_vm_info:
    folder: /DC1/vm/prod
    show_allocated: true
  register: prod
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{
	Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}, {On: privileges.Pool, Propagate: true}},
	Note:  "It lists only the VMs that the user can see. Without the role on a VM's host or pool, those are null, with a warning. The inventory plugin `vmware_vm_inventory` needs the same.",
}
