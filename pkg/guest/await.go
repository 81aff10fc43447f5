package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

const (
	pathPower   = "runtime.powerState"
	pathAddress = "guest.ipAddress"
	pathNICs    = "guest.net"
	pathConfig  = "config"
	pathTools   = "guest.toolsRunningStatus"
	// firstLook is the least time that a wait gets, so that even a limit of zero sees the VM once.
	firstLook = time.Second
)

// waiter follows goals one after another on a single watch. Each has its own time limit.
type waiter struct {
	goals  []goal
	vm     vsphere.Ref
	events vsphere.Target

	// timer ends the watch at deadline. metLate says that a goal was met only at the last look, after that.
	timer    *time.Timer
	deadline time.Time
	metLate  bool

	state    guestState
	last     verdict
	sighting wait.Sighting
}

// guestEvidence is the diagnosis of a wait on the guest.
type guestEvidence struct {
	Power   types.VirtualMachinePowerState `json:"power_state"`
	Tools   string                         `json:"tools_status"`
	Address *string                        `json:"ip_address"`
	wait.Sighting
}

func (j *job) await(ctx context.Context, goals ...goal) error {
	if len(goals) == 0 || j.run.CheckMode {
		return nil
	}
	j.stale = true
	w := &waiter{goals: goals, vm: j.seen.vm.Self, last: verdict{cause: causeRequest, reason: "vSphere did not report on the VM"}}
	err := j.watch(ctx, w)
	for w.metLate && errors.Is(err, wait.ErrDeadline) {
		err = j.watch(ctx, w)
	}
	if len(w.goals) == 0 {
		return nil
	}
	if time.Now().After(w.deadline) {
		j.lastLookEnds = w.deadline.Add(wait.LastLookTime)
	}
	return w.failure(err)
}

func (j *job) watch(ctx context.Context, w *waiter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.timer, w.metLate = time.AfterFunc(w.startGoal(), func() { cancel(wait.ErrDeadline) }), false
	defer w.timer.Stop()
	j.run.Step(w.goals[0].op)
	return j.client.WatchTargets(ctx, func(ctx context.Context) (targets []vsphere.Target, err error) {
		targets = []vsphere.Target{{Ref: w.vm, Paths: []string{pathPower, pathAddress, pathNICs, pathTools, vsphere.QuestionPath}}}
		if w.goals[0].config {
			targets[0].Paths = append(targets[0].Paths, pathConfig)
		}
		if i := slices.IndexFunc(w.goals, func(g goal) bool { return g.events }); i >= 0 {
			w.events, err = j.client.CustomizationEvents(ctx, w.vm, j.eventsSince(w.goals[i]))
			targets = append(targets, w.events)
		}
		return targets, err
	}, func(seen vsphere.Seen) bool { return w.check(ctx, seen) })
}

// startGoal sets the deadline of the next goal, and returns how long that is.
func (w *waiter) startGoal() time.Duration {
	limit := max(w.goals[0].limit, firstLook)
	w.deadline = time.Now().Add(limit)
	return limit
}

// eventsSince keeps an earlier customization from ending the wait. The time is from the server's clock.
func (j *job) eventsSince(customization goal) *time.Time {
	switch {
	case j.seen.fresh:
		return nil
	case j.firstTaskTime != nil && !customization.underway:
		return j.firstTaskTime
	}
	return j.seen.vm.Runtime.BootTime
}

func (w *waiter) check(ctx context.Context, seen vsphere.Seen) (over bool) {
	properties, exists := seen[w.vm]
	if !exists {
		w.last = verdict{hopeless: true, cause: "vm_gone", reason: errVMGone.Error()}
		return true
	}
	w.state = guestState{events: seen.Events(w.events)}
	w.state.power, _ = properties[pathPower].(types.VirtualMachinePowerState)
	w.state.guest.IpAddress, _ = properties[pathAddress].(string)
	w.state.guest.ToolsRunningStatus, _ = properties[pathTools].(string)
	_, w.state.configured = properties[pathConfig].(types.VirtualMachineConfigInfo)
	cards, _ := properties[pathNICs].(types.ArrayOfGuestNicInfo)
	w.state.guest.Net = cards.GuestNicInfo
	for w.last = w.goals[0].judge(w.state); w.last.met; w.last = w.goals[0].judge(w.state) {
		if w.goals = w.goals[1:]; len(w.goals) == 0 {
			return true
		}
		w.timer.Reset(w.startGoal())
		w.metLate = wait.Expired(ctx)
	}
	if question := vsphere.Question(properties); question != nil && !w.last.hopeless {
		w.last = verdict{hopeless: true, cause: causeQuestion, reason: question.Error()}
	}
	w.sighting.Note(w.last.reason)
	runlog.State(ctx, w.last.reason)
	return w.last.hopeless
}

func (w *waiter) failure(err error) error {
	cause, pending := w.last.cause, w.goals[0]
	evidence := guestEvidence{Power: w.state.power, Tools: w.state.guest.ToolsRunningStatus, Address: given(w.state.guest.IpAddress)}
	silent, unreachable := errors.AsType[*vsphere.UnreachableError](err)
	switch {
	case err == nil:
		err = errors.New(w.last.reason)
	case unreachable:
		cause, err, evidence.Sighting = causeUnreachable, w.sighting.Lost(silent.Err), w.sighting
	case vsphere.IsGone(err):
		cause, err = "vm_gone", errVMGone
	case errors.Is(err, wait.ErrDeadline):
		err = fmt.Errorf("timed out after %.0f s: %s", pending.limit.Seconds(), w.last.reason)
	default:
		cause, err = causeRequest, fmt.Errorf("the wait ended, and at the last look %s: %w", w.last.reason, err)
	}
	return ansible.Fail(pending.op, ansible.Diagnose(err, cause, evidence))
}
