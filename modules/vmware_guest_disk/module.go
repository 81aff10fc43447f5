// Package vmwareguestdisk is vmware_guest_disk.
package vmwareguestdisk

import (
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
)

type result struct {
	Changes map[string]any `json:"disk_changes,omitzero" returned:"when the VM was found" doc:"For each entry that changed something, under its index, one of 'Disk created.', 'Disk reconfigured.' and 'Disk deleted.'"`
	Disks   disk.Facts     `json:"disk_data,omitzero" returned:"when the VM was found" doc:"The disks after the task, or in check mode as they are, in the form that vmware_guest_disk_info returns."`
}

// Module is vmware_guest_disk.
var Module = vm.Define(docs, manage)
