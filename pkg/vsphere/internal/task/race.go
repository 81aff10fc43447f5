package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/wait"
)

const (
	// A run goes on after at most mostLostRaces. On a busy VM it pauses for 16 s in all.
	mostLostRaces  = 6
	firstBusyPause = 250 * time.Millisecond
)

var errPlanAgain = errors.New("the VM has changed since the plan was made")

// recovery is how a run goes on after a write has failed.
type recovery int

const (
	giveUp recovery = iota
	// skipWrite means that someone else has done what the write would.
	skipWrite
	sendAgain
	planAgain
)

// lostRace reports whether an error says that a write came after someone else's, and so did nothing.
func lostRace(op string, err error) bool {
	return isBusy(op, err) || vsphere.IsFault(err, "InvalidPowerState", "AlreadyUpgraded", "ToolsUnavailable") ||
		(op == change.OpMarkTemplate || op == change.OpMarkVM) && vsphere.IsFault(err, "NotSupported") ||
		op == change.OpRemoveSnapshot && vsphere.IsGone(err)
}

// isBusy reports whether an error is one that passes when other work on the VM ends. vCenter goes on
// registering a clone for a moment after its task, and until then refuses power with InvalidState.
func isBusy(op string, err error) bool {
	return vsphere.IsFault(err, "ConcurrentAccess", "TaskInProgress") || op == change.OpPower && vsphere.IsFault(err, "InvalidState")
}

// recoverFrom reads the VM again after a lost race, and says how to go on.
func (a *attempt) recoverFrom(ctx context.Context, failure error) recovery {
	r, op := a.runner, a.write.Op
	if !a.refused || !lostRace(op, failure) || r.lostRaces == mostLostRaces {
		return giveUp
	}
	if isBusy(op, failure) {
		if err := wait.Sleep(ctx, firstBusyPause<<r.lostRaces); err != nil {
			return giveUp
		}
	}
	r.lostRaces++
	powerBefore := r.VM.Runtime.PowerState
	switch err := r.Read(ctx, r.VM.Self); {
	case vsphere.IsGone(err) && r.removesVM():
		return skipWrite
	case err != nil:
		return giveUp
	}
	if effect, err := a.effectOn(r.VM); err == nil && effect == ansible.FullEffect {
		if op == change.OpPower {
			// The guest's customization began with the other party's power-on.
			r.firstTaskTime = r.VM.Runtime.BootTime
		}
		return skipWrite
	}
	poweredByUs := slices.ContainsFunc(r.Done, func(done change.Write) bool { return done.Op == change.OpPower })
	return recoveryFor(op, failure, r.VM.Runtime.PowerState != powerBefore, poweredByUs)
}

// recoveryFor says how to go on with a write that lost a race and is still needed.
func recoveryFor(op string, failure error, powerChanged, poweredByUs bool) recovery {
	switch busy := isBusy(op, failure); {
	case busy && op == change.OpPower:
		return sendAgain
	case busy, powerChanged, poweredByUs && vsphere.IsFault(failure, "InvalidPowerState"):
		return planAgain
	}
	return giveUp
}
