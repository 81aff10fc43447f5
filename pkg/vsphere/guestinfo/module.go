// Package guestinfo is vmware_guest_info.
package guestinfo

import (
	"encoding/json"

	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// Result is the result of vmware_guest_info.
type Result struct {
	Instance *described `json:"instance,omitempty" returned:"on success" doc:"The VM. The keys below are those of schema summary."`
}

// described is a VM in either schema.
type described struct {
	vm.Instance
	properties map[string]any
}

// MarshalJSON writes whichever schema was asked for.
func (d *described) MarshalJSON() ([]byte, error) {
	if d.properties != nil {
		return json.Marshal(d.properties)
	}
	return d.Instance.MarshalJSON()
}

// Module is vmware_guest_info.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_info", Group: "vmware", ReadOnly: true,
	Summary: "Read a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`, except that it reads no tags.",
		"A VM that does not exist is a failure.",
	},
	Privileges: vsphereroles.Tables{}.GuestInfo().Summary(),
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
}, inform)
