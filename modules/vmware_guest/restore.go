package vmwareguest

import (
	"context"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/plan"
	"settle/pkg/runlog"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

// unconfirmedShutdownSeconds bounds the wait for a guest that may never have been asked to shut down.
const unconfirmedShutdownSeconds = 300

// restorePower starts a VM that the option downtime took down for edits that then failed. The failure stands, and its
// message says how the VM was left. It works in a cancelled run too, for as long as that has.
func (j *job) restorePower(ctx context.Context, failure error) error {
	if failure == nil || !j.seen.OwesPowerOn || j.run.CheckMode || hasRequest[*types.PowerOnVM_Task](j.runner.Done) {
		return failure
	}
	if len(j.runner.Left) > 0 && j.runner.Left[0].Op == optionTags {
		// The tags come first, so the VM has not been touched.
		return failure
	}
	runlog.State(ctx, "restoring power")
	// A runner of its own is free of the deadline that the failure has set.
	restorer := apply.For(j.session, j.runner.Found, j.want.TaskTimeout)
	mayBeGoingDown := j.mayBeGoingDown(failure)
	if mayBeGoingDown {
		j.awaitLateShutdown(ctx, restorer)
	}
	err := startIfOff(ctx, restorer)
	j.run.SetDiff(plan.Diff(change.Removed(slices.Concat(j.runner.Done, restorer.Done))...))
	if err == nil {
		j.result.Instance = vm.InstanceOf(restorer.Inventory, restorer.VM)
	}
	// The restoring error gives only its words, so that op and diagnosis stay those of the failure.
	switch {
	case err != nil:
		return fmt.Errorf("%w. The VM may be off, since its power could not be restored: %s", failure, err.Error())
	case len(restorer.Done) > 0:
		return fmt.Errorf("%w. The VM has been powered on again", failure)
	case mayBeGoingDown && restorer.VM.Runtime.PowerState == change.On:
		return fmt.Errorf("%w. The VM still runs, with its settings as they were. If it goes off later, start it with state: poweredon", failure)
	}
	return failure
}

// mayBeGoingDown reports whether the run stopped after it may have begun to take the VM down, and before it saw the VM off.
func (j *job) mayBeGoingDown(failure error) bool {
	stopping := hasRequest[*types.ShutdownGuest](j.runner.Left) || hasRequest[*types.PowerOffVM_Task](j.runner.Left)
	return stopping && !ansible.IsRefused(failure)
}

// awaitLateShutdown gives the VM the time that the run did not, after a lost reply or a cancellation.
func (j *job) awaitLateShutdown(ctx context.Context, restorer *apply.Runner) {
	// The run has waited for a power-off's task, and for a guest that is known to have been asked.
	unconfirmed := hasRequest[*types.ShutdownGuest](j.runner.Left) && !hasRequest[*types.ShutdownGuest](j.runner.Done)
	if !unconfirmed && ctx.Err() == nil {
		return
	}
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	waiter := *restorer
	// The read that follows shows how it ended.
	_ = waiter.Await(ctx, *power.Down(min(j.want.ShutdownSeconds(), unconfirmedShutdownSeconds)))
}

func startIfOff(ctx context.Context, restorer *apply.Runner) error {
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	if err := restorer.Read(ctx, restorer.VM.Self); err != nil {
		return err
	}
	// Power is judged without a comparison.
	err := restorer.Converge(ctx, func(context.Context) (set change.Set, _ error) {
		if now := restorer.VM; now.Runtime.PowerState == change.Off && now.Config != nil && !now.Config.Template {
			set = power.On(change.Target{VM: now, Power: change.Off})
		}
		return set, nil
	}, nil)
	if err == nil {
		// Only the result's instance depends on this read.
		_ = restorer.ReadForResult(ctx, nil)
	}
	return err
}

func hasRequest[R any](writes []change.Write) bool {
	return slices.ContainsFunc(writes, func(write change.Write) bool {
		_, is := write.Request.(R)
		return is
	})
}
