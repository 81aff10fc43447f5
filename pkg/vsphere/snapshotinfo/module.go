// Package snapshotinfo is vmware_guest_snapshot_info.
package snapshotinfo

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Snapshots           *vm.SnapshotFacts `json:"guest_snapshots,omitempty" returned:"on success" doc:"The VM's snapshots."`
	ConsolidationNeeded *bool             `json:"consolidation_needed,omitempty" returned:"on success" doc:"Whether the VM's disks need consolidating."`
}

// Module is vmware_guest_snapshot_info.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_snapshot_info", Group: "vmware", ReadOnly: true,
	Summary: "List the snapshots of a vSphere VM",
	Description: []string{
		"Lists the snapshots of one VM or template, which it finds as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_snapshot_info`.",
		"It warns when the VM's disks need consolidating. A VM that does not exist is a failure.",
	},
	Privileges: vsphereroles.Tables{}.GuestSnapshotInfo().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: List a VM's snapshots
  settle.infra.vmware_guest_snapshot_info:
    datacenter: DC1
    folder: prod
    name: web01
  register: web
`,
}, run)
