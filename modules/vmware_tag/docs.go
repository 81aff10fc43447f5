package vmwaretag

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
)

var docs = ansible.Docs{
	Name: "vmware_tag", Group: "vmware",
	Summary: "Manage a vSphere tag",
	Description: []string{
		"Creates, describes and deletes one tag of a category on vCenter. It is a drop-in for `community.vmware.vmware_tag`.",
		"Deleting a tag takes it off every object. `vmware_tag_manager` attaches tags and detaches them.",
		"With `absent`, a missing category is no change, with a warning. The task fails if `category_id` holds a category's name, or `category_name` an id.",
	},
	Privileges: Privileges,
	Examples: `
- name: Make a tag for each environment
  settle.infra.vmware_tag:
    category_name: environment
    tag_name: "{{ item }}"
  loop: [prod, test]
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{{On: privileges.Global, Propagate: true, Privileges: []privileges.Privilege{
	{ID: "InventoryService.Tagging.CreateTag", For: "A new tag"},
	{ID: "InventoryService.Tagging.EditTag", For: "A new description"},
	{ID: "InventoryService.Tagging.DeleteTag", For: "`state: absent`"},
}}}}
