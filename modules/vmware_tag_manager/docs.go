package vmwaretagmanager

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_tag_manager", Group: "vmware",
	Summary: "Attach vSphere tags to an object, and detach them",
	Description: []string{
		"Adds, removes or sets the tags of one object on vCenter. It is a drop-in for `community.vmware.vmware_tag_manager`.",
		"In a category that allows one tag, a new tag replaces the old one in one step of the plan. If vCenter does not take the new one, the old one is attached again.",
		"A name that fits two tags, or two objects, is an error that lists them.",
	},
	Privileges: Privileges,
	Notes: []string{
		vm.TagsNote,
		"# Detaching and replacing\nWith `set` or `remove`, `detach_tags` comes last, and detaches the rest in one request.",
		"A replacement takes two requests. If it fails and the old tag is back, its outcome is `failed`, and it is no change. If the old tag cannot be attached again, it is `applied` with `partial`, and the object has no tag of that category until a rerun. If it times out or cannot be read back, it is `unknown`, and the object has either tag or none.",
	},
	Examples: `
- name: Move a VM to production, and have it backed up
  settle.infra.vmware_tag_manager:
    object_type: VirtualMachine
    object_name: web01
    tag_names:
      - environment:prod
      - {category: backup, tag: "daily at 02:00"}

- name: Take every tag off a datastore
  settle.infra.vmware_tag_manager:
    object_type: Datastore
    moid: datastore-42
    state: set
    tag_names: []
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Global, Propagate: true, Privileges: []privileges.Privilege{{ID: "InventoryService.Tagging.AttachTag", For: "Attaching and detaching"}}},
	{On: privileges.Tagged, Privileges: []privileges.Privilege{{ID: "InventoryService.Tagging.ObjectAttachable", For: "Attaching and detaching"}}},
}}
