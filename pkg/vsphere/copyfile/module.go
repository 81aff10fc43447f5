// Package copyfile is vsphere_copy.
package copyfile

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// Module is vsphere_copy.
var Module = ansible.Define(ansible.Docs{
	Name: "vsphere_copy", Group: "vmware",
	Summary: "Copy a file to a datastore",
	Description: []string{
		"Streams a file from the task's host to a datastore. It replaces `community.vmware.vsphere_copy`.",
		"The file gets its name only once it is whole, so an upload that fails leaves the old file as it was.",
		"A file of the same size is read back and compared, and if it is the same, the task changes nothing.",
	},
	Privileges: vsphereroles.Tables{}.Copy().Summary(),
	Notes:      []string{"While a file is replaced, the datastore needs room for both copies.", vm.SimulatorNote},
	Examples: `
- name: Put an installer on a datastore
  settle.infra.vsphere_copy:
    src: /srv/iso/debian-13.iso
    datacenter: DC0
    datastore: datastore1
    path: iso/debian-13.iso
  delegate_to: localhost
`,
}, run)

type result struct {
	URL    string `json:"url,omitempty" returned:"when the datastore was found" doc:"Where the server offers the file."`
	Status int    `json:"status,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"201 for a new file, and 200 for one that was there."`
	Reason string `json:"reason,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"That status in words: Created or OK."`
}
