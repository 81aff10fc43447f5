package vmwareguestinfo

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_info", Group: "vmware", ReadOnly: true,
	Summary: "Read a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`.",
		"A VM that does not exist is a failure, in check mode too. For a VM that vCenter cannot reach, it returns what vCenter last saw, with a warning.",
		"With `schema: vsphere`, lists keep the server's order, and what is unset is null or an empty list. A path through a list, such as `guest.net.network`, gives that member of each item. `parent` gives that whole object; of a list such as `datastore`, only the first item is whole. A deeper reference, such as `runtime.host`, reads `vim.HostSystem:host-21`.",
		"A property that is asked for and withheld fails the task. In a whole object it is unset, with a warning. A path that only contains secrets, such as `config`, is masked, and a vApp password is always empty. `type_names: pyvmomi` uses the names of pyVmomi 9.0; a newer type keeps the API's name, unless it is a device.",
	},
	Privileges: Privileges,
	Notes:      slices.Concat(vm.LookupNotes, []string{vm.SecretsNote}),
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
