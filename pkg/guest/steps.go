package guest

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

const (
	// A run goes on after at most mostRefusals lost races. On a busy VM it pauses for 16 s in all.
	mostRefusals   = 6
	firstBusyPause = 250 * time.Millisecond
)

var errPlanAgain = errors.New("the VM has changed since the plan was made")

// recovery is how a run goes on after a write has failed.
type recovery int

const (
	giveUp recovery = iota
	// skipStep means that someone else has done the step.
	skipStep
	sendAgain
	planAgain
)

// carryOut takes a plan's steps and then waits for its goals. If the VM changes under it, it makes a new plan.
func (j *job) carryOut(ctx context.Context, made *plan) (err error) {
	for j.left = made.steps; len(j.left) > 0; {
		err = j.take(ctx, j.left[0])
		switch {
		case j.want.State == stateAbsent && vsphere.IsGone(err):
			// Someone else has just removed it.
			j.left = nil
		case errors.Is(err, errPlanAgain):
			if made, err = j.validPlan(ctx); err != nil {
				return err
			}
			j.left = made.steps
			j.warnOf(made)
		case err != nil:
			return err
		default:
			j.left = j.left[1:]
		}
		if j.refusals > 0 && !j.seen.fresh {
			j.run.SetDiff((&plan{steps: slices.Concat(j.done, j.left)}).diff())
		}
	}
	return j.await(ctx, made.goals...)
}

// take makes one step's write, between its waits.
func (j *job) take(ctx context.Context, planned step) error {
	if planned.first != nil {
		if err := j.await(ctx, *planned.first); err != nil {
			return err
		}
	}
	if err := j.send(ctx, planned); err != nil || planned.then == nil {
		return err
	}
	return j.await(ctx, *planned.then)
}

func (j *job) send(ctx context.Context, planned step) error {
	for {
		current, err := j.completeStep(ctx, planned)
		if err != nil || current == nil {
			return err
		}
		j.stale = !j.run.CheckMode
		attempt, err := j.perform(ctx, *current)
		if err == nil {
			j.done = append(j.done, planned)
			if j.result.Changes != nil {
				maps.Copy(j.result.Changes, planned.changes)
			}
			return nil
		}
		switch next := j.recoverFrom(ctx, attempt, err); {
		case next == giveUp:
			return err
		case next == skipStep:
			return nil
		case next == planAgain && planned.late == nil:
			return errPlanAgain
		}
	}
}

// completeStep makes a late step from the VM as it is now. It returns nil if there is nothing to write.
func (j *job) completeStep(ctx context.Context, planned step) (*step, error) {
	switch {
	case planned.late == nil, j.run.CheckMode && len(planned.differences) > 0:
		return &planned, nil
	case j.run.CheckMode:
		return nil, nil
	}
	j.run.Step(planned.op)
	if err := j.refresh(ctx, j.seen.vm.Self); err != nil {
		return nil, err
	}
	return planned.late(j.seen.vm), nil
}

// lostRace reports whether an error says that a write came after someone else's, and so did nothing.
func lostRace(op string, err error) bool {
	return busy(op, err) || vsphere.IsFault(err, "InvalidPowerState", "AlreadyUpgraded", "ToolsUnavailable") ||
		(op == opMarkTemplate || op == opMarkVM) && vsphere.IsFault(err, "NotSupported")
}

// busy reports whether an error is one that passes when other work on the VM ends. vCenter goes on
// registering a clone for a moment after its task, and until then refuses power with InvalidState.
func busy(op string, err error) bool {
	return vsphere.IsFault(err, "ConcurrentAccess", "TaskInProgress") || op == opPower && vsphere.IsFault(err, "InvalidState")
}

// recoverFrom reads the VM again after a lost race, and says how to go on.
func (j *job) recoverFrom(ctx context.Context, attempt *write, failure error) recovery {
	if !attempt.refused || !lostRace(attempt.op, failure) || j.refusals == mostRefusals {
		return giveUp
	}
	isBusy := busy(attempt.op, failure)
	if isBusy && wait.Sleep(ctx, firstBusyPause<<j.refusals) != nil {
		return giveUp
	}
	j.refusals++
	before := j.seen.vm.Runtime.PowerState
	switch err := j.refresh(ctx, j.seen.vm.Self); {
	case vsphere.IsGone(err) && j.want.State == stateAbsent:
		return skipStep
	case err != nil:
		return giveUp
	}
	vm := j.seen.vm
	if attempt.isDone(vm) {
		if attempt.op == opPower {
			// The guest's customization began with the other party's power-on.
			j.firstTaskTime = vm.Runtime.BootTime
		}
		return skipStep
	}
	poweredByUs := slices.ContainsFunc(j.done, func(done step) bool { return done.op == opPower })
	switch {
	case isBusy && attempt.op == opPower:
		return sendAgain
	case isBusy, vm.Runtime.PowerState != before, poweredByUs && vsphere.IsFault(failure, "InvalidPowerState"):
		return planAgain
	}
	return giveUp
}

func (s *step) isDone(vm *vsphere.VM) bool {
	if s.effect == nil {
		return false
	}
	effect, err := s.effect(vm)
	return err == nil && effect == ansible.FullEffect
}
