// Package apply makes a plan's writes on one VM, and keeps changed true whatever goes wrong.
//
// It starts a write and follows its task (attempt.go), reads what a write that reported an error has done (verify.go),
// and goes on after a write that lost a race with someone else's (race.go).
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/await"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
)

// Runner makes one run's writes and waits. In check mode it only records the writes.
type Runner struct {
	Run       *ansible.Run
	Session   *vsphere.Session
	Inventory *inventory.Inventory
	// VM is the VM as it was last read, or nil until it exists.
	VM *vsphere.VM
	// Untouched is the VM as it was last read before any write of this run took effect. For sets it.
	Untouched *vsphere.VM
	// TimeoutSeconds is the module's task_timeout, which limits each write.
	TimeoutSeconds int64
	// Answer is optional. It is called when a question of the VM holds up a task or a wait, which goes on if it returns nil.
	Answer func(context.Context) error

	// Done are the writes that have been made, and Left those still to make.
	Done, Left []change.Write
	// TaskResult is what the last task that was seen to end returned, such as the snapshot that it took.
	TaskResult any

	// found is set by For.
	found vm.Found

	// plannedFor is the VM as it was when Left was planned.
	plannedFor *vsphere.VM
	// created says that this run made the VM, and stale that the VM may have changed since it was read.
	created, stale bool
	races          races
	// firstTaskTime is when the server queued this run's first task.
	firstTaskTime *time.Time
	// lastLookEnds is when a run that has failed stops reading, so that a frozen server cannot hold it up.
	lastLookEnds time.Time
}

// Planner is what a Runner asks of a module once a write has not gone as planned.
type Planner interface {
	// PlanAgain gives the writes that are still needed, after someone else has changed the VM.
	PlanAgain(ctx context.Context, vm *vsphere.VM) ([]change.Write, error)
	// Compare plans a write's options for the VM as it is now, and reads nothing. The Runner uses it to tell what a write
	// that reported an error has done, and to get the request of a deferred write.
	Compare(write change.Write, vm *vsphere.VM) change.Set
}

// Converge is all that a module needs whose plan depends only on the VM. It refuses a plan that has problems,
// reports its warnings and its diff, and applies it. It calls plan again if a write fails or loses a race.
func (r *Runner) Converge(ctx context.Context, plan func(*vsphere.VM) change.Set) error {
	planner := planFunc{r, plan}
	writes, err := planner.PlanAgain(ctx, r.VM)
	if err != nil {
		return err
	}
	r.Run.SetDiff(change.Diff(writes))
	return r.Apply(ctx, writes, planner)
}

// planFunc makes a Planner of a function.
type planFunc struct {
	runner *Runner
	plan   func(*vsphere.VM) change.Set
}

func (p planFunc) PlanAgain(_ context.Context, vm *vsphere.VM) ([]change.Write, error) {
	set := p.plan(vm)
	if err := set.Err(); err != nil {
		return nil, ansible.Fail(ansible.OpValidate, err)
	}
	if err := p.runner.found.CheckWrites(p.runner.Session, set.Writes); err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings {
		p.runner.Run.Warn("%s", warning)
	}
	return set.Writes, nil
}

func (p planFunc) Compare(_ change.Write, vm *vsphere.VM) change.Set {
	return p.plan(vm)
}

// Apply makes the writes in order, each between its waits. If the VM changes under it, it asks for a new plan.
func (r *Runner) Apply(ctx context.Context, writes []change.Write, planner Planner) error {
	r.Left, r.plannedFor = writes, r.VM
	for len(r.Left) > 0 {
		err := r.applyNext(ctx, planner)
		switch {
		case vsphere.IsGone(err) && r.removesVM():
			// Someone else has just removed it.
			r.Left = nil
		case errors.Is(err, errPlanAgain):
			writes, err = planner.PlanAgain(ctx, r.VM)
			if err != nil {
				return err
			}
			r.Left, r.plannedFor = writes, r.VM
		case err != nil:
			return err
		default:
			r.Left = r.Left[1:]
		}
		// The diff of a new VM stays that of its creation.
		if r.races.lost > 0 && !r.created {
			r.Run.SetDiff(change.Diff(slices.Concat(r.Done, r.Left)))
		}
	}
	return nil
}

func (r *Runner) removesVM() bool {
	return slices.ContainsFunc(r.Left, func(write change.Write) bool { return isRemoval(write.Request) })
}

func (r *Runner) applyNext(ctx context.Context, planner Planner) error {
	next := r.Left[0]
	if next.WaitBefore != nil {
		if err := r.Await(ctx, *next.WaitBefore); err != nil {
			return err
		}
	}
	if err := r.send(ctx, next, planner); err != nil || next.WaitAfter == nil {
		return err
	}
	return r.Await(ctx, *next.WaitAfter)
}

