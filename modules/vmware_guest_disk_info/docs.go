package vmwareguestdiskinfo

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_disk_info", Group: "vmware", ReadOnly: true,
	Summary: "Read the disks of a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns its disks in the order of their labels, which need not be that of their slots. A missing VM is a failure, in check mode too. It is a drop-in for `community.vmware.vmware_guest_disk_info`.",
	},
	Privileges: Privileges,
	Notes:      vm.LookupNotes,
	Examples: `
- name: Read the disks
  settle.infra.vmware_guest_disk_info:
    datacenter: DC1
    folder: prod
    name: db01
  register: db

- name: List their files
  ansible.builtin.debug:
    msg: "{{ db.guest_disk_info.values() | map(attribute='backing_filename') }}"
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Folder, Propagate: true}}}
