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
	pathTools   = "guest.toolsRunningStatus"
	// firstLook is the least time that a wait gets, so that even a limit of zero sees the VM once.
	firstLook = time.Second
)

// waiter follows goals one after another on a single watch. Each has its own time limit.
type waiter struct {
	goals  []goal
	timer  *time.Timer
	vm     vsphere.Ref
	events vsphere.Target

	state guestState
	last  verdict
}

func (j *job) await(ctx context.Context, goals ...goal) error {
	if len(goals) == 0 || j.run.CheckMode {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w := &waiter{goals: goals, vm: j.seen.vm.Self, last: verdict{cause: "request_failed", reason: "vSphere did not report on the VM"}}
	w.timer = time.AfterFunc(max(goals[0].limit, firstLook), func() { cancel(wait.ErrDeadline) })
	defer w.timer.Stop()
	j.run.Step(goals[0].op)
	err := j.client.Watch(ctx, func() (targets []vsphere.Target, err error) {
		targets = []vsphere.Target{{Ref: w.vm, Paths: []string{pathPower, pathAddress, pathNICs, pathTools, vsphere.QuestionPath}}}
		if i := slices.IndexFunc(w.goals, func(g goal) bool { return g.events }); i >= 0 {
			w.events, err = j.client.CustomizationEvents(ctx, w.vm, j.eventsSince(w.goals[i]))
			targets = append(targets, w.events)
		}
		return targets, err
	}, func(seen vsphere.Seen) bool { return w.check(ctx, seen) })
	if len(w.goals) == 0 {
		return nil
	}
	return w.failure(ctx, err)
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
	cards, _ := properties[pathNICs].(types.ArrayOfGuestNicInfo)
	w.state.guest.Net = cards.GuestNicInfo
	for w.last = w.goals[0].judge(w.state); w.last.met; w.last = w.goals[0].judge(w.state) {
		if w.goals = w.goals[1:]; len(w.goals) == 0 {
			return true
		}
		w.timer.Reset(max(w.goals[0].limit, firstLook))
	}
	if question := vsphere.Question(properties); question != nil && !w.last.hopeless {
		w.last = verdict{hopeless: true, cause: causeQuestion, reason: question.Error()}
	}
	runlog.State(ctx, w.last.reason)
	return w.last.hopeless
}

func (w *waiter) failure(ctx context.Context, err error) error {
	cause, pending := w.last.cause, w.goals[0]
	switch {
	case err == nil:
		err = errors.New(w.last.reason)
	case vsphere.IsGone(err):
		cause, err = "vm_gone", errVMGone
	case wait.Expired(ctx) && wait.Abandoned(err):
		err = fmt.Errorf("timed out after %.0f s: %s", pending.limit.Seconds(), w.last.reason)
	default:
		cause, err = "request_failed", fmt.Errorf("the wait ended, and at the last look %s: %w", w.last.reason, err)
	}
	return ansible.Fail(pending.op, ansible.Diagnose(err, cause, map[string]any{
		"power_state": w.state.power, "tools_status": w.state.guest.ToolsRunningStatus, "ip_address": orNil(w.state.guest.IpAddress),
	}))
}
