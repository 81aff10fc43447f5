// Package guestfind is vmware_guest_find.
package guestfind

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Folders []string `json:"folders,omitempty" returned:"when a VM matches" doc:"The path of the folder of each VM that matches, such as /DC1/vm/prod. For a VM in a vApp it ends in the vApp."`
}

// Module is vmware_guest_find.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_find", Group: "vmware", ReadOnly: true,
	Summary: "Find the folders of the vSphere virtual machines with a name or UUID",
	Description: []string{
		"Searches every datacenter, and returns one folder for each VM or template that matches. It replaces `community.vmware.vmware_guest_find`, and also runs in check mode.",
		"It is a failure if no VM matches. Check mode only warns of that, and returns no `folders`, since an earlier task may make the VM.",
	},
	Privileges: vsphereroles.Tables{}.GuestFind().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Find where web01 is
  settle.infra.vmware_guest_find:
    name: web01
  register: web
`,
}, find)
