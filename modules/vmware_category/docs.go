package vmwarecategory

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
)

var docs = ansible.Docs{
	Name: "vmware_category", Group: "vmware",
	Summary: "Manage a category of vSphere tags",
	Description: []string{
		"Creates, describes, renames and deletes one category on vCenter. It is a drop-in for `community.vmware.vmware_category`.",
		"Deleting a category deletes its tags, and so takes them off every object. The diff lists them.",
	},
	Privileges: Privileges,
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
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Global, Propagate: true, Privileges: []privileges.Privilege{
	{ID: "InventoryService.Tagging.CreateCategory", For: "A new category"},
	{ID: "InventoryService.Tagging.EditCategory", For: "A new name or description"},
	{ID: "InventoryService.Tagging.DeleteCategory", For: "`state: absent`"},
}}}}
