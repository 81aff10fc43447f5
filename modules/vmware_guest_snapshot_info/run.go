package vmwareguestsnapshotinfo

import (
	"context"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

func inform(_ context.Context, s *vsphere.Session, found vm.Found, _ *options, result *result) error {
	for _, warning := range warnings(found.VM) {
		s.Run.Warn("%s", warning)
	}
	result.Snapshots, result.ConsolidationNeeded = vm.SnapshotFactsOf(found.VM), &found.VM.Runtime.ConsolidationNeeded
	return nil
}
