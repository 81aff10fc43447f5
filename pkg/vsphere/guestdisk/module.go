// Package guestdisk is vmware_guest_disk.
package guestdisk

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/storage"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Changes map[string]any `json:"disk_changes,omitzero" returned:"when the VM was found" doc:"For each entry that changed something, under its index, one of 'Disk created.', 'Disk reconfigured.' and 'Disk deleted.'"`
	Disks   storage.Facts  `json:"disk_data,omitzero" returned:"when the VM was found" doc:"The disks after the task, or in check mode as they are, in the form that vmware_guest_disk_info returns."`
}

// Module is vmware_guest_disk.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_disk", Group: "vmware",
	Summary: "Add, grow, detach and destroy the disks of a vSphere virtual machine",
	Description: []string{
		"Manages the disks in the slots that it is given, and leaves all others alone. It is a drop-in for `community.vmware.vmware_guest_disk`.",
		"It checks every entry first, and then makes all changes in one reconfiguration. Only a file that is attached and must grow takes a second. It never shrinks, converts or moves a disk.",
		"In check mode a missing VM is a predicted change, with a warning.",
		"`state: absent` deletes the disk's files unless `destroy` is false, and `--diff` names each of them. It refuses to remove a disk that is part of one of the VM's snapshots, and to destroy a first class disk or one that another VM uses.",
	},
	Privileges: vsphereroles.Tables{}.GuestDisk().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Grow the system disk, and add a data disk on a controller of its own
  settle.infra.vmware_guest_disk:
    datacenter: DC1
    folder: prod
    name: db01
    disk:
      - {scsi_controller: 0, unit_number: 0, size_gb: 60}
      - {scsi_controller: 1, unit_number: 0, size_gb: 500, type: thin, datastore: fast, iolimit: {limit: 5000}}

- name: Attach the LUN that db01 has mapped to the other node
  settle.infra.vmware_guest_disk:
    name: db02
    disk:
      - scsi_controller: 2
        unit_number: 0
        bus_sharing: physicalSharing
        type: rdm
        cluster_disk: true
        filename: "[fast] db01/db01_2.vmdk"

- name: Destroy a disk, but only if it is this file
  settle.infra.vmware_guest_disk:
    name: db01
    disk:
      - {scsi_controller: 1, unit_number: 0, state: absent, filename: "[fast] db01/db01_1.vmdk"}
`,
}, manage)
