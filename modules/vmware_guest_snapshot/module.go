// Package vmwareguestsnapshot is vmware_guest_snapshot.
package vmwareguestsnapshot

import "settle/pkg/vsphere/vm"

type result struct {
	Snapshots *vm.SnapshotFacts `json:"snapshot_results,omitempty" returned:"when the VM was found" doc:"The VM's snapshots after the task, or in check mode as they are."`
	Removed   []any             `json:"removed" doc:"The snapshots that were removed, or in check mode would be, with the keys of those in snapshot_results."`
	Renamed   bool              `json:"renamed,omitempty" returned:"when true" doc:"A snapshot got a new name or description, or in check mode would."`
	Message   string            `json:"msg,omitempty" returned:"when there was nothing to do" doc:"Why nothing was done."`
}

// Module is vmware_guest_snapshot.
var Module = vm.Define(docs, manage)
