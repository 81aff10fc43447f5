// Package snapshot is vmware_guest_snapshot.
package snapshot

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Snapshots *vm.SnapshotFacts `json:"snapshot_results,omitempty" returned:"when the VM was found" doc:"The VM's snapshots after the task, or in check mode as they are."`
	Removed   []any             `json:"removed" doc:"The snapshots that were removed, or in check mode would be, with the keys of those in snapshot_results."`
	Renamed   bool              `json:"renamed,omitempty" returned:"when true" doc:"A snapshot got a new name or description, or in check mode would."`
	Message   string            `json:"msg,omitempty" returned:"when there was nothing to do" doc:"Why nothing was done."`
}

// Module is vmware_guest_snapshot.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_snapshot", Group: "vmware",
	Summary: "Take, rename, revert to and remove snapshots of a vSphere VM",
	Description: []string{
		"Manages the snapshots of one VM, which it finds as `vmware_guest` does. It is a drop-in for `community.vmware.vmware_guest_snapshot`.",
		"If two snapshots have the given name, the task fails and lists their ids. It warns when the VM's disks need consolidating.",
		"In check mode a missing VM is a predicted change, with a warning.",
		"A revert is always a change. It leaves the VM off, unless the snapshot holds its memory.",
	},
	Privileges: vsphereroles.Tables{}.GuestSnapshot().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Take a snapshot with the guest's file systems at rest
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    description: Remove after the upgrade
    quiesce: true

- name: Go back to it
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    state: revert

- name: Remove every snapshot that is over a week old
  settle.infra.vmware_guest_snapshot:
    name: web01
    state: absent
    older_than: 7d
`,
}, run)
