package vmwareguestcustomattributes

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_custom_attributes", Group: "vmware",
	Summary: "Set the custom attributes of a vSphere virtual machine",
	Description: []string{
		"Sets and clears custom attributes of one VM on vCenter. It is a drop-in for `community.vmware.vmware_guest_custom_attributes`.",
		"An attribute that vCenter does not know is first defined for all VMs. No definition is ever removed. In check mode a missing VM is a predicted change, with a warning. Where the notes speak of `task_timeout`, this module allows 30 seconds.",
	},
	Privileges: Privileges,
	Notes:      slices.Concat(vm.LookupNotes, vm.WriteNotes, []string{vm.SecretsNote}),
	Causes:     vm.ConnectionCauses,
	Examples: `
- name: Record who owns a VM
  settle.infra.vmware_guest_custom_attributes:
    name: web01
    attributes:
      - {name: owner, value: ops}

- name: Clear that again
  settle.infra.vmware_guest_custom_attributes:
    name: web01
    state: absent
    attributes:
      - name: owner
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{{ID: "Global.SetCustomField", For: "Setting or clearing a value"}}},
	{On: privileges.Root, Privileges: []privileges.Privilege{{ID: "Global.ManageCustomFields", For: "An attribute that vCenter does not define yet"}}},
}}
