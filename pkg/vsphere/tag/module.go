// Package tag is vmware_tag.
package tag

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Tag *outcome `json:"tag_status,omitempty" returned:"on success, unless the tag was absent already" doc:"The tag."`
}

type outcome struct {
	ID      string `json:"tag_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
}

// Module is vmware_tag.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_tag", Group: "vmware",
	Summary: "Manage a vSphere tag",
	Description: []string{
		"Creates, describes and deletes one tag of a category on vCenter. It is a drop-in for `community.vmware.vmware_tag`.",
		"Deleting a tag takes it off every object. `vmware_tag_manager` attaches tags and detaches them.",
	},
	Privileges: vsphereroles.Tables{}.Tag().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Make a tag for each environment
  settle.infra.vmware_tag:
    category_name: environment
    tag_name: "{{ item }}"
  loop: [prod, test]
`,
}, manage)
