// Package guestinfo is vmware_guest_info.
package guestinfo

import (
	"encoding/json"
	"fmt"
	"maps"

	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// result is the result of vmware_guest_info.
type result struct {
	Instance *described `json:"instance,omitempty" returned:"on success" doc:"The VM. The keys below are those of schema summary."`
}

// described is a VM in either schema.
type described struct {
	vm.Instance
	Tags       []any `json:"tags,omitzero" returned:"with tags, in either schema" doc:"The names of its tags, by category and name. With tag_details, each has id, name, description, category_id and category_name."`
	properties map[string]any
}

// MarshalJSON writes whichever schema was asked for.
func (d *described) MarshalJSON() ([]byte, error) {
	if d.properties != nil {
		properties := maps.Clone(d.properties)
		if d.Tags != nil {
			properties["tags"] = d.Tags
		}
		return json.Marshal(properties)
	}
	summary, err := d.Instance.MarshalJSON()
	if err != nil || d.Tags == nil {
		return summary, err
	}
	tags, err := json.Marshal(d.Tags)
	return fmt.Appendf(nil, `%s,"tags":%s}`, summary[:len(summary)-1], tags), err
}

// Module is vmware_guest_info.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_info", Group: "vmware", ReadOnly: true,
	Summary: "Read a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns it. It replaces `community.vmware.vmware_guest_info`.",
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
