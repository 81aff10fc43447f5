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
	for _, warning := range warnings(found.VM) {
		s.Run.Warn("%s", warning)
	}
	result.Snapshots, result.ConsolidationNeeded = vm.SnapshotFactsOf(found.VM), &found.VM.Runtime.ConsolidationNeeded
	return nil
}

// warnings says what the list of snapshots does not show.
func warnings(found *vsphere.VM) (texts []string) {
	if vmread.OutOfTouch(found) != "" {
		texts = append(texts, vm.StaleWords(found))
	}
	if found.Runtime.ConsolidationNeeded {
		texts = append(texts, vm.ConsolidationWords)
	}
	return texts
}
