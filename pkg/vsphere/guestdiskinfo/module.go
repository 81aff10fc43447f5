// Package guestdiskinfo is vmware_guest_disk_info.
package guestdiskinfo

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/storage"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Disks storage.Facts `json:"guest_disk_info,omitzero" returned:"on success" doc:"Each disk under its position, from '0'. It has key, label, summary, capacity_in_kb, capacity_in_bytes, unit_number, controller_key, controller_type, controller_bus_number, iolimit_limit, iolimit_shares_level, iolimit_shares_limit, shares_level, shares_limit, backing_type, backing_filename, backing_datastore, backing_uuid, backing_sharing, backing_writethrough, backing_diskmode and backing_disk_mode. A plain disk adds backing_thinprovisioned and backing_eagerlyscrub, an RDM backing_devicename, backing_lunuuid and backing_compatibility_mode, and one in persistent memory backing_volumeuuid."`
}

// Module is vmware_guest_disk_info.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_disk_info", Group: "vmware", ReadOnly: true,
	Summary: "Read the disks of a vSphere virtual machine",
	Description: []string{
		"Finds one VM or template as `vmware_guest` does, and returns its disks. It is a drop-in for `community.vmware.vmware_guest_disk_info`.",
	},
	Privileges: vsphereroles.Tables{}.GuestDiskInfo().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Read the disks
  settle.infra.vmware_guest_disk_info:
    datacenter: DC1
    folder: prod
    name: db01
  register: db

- name: List their files
  ansible.builtin.debug:
    msg: "{{ db.guest_disk_info.values() | map(attribute='backing_filename') }}"
`,
}, inform)
