package vmwareguestsnapshot

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	if ansible.IsMissing(err) {
		return run.Predict(want.op(), vm.Label(&want.Identity), err)
	}
	if err != nil {
		return err
	}
	seen, err := observe(ctx, client, want, found.VM)
	if err != nil {
		return err
	}

	runner := apply.For(run, client, found, want.TaskTimeout)
	err = runner.Change(ctx, func(target change.Target) change.Set { return plan(want, seen, target) })
	reportWrites(result, runner.Done)
	readErr := runner.ReadForResult(ctx, err)
	if readErr != nil {
		return cmp.Or(err, readErr)
	}
	if taken, took := runner.TaskResult.(vsphere.Ref); took && want.takes() && err == nil && len(named(snapshotsOf(runner.VM), *want.SnapshotName)) > 1 {
		err = runner.TakeBack(ctx, func(target change.Target) change.Set { return planTakeBack(*want.SnapshotName, taken, target) })
		err = cmp.Or(err, runner.ReadForResult(ctx, err))
	}
	if err == nil && len(runner.Done) == 0 {
		result.Message = whyUnchanged(want)
	}
	result.Snapshots = vm.SnapshotFactsOf(runner.VM)
	if runner.VM.Runtime.ConsolidationNeeded {
		run.Warn(vm.ConsolidationWords)
	}
	return err
}

func observe(ctx context.Context, client *vsphere.Client, want *options, machine *vsphere.VM) (seen observed, err error) {
	switch {
	case want.OlderThan != nil:
		seen.now, err = client.Now(ctx)
	case want.takes() && (want.Quiesce || want.MemoryDump):
		machine, err = client.ReadProperties(ctx, machine.Self, []string{"capability"})
		if err == nil {
			seen.capability = machine.Capability
		}
	}
	return seen, err
}

func whyUnchanged(want *options) string {
	switch {
	case want.takes():
		return "A snapshot " + want.label() + " already exists."
	case want.renames():
		return "There is nothing to rename."
	}
	return "There is no snapshot to remove."
}

func reportWrites(result *result, done []change.Write) {
	for _, write := range done {
		result.Renamed = result.Renamed || write.Op == change.OpRenameSnapshot
		if write.Op == change.OpRemoveSnapshot {
			for _, gone := range write.Differences {
				result.Removed = append(result.Removed, gone.Before)
			}
		}
	}
}
