// Package category is vmware_category.
package category

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Category *outcome `json:"category_results,omitempty" returned:"on success, unless the category was absent already" doc:"The category."`
}

type outcome struct {
	ID      string `json:"category_id" doc:"Its id. It is empty in check mode for one that would be created."`
	Message string `json:"msg" doc:"What was done, or in check mode would be."`
}

// Module is vmware_category.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_category", Group: "vmware",
	Summary: "Manage a category of vSphere tags",
	Description: []string{
		"Creates, describes, renames and deletes one category on vCenter. It is a drop-in for `community.vmware.vmware_category`.",
		"Deleting a category deletes its tags, and so takes them off every object. The diff lists them.",
	},
	Privileges: vsphereroles.Tables{}.Category().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Let each VM be in one environment
  settle.infra.vmware_category:
    category_name: environment
    category_description: Where the VM runs
    category_cardinality: single
    associable_object_types: [Virtual Machine]

- name: Rename a category
  settle.infra.vmware_category:
    category_name: environment
    new_category_name: stage
`,
}, manage)
