// Package tagmanager is vmware_tag_manager.
package tagmanager

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Status *status `json:"tag_status,omitempty" returned:"once the plan is made, after a failed write too; not if check mode lacks the object or a tag" doc:"The object's tags, each as its category's id, a colon and its name."`
}

type status struct {
	Previous []string `json:"previous_tags" doc:"Those that it had."`
	Current  []string `json:"current_tags" doc:"Those that it has, or in check mode would have."`
	Attached []string `json:"attached_tags" doc:"Those that it has gained."`
	Detached []string `json:"detached_tags" doc:"Those that it has lost."`
}

// Module is vmware_tag_manager.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_tag_manager", Group: "vmware",
	Summary: "Attach vSphere tags to an object, and detach them",
	Description: []string{
		"Adds, removes or sets the tags of one object on vCenter. It is a drop-in for `community.vmware.vmware_tag_manager`.",
		"In a category that allows one tag, a new tag replaces the old one in one step of the plan. If vCenter does not take the new one, the old one is attached again.",
		"A name that fits two tags, or two objects, is an error that lists them.",
	},
	Privileges: vsphereroles.Tables{}.TagManager().Summary(),
	Notes:      []string{vm.SimulatorNote},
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
}, manage)
