// Package attributes is vmware_guest_custom_attributes.
package attributes

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Attributes map[string]string `json:"custom_attributes,omitzero" masked:"true" returned:"when the VM was found" doc:"The attributes that the task has changed, or in check mode would, and their new values."`
}

// Module is vmware_guest_custom_attributes.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_custom_attributes", Group: "vmware",
	Summary: "Set the custom attributes of a vSphere virtual machine",
	Description: []string{
		"Sets and clears custom attributes of one VM on vCenter. It is a drop-in for `community.vmware.vmware_guest_custom_attributes`.",
		"An attribute that vCenter does not know is first defined for all VMs. No definition is ever removed.",
	},
	Privileges: vsphereroles.Tables{}.CustomAttributes().Summary(),
	Notes:      []string{vm.SimulatorNote},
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
}, manage)
