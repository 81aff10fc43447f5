package apply

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

const (
	// A run goes on after at most mostStalls. On a VM that is busy and does not change, it pauses for about 16 s in all.
	mostStalls     = 6
	firstBusyPause = 250 * time.Millisecond
	// While others get their turns, the pause doubles only this often, to about 2 s.
	mostCrowdDoublings = 3
)

// races counts the races that a run has lost.
type races struct {
	lost int
	// stalls are those since another party last got its turn on a busy VM.
	stalls int
	// ends is when the run stops waiting for its turn, which is task_timeout after its first loss.
	ends time.Time
}

// pause varies by half, so that runs which lost together do not try again together.
func (r races) pause() time.Duration {
	mean := firstBusyPause << max(r.stalls, min(r.lost, mostCrowdDoublings))
	return mean/2 + rand.N(mean)
}

func (r *Runner) busyWords() string {
	why := "The VM stays busy with other work"
	if r.races.stalls < mostStalls {
		why = fmt.Sprintf("Others kept the VM busy for task_timeout (%d s)", r.TimeoutSeconds)
	}
	return why + "; run the task again, or give throttle: 1 to a task that many hosts run on one VM"
}

// hasChanged reports whether someone has changed the VM's configuration between two reads.
func hasChanged(before, after *vsphere.VM) bool {
	return before.Config != nil && after.Config != nil && before.Config.ChangeVersion != after.Config.ChangeVersion
}

// recovery is how a run goes on after a write has failed.
type recovery int

const (
	giveUp recovery = iota
	// stayedBusy is giveUp, for a VM that never came free.
	stayedBusy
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
	if !a.refused || !lostRace(op, failure) {
		return giveUp
	}
	if r.races.lost == 0 {
		r.races.ends = time.Now().Add(clock.Seconds(r.TimeoutSeconds))
	}
	busy := isBusy(op, failure)
	switch {
	case !busy && r.races.stalls == mostStalls:
		return giveUp
	case !busy:
	case r.races.stalls == mostStalls || !time.Now().Before(r.races.ends):
		return stayedBusy
	case clock.Sleep(ctx, min(r.races.pause(), time.Until(r.races.ends))) != nil:
		return giveUp
	}
	before := r.VM
	r.races.lost++
	r.races.stalls++
	switch err := r.Read(ctx, r.VM.Self); {
	case vsphere.IsGone(err) && r.removesVM():
		return skipWrite
	case err != nil:
		return giveUp
	}
	if busy && hasChanged(before, r.VM) {
		r.races.stalls = 0
	}
	if len(r.Done) == 0 && r.VM.Config != nil {
		r.Untouched = r.VM
	}
	if effect, err := a.effectOn(r.VM); err == nil && effect == ansible.FullEffect {
		if op == change.OpPower {
			// The guest's customization began with the other party's power-on.
			r.firstTaskTime = r.VM.Runtime.BootTime
		}
		return skipWrite
	}
	poweredByUs := slices.ContainsFunc(r.Done, func(done change.Write) bool { return done.Op == change.OpPower })
	return recoveryFor(op, failure, r.VM.Runtime.PowerState != before.Runtime.PowerState, poweredByUs)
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
