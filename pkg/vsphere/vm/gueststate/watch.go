// Package gueststate judges whether a VM or its guest has reached a state, follows it until it has, and says why it
// did not. A module follows a VM through apply.Runner.Await.
package gueststate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/optional"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
)

// The causes that can show before a wait on a guest begins.
const (
	CauseNotRunning          = "not_running"
	CauseCustomizationFailed = "customization_failed"
)

const (
	causeRequest  = "request_failed"
	causeGone     = "vm_gone"
	pathPower     = "runtime.powerState"
	pathAddress   = "guest.ipAddress"
	pathNICs      = "guest.net"
	pathConfig    = "config"
	pathTools     = "guest.toolsRunningStatus"
	pathInstalled = "guest.toolsVersionStatus2"
	// pathGuestID is where a result's hw_guest_id comes from.
	pathGuestID = "summary.guest.guestId"
	// firstLook is the least time that a wait gets, so that even a limit of zero sees the VM once.
	firstLook = time.Second
)

// ErrGone says that someone has removed the VM.
var ErrGone = errors.New("the VM no longer exists")

// Watch follows a VM through goals, one after another, on a single watch of the server. Each goal has its own time limit.
type Watch struct {
	Session *vsphere.Session
	VM      vsphere.Ref
	// EventsSince keeps an earlier customization from ending the wait. It is a time on the server's clock, or nil for all events.
	EventsSince *time.Time
	// Deadline is set by Reach, to that of the last goal that it waited for.
	Deadline time.Time

	// goals are those not met yet.
	goals  []change.Goal
	events vsphere.Target
	source vsphere.Watcher

	// timer ends the watch at Deadline. metAtLastLook says that a goal was met only after that, so the next one needs a new watch.
	timer         *time.Timer
	metAtLastLook bool

	state   state
	verdict wait.Verdict
	// question is what the VM asked, if that ended the wait.
	question error
	sighting wait.Sighting
}

// evidence is the diagnosis of a wait that failed.
type evidence struct {
	Power   types.VirtualMachinePowerState `json:"power_state"`
	Tools   string                         `json:"tools_status"`
	Address *string                        `json:"ip_address"`
	wait.Sighting
}

// Hopeless is the failure of a wait that is not begun, since the VM shows that it cannot end well.
func Hopeless(op, cause string, machine *vsphere.VM, err error) error {
	guest := optional.ValueOr(machine.Guest, types.GuestInfo{})
	found := evidence{Power: machine.Runtime.PowerState, Tools: guest.ToolsRunningStatus, Address: optional.Given(guest.IpAddress)}
	return ansible.Fail(op, ansible.Diagnose(err, cause, found))
}

// Reach returns nil once every goal has been met. Otherwise its error has the goal's op, a cause and a diagnosis.
func (w *Watch) Reach(ctx context.Context, goals ...change.Goal) (err error) {
	w.goals, w.question, w.verdict = goals, nil, wait.NotYet(causeRequest, "vSphere did not report on the VM")
	for err == nil && len(w.goals) > 0 {
		err = w.watch(ctx)
	}
	return err
}

func (w *Watch) watch(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	w.metAtLastLook = false
	w.timer = time.AfterFunc(w.startGoal(), func() { cancel(clock.ErrDeadline) })
	defer w.timer.Stop()
	w.Session.Run.Step(w.goals[0].Op)
	w.source = vsphere.Watcher{Session: w.Session, Targets: w.targets}
	return wait.Until(ctx, clock.Forever, &w.source, w.check, w.explain)
}

func (w *Watch) targets(ctx context.Context) (targets []vsphere.Target, err error) {
	vm := vsphere.Target{Ref: w.VM, Paths: []string{pathPower, pathAddress, pathNICs, pathTools, pathInstalled, task.QuestionPath}}
	if w.goals[0].Until == change.Created {
		vm.Paths = append(vm.Paths, pathConfig)
	}
	if slices.ContainsFunc(w.goals, func(goal change.Goal) bool { return goal.Until == change.ToolsRunning }) {
		vm.Paths = append(vm.Paths, pathGuestID)
	}
	if !slices.ContainsFunc(w.goals, func(goal change.Goal) bool { return goal.Until == change.Customized }) {
		return []vsphere.Target{vm}, nil
	}
	w.events, err = customizationEvents(ctx, w.Session, w.VM, w.EventsSince)
	return []vsphere.Target{vm, w.events}, err
}

