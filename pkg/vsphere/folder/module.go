// Package folder is vcenter_folder.
package folder

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

// Module is vcenter_folder.
var Module = ansible.Define(ansible.Docs{
	Name: "vcenter_folder", Group: "vmware",
	Summary: "Make or remove a folder in vCenter's inventory",
	Description: []string{
		"Makes a folder, with the folders above it, or removes one. It replaces `community.vmware.vcenter_folder`.",
		"A folder that holds anything but folders is removed only with `force`.",
	},
	Privileges: vsphereroles.Tables{}.VCenterFolder().Summary(),
	Notes:      []string{"It needs vCenter, since a standalone host has no folders to make.", vm.SimulatorNote},
	Examples: `
- name: Make a folder of VMs, and the two above it
  settle.infra.vcenter_folder:
    datacenter: DC0
    folder_name: shop/staging/web

- name: Remove it, unless it holds a VM
  settle.infra.vcenter_folder:
    datacenter: DC0
    parent_folder: shop/staging
    folder_name: web
    state: absent
`,
}, run)

type result struct {
	Result outcome `json:"result" doc:"The folder. It is empty for state absent."`
}

type outcome struct {
	Path string `json:"path,omitempty" returned:"for state present" doc:"The folder's inventory path."`
	Msg  string `json:"msg,omitempty" returned:"for state present" doc:"Whether the folder was there or is new, in words."`
}
