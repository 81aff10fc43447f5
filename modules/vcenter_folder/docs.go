package vcenterfolder

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
)

var docs = ansible.Docs{
	Name: "vcenter_folder", Group: "vmware",
	Summary: "Make or remove a folder in vCenter's inventory",
	Description: []string{
		"Makes a folder, with the folders above it, or removes one. It replaces `community.vmware.vcenter_folder`.",
		"A folder that holds anything but folders is removed only with `force`.",
	},
	Privileges: Privileges,
	Notes:      []string{"It needs vCenter, since a standalone host has no folders to make.", "In check mode, a missing `parent_folder` is a predicted change, with a warning, and the names are still checked."},
	Causes:     task.Causes,
	Examples: `
- name: Make a folder of VMs, and the two above it
  settle.infra.vcenter_folder:
    datacenter: DC0
    folder_name: shop/staging/web

- name: Remove it, unless it holds a VM
  settle.infra.vcenter_folder:
    datacenter: DC0
    parent_folder: shop/staging
    folder_name: web
    state: absent
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.ParentFolder, Propagate: true, Privileges: []privileges.Privilege{
	{ID: "Folder.Create", For: "A new folder"},
	{ID: "Folder.Delete", For: "`state: absent`"},
	{ID: "VirtualMachine.Inventory.Delete", For: "`force`, for a folder that holds VMs"},
}}}, Note: "With `force`, it also needs the privilege to remove each other object in the folder, such as `VApp.Delete`."}
