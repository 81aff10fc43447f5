package vmwareguestsnapshot

import (
	"cmp"
	"context"
	"time"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	seen, err := observe(ctx, s, want, found.VM)
	if err != nil {
		return err
	}

	runner := apply.For(s, found, want.TaskTimeout)
	err = runner.Change(ctx, func(target change.Target) change.Set { return plan(want, seen, target) })
	reportWrites(result, runner.Done)
	readErr := runner.ReadForResult(ctx, err)
	if readErr != nil {
		return cmp.Or(err, readErr)
	}
	if taken, took := runner.TaskResult.(vsphere.Ref); took && want.takes() && err == nil && len(named(snapshotsOf(runner.VM), *want.SnapshotName)) > 1 {
		// It removes only what this run has made, however loosely the VM was found.
		runner.Loose = nil
		err = runner.Change(ctx, func(target change.Target) change.Set { return planTakeBack(*want.SnapshotName, taken, target) })
		err = cmp.Or(err, runner.ReadForResult(ctx, err))
	}
	if err == nil && len(runner.Done) == 0 {
		result.Message = whyUnchanged(want)
	}
	result.Snapshots = vm.SnapshotFactsOf(runner.VM)
	if runner.VM.Runtime.ConsolidationNeeded {
		s.Run.Warn(vm.ConsolidationWords)
	}
	return err
}

// IfMissing predicts the change in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return run.Predict(o.op(), vm.Label(&o.Identity), err)
}

func observe(ctx context.Context, s *vsphere.Session, want *options, machine *vsphere.VM) (seen observed, err error) {
	switch {
	case want.OlderThan != nil:
		seen.now, err = vsphere.Read[time.Time](ctx, s, &types.CurrentTime{This: vim25.ServiceInstance})
	case want.takes() && (want.Quiesce || want.MemoryDump):
		machine, err = vmread.Properties(ctx, s, machine.Self, []string{"capability"})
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
