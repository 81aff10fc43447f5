// Package vmwareguestsnapshotinfo is vmware_guest_snapshot_info.
package vmwareguestsnapshotinfo

import "settle/pkg/vsphere/vm"

type result struct {
	Snapshots           *vm.SnapshotFacts `json:"guest_snapshots,omitempty" returned:"on success" doc:"The VM's snapshots."`
	ConsolidationNeeded *bool             `json:"consolidation_needed,omitempty" returned:"on success" doc:"Whether the VM's disks need consolidating."`
}

// Module is vmware_guest_snapshot_info.
var Module = vm.Define(docs, inform)
