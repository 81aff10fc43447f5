package vspherecopy

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
)

var docs = ansible.Docs{
	Name: "vsphere_copy", Group: "vmware",
	Summary: "Copy a file to a datastore",
	Description: []string{
		"Streams a file from the task's host to a datastore. It replaces `community.vmware.vsphere_copy`.",
		"The file gets its name only once it is whole, so an upload that fails leaves the old file as it was.",
		"A file of the same size is read back and compared, and if it is the same, the task changes nothing.",
	},
	Privileges: Privileges,
	Notes: []string{
		"The upload goes to a draft beside the target, so the datastore needs room for both copies. Only a draft of the right size replaces the file. A failed task removes its draft, or names it in `msg`. A killed process leaves it behind.",
		"On vSAN and vVols, a `path` without a folder fails before any write, in check mode too. The module makes a missing top folder, as the op `create`. That takes `Datastore.Config`; without it, the module tries a call that needs only `Datastore.FileManagement`, and fails with nothing changed if that is refused too.",
		"In check mode, a missing `src` or datastore is a predicted change, with a warning, and the other of the two is still checked.",
	},
	Causes: task.Causes,
	Examples: `
- name: Put an installer on a datastore
  settle.infra.vsphere_copy:
    src: /srv/iso/debian-13.iso
    datacenter: DC0
    datastore: datastore1
    path: iso/debian-13.iso
  delegate_to: localhost
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Datastore, Privileges: []privileges.Privilege{
		{ID: "Datastore.FileManagement", For: "Reading, writing and renaming the file"},
		{ID: "Datastore.Config", For: "A new top folder on vSAN or vVols, only if the server makes none with the privilege above"},
	}},
}}
