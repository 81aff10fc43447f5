package vmwareguestinfo

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_info", Group: "vmware", ReadOnly: true,
	Summary: "Read a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`.",
		"A VM that does not exist is a failure.",
	},
	Privileges: Privileges,
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Read a VM
  settle.infra.vmware_guest_info:
    datacenter: DC1
    folder: prod
    name: web01
  register: web

- name: Read two of the API's properties
  settle.infra.vmware_guest_info:
    moid: vm-42
    schema: vsphere
    properties: [config.hardware.memoryMB, guest.disk]
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{
	Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}},
	Note:  "To name the VM's host, cluster and datastores, it needs the read-only role on those too. With `tags`, it needs that role as a global permission.",
}