// startGoal sets the deadline of the next goal, and returns how long that is.
func (w *Watch) startGoal() time.Duration {
	limit := max(w.goals[0].Limit, firstLook)
	w.Deadline = time.Now().Add(limit)
	return limit
}

// check drops the goals that are met, and judges the first that is left.
func (w *Watch) check(ctx context.Context) wait.Verdict {
	properties, exists := w.source.Seen[w.VM]
	if !exists {
		w.verdict = wait.Never(causeGone, "%v", ErrGone)
		return w.verdict
	}
	page, _ := w.source.Seen[w.events.Ref][eventsPath].(types.ArrayOfEvent)
	w.state = stateOf(properties, page.Event)
	for {
		w.verdict = judge(w.goals[0].Until, w.state)
		if w.verdict.Status != wait.Ready {
			break
		}
		w.goals = w.goals[1:]
		if len(w.goals) == 0 {
			return wait.Done
		}
		w.timer.Reset(w.startGoal())
		w.metAtLastLook = clock.Expired(ctx)
	}
	if question := task.Question(properties); question != nil && !w.verdict.Over() {
		w.question, w.verdict = question, wait.Never(task.QuestionPending.Name, "%v", question)
	}
	w.sighting.Note(w.verdict.Message)
	runlog.StateInBrief(ctx, w.verdict.Message, brief(w.goals[0].Until, w.verdict))
	return w.verdict
}

func stateOf(properties map[string]any, events []types.BaseEvent) state {
	now := state{events: events}
	now.power, _ = properties[pathPower].(types.VirtualMachinePowerState)
	now.guest.IpAddress, _ = properties[pathAddress].(string)
	now.guest.ToolsRunningStatus, _ = properties[pathTools].(string)
	now.guest.ToolsVersionStatus2, _ = properties[pathInstalled].(string)
	now.guest.GuestId, _ = properties[pathGuestID].(string)
	_, now.configured = properties[pathConfig].(types.VirtualMachineConfigInfo)
	cards, _ := properties[pathNICs].(types.ArrayOfGuestNicInfo)
	now.guest.Net = cards.GuestNicInfo
	return now
}

// explain words a wait that ended with a goal unmet. It returns nil if that goal's own time has only just begun.
func (w *Watch) explain(_ context.Context, end wait.Ending) error {
	cause, err, unmet := w.verdict.Cause, end.Err, w.goals[0]
	found := evidence{Power: w.state.power, Tools: w.state.guest.ToolsRunningStatus, Address: optional.Given(w.state.guest.IpAddress)}
	switch {
	case end.Verdict.Over():
		err = cmp.Or(w.question, errors.New(w.verdict.Message))
	case end.Lost():
		cause, err = end.Blame(task.Unreachable.Name, w.sighting)
		found.Sighting = w.sighting
	case err == nil && w.metAtLastLook:
		return nil
	case vsphere.IsGone(err):
		cause, err = causeGone, ErrGone
	case err == nil, errors.Is(err, clock.ErrDeadline):
		err = fmt.Errorf("timed out after %.0f s: %s", unmet.Limit.Seconds(), w.verdict.Message)
	default:
		cause, err = causeRequest, fmt.Errorf("the wait ended, and at the last look %s: %w", w.verdict.Message, err)
	}
	return ansible.Fail(unmet.Op, ansible.Diagnose(err, cause, found))
}

const eventsPath = "latestPage"

// customizationEvents is a target to watch: a VM's guest customization events from a time on the server's clock.
// It lasts until the session is closed, or expires.
func customizationEvents(ctx context.Context, s *vsphere.Session, vm vsphere.Ref, since *time.Time) (vsphere.Target, error) {
	filter := types.EventFilterSpec{
		Entity: &types.EventFilterSpecByEntity{Entity: vm, Recursion: types.EventFilterSpecRecursionOptionSelf},
		// vCenter matches the exact type, so each kind of failure is named.
		EventTypeId: []string{
			"CustomizationStartedEvent", "CustomizationSucceeded", "CustomizationFailed", "CustomizationLinuxIdentityFailed",
			"CustomizationNetworkSetupFailed", "CustomizationSysprepFailed", "CustomizationUnknownFailure",
		},
	}
	if since != nil {
		filter.Time = &types.EventFilterSpecByTime{BeginTime: since}
	}
	create := &types.CreateCollectorForEvents{This: *s.Content.EventManager, Filter: filter}
	collector, err := s.CreateTemporary(ctx, create, func(made vsphere.Ref) any { return &types.DestroyCollector{This: made} })
	return vsphere.Target{Ref: vsphere.Bare(collector), Paths: []string{eventsPath}}, err
}