// send makes one write, and repeats it while that is the way to go on after a lost race.
func (r *Runner) send(ctx context.Context, planned change.Write, planner Planner) error {
	for {
		write, err := r.complete(ctx, planned, planner)
		if err != nil || write == nil {
			return err
		}
		// A deferred write has its request only now.
		if err := r.Session.RefuseReplacedText(write.Request); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
		r.stale = !r.Run.CheckMode
		try := &attempt{runner: r, write: *write, planner: planner}
		err = try.perform(ctx)
		if err == nil {
			r.Done = append(r.Done, planned)
			return nil
		}
		switch next := try.recoverFrom(ctx, err); {
		case next == giveUp:
			return err
		case next == stayedBusy:
			return fmt.Errorf("%w. %s", err, r.busyWords())
		case next == skipWrite:
			return nil
		case next == planAgain && !planned.Deferred:
			return errPlanAgain
		}
	}
}

// complete gives a write its target, and a deferred one its request. It returns nil if there is nothing to write.
func (r *Runner) complete(ctx context.Context, planned change.Write, planner Planner) (*change.Write, error) {
	write := planned
	switch {
	case !planned.Deferred:
	case r.Run.CheckMode && len(planned.Differences) == 0:
		return nil, nil
	case !r.Run.CheckMode:
		r.Run.Step(planned.Op)
		if err := r.Read(ctx, r.VM.Self); err != nil {
			return nil, err
		}
		set := planner.Compare(planned, r.VM)
		if err := set.Err(); err != nil {
			return nil, ansible.Fail(ansible.OpValidate, err)
		}
		needed := set.Writes
		if len(needed) == 0 {
			return nil, nil
		}
		write = needed[0]
		write.Deferred = true
	}
	if write.Target == "" {
		write.Target = r.Inventory.Path(r.Inventory.Get(&r.VM.Self))
	}
	return &write, nil
}

// Create makes a write that creates a VM, or clones the source. It returns the new VM if it knows of one, on an error too.
func (r *Runner) Create(ctx context.Context, write change.Write, source *vsphere.VM) (*vsphere.Ref, error) {
	try := &attempt{runner: r, write: write, source: source}
	err := try.perform(ctx)
	r.created = err == nil
	return try.made, err
}

// Await waits for each goal in turn.
func (r *Runner) Await(ctx context.Context, goals ...change.Goal) error {
	if len(goals) == 0 || r.Run.CheckMode {
		return nil
	}
	r.stale = true
	waiter := await.Waiter{Run: r.Run, Session: r.Session, VM: r.VM.Self, EventsSince: r.eventsSince(goals)}
	err := r.answering(ctx, func() error { return waiter.Wait(ctx, goals...) })
	if err != nil && time.Now().After(waiter.Deadline()) {
		r.lastLookEnds = waiter.Deadline().Add(wait.LastLookTime)
	}
	return err
}

// answering repeats a wait for as long as it ends at a question that Answer then settles.
func (r *Runner) answering(ctx context.Context, waitOnce func() error) error {
	for {
		err := waitOnce()
		question, asked := errors.AsType[*task.QuestionError](err)
		if !asked || r.Answer == nil {
			return err
		}
		runlog.State(ctx, question.Error())
		if unanswered := r.Answer(ctx); unanswered != nil {
			// Only its words are kept: that the answer was refused does not mean that the write which waits for it was.
			return fmt.Errorf("%w. %s", err, unanswered.Error())
		}
	}
}

// eventsSince is the earliest time at which the customization that the goals wait for can have begun.
func (r *Runner) eventsSince(goals []change.Goal) *time.Time {
	underway := slices.ContainsFunc(goals, func(goal change.Goal) bool { return goal.Underway })
	switch {
	case r.created:
		return nil
	case r.firstTaskTime != nil && !underway:
		return r.firstTaskTime
	}
	return r.VM.Runtime.BootTime
}

// Read sets VM to that VM as it is now.
func (r *Runner) Read(ctx context.Context, ref vsphere.Ref) error {
	vm, err := vmread.One(ctx, r.Session, r.Inventory, ref)
	if err == nil {
		r.VM = vm
	}
	return err
}

// ReadForResult reads the VM again if a write or a wait may have changed it. After a failure it allows only a last look.
func (r *Runner) ReadForResult(ctx context.Context, failure error) error {
	if !r.stale {
		return nil
	}
	if failure != nil && r.lastLookEnds.IsZero() {
		r.lastLookEnds = time.Now().Add(wait.LastLookTime)
	}
	ctx, cancel := r.withinLastLook(ctx)
	defer cancel()
	if err := r.Read(ctx, r.VM.Self); err != nil {
		return ansible.Failf(ansible.OpLookup, "the task's work is done, but the VM cannot be read for the result: %w", err)
	}
	return nil
}

// withinLastLook keeps a read that follows a wait's deadline within the time of that wait's last look.
func (r *Runner) withinLastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.lastLookEnds.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, r.lastLookEnds)
}
