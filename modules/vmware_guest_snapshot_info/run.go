package vmwareguestsnapshotinfo

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	if err != nil {
		return err
	}
	for _, warning := range warnings(found.VM) {
		run.Warn("%s", warning)
	}
	result.Snapshots, result.ConsolidationNeeded = vm.SnapshotFactsOf(found.VM), &found.VM.Runtime.ConsolidationNeeded
	return nil
}
