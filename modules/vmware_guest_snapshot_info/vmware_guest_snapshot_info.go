// Package vmwareguestsnapshotinfo is vmware_guest_snapshot_info.
package vmwareguestsnapshotinfo

import (
	"context"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/vmread"
)

type result struct {
	Snapshots           *vm.SnapshotFacts `json:"guest_snapshots,omitempty" returned:"on success" doc:"The VM's snapshots."`
	ConsolidationNeeded *bool             `json:"consolidation_needed,omitempty" returned:"on success" doc:"Whether the VM's disks need consolidating."`
}

// Module is vmware_guest_snapshot_info.
var Module = vm.Define(docs, inform)

type options struct {
	vm.Identity
	vsphere.Connection
}

func inform(_ context.Context, s *vsphere.Session, found vm.Found, _ *options, result *result) error {
	if vmread.OutOfTouch(found.VM) != "" {
		s.Run.Warn("%s", vm.StaleWords(found.VM))
	}
	if found.VM.Runtime.ConsolidationNeeded {
		s.Run.Warn(vm.ConsolidationWords)
	}
	result.Snapshots, result.ConsolidationNeeded = vm.SnapshotFactsOf(found.VM), &found.VM.Runtime.ConsolidationNeeded
	return nil
}
