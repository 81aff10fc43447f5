// Package apply makes a plan's writes on one VM, and keeps changed true whatever goes wrong.
//
// plan.Converge drives it. It adds what is particular to a VM: the checks before a write (change.go), the waits around
// one (waits.go), following its task (attempt.go), reading what it has done after an error (effect.go), and going on
// after a lost race (race.go).
package apply

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
)

// Runner makes one run's writes and waits. In check mode it only records the writes.
type Runner struct {
	Session *vsphere.Session
	// Found has the VM as it was last read, or nil until it exists.
	vm.Found
	// Untouched is the VM as it was last read before any write of this run took effect.
	Untouched *vsphere.VM
	// TimeoutSeconds is the module's task_timeout, which limits each write.
	TimeoutSeconds int64
	// Answer is optional. It is called when a question of the VM holds up a task or a wait, which goes on if it returns nil.
	Answer func(context.Context) error
	// Scope is optional, for a plan of Change that has Needs.
	Scope needs.Scope

	// Done are the writes that have been made, and Left those still to make.
	Done, Left []change.Write
	// TaskResult is what the last task that was seen to end returned, such as the snapshot that it took.
	TaskResult any

	compare Compare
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

// Compare plans a write's options for the VM as it is now, and reads nothing. The Runner uses it to tell what a write
// that reported an error has done, and to get the request of a deferred write.
type Compare func(write change.Write, machine *vsphere.VM) change.Set

// For makes the Runner of a VM.
func For(s *vsphere.Session, found vm.Found, timeoutSeconds int64) *Runner {
	return &Runner{Session: s, Found: found, Untouched: found.VM, TimeoutSeconds: timeoutSeconds}
}

// Converge makes the writes that next plans for r.VM, in order, and calls next again if the VM changes under them.
// It is for a module that makes its own checks; the others call Change.
func (r *Runner) Converge(ctx context.Context, next func(context.Context) (change.Set, error), compare Compare) error {
	r.compare = compare
	return plan.Converge(ctx, r.Session.Run, next, r.planOf)
}

// planOf gives a set to the engine. Each of its writes takes the next of Left.
func (r *Runner) planOf(set change.Set) (plan.Plan, error) {
	run, problems := r.Session.Run, set.Err()
	if problems != nil && (!run.CheckMode || !ansible.IsMissing(problems)) {
		return plan.Plan{}, problems
	}
	// The diff of a new VM stays that of its creation. Any other VM has one even if nothing differs.
	if !r.created {
		run.SetDiff(plan.Diff())
	}
	if problems != nil {
		return plan.Plan{Missing: problems, Writes: []plan.Write{{Op: change.OpReconfig, Target: r.Path()}}}, nil
	}
	r.Left, r.plannedFor = set.Writes, r.VM
	return plan.Plan{Warnings: set.Warnings, KeepsDiff: r.created, Writes: lists.Map(set.Writes, func(write change.Write) plan.Write {
		return plan.Write{Op: write.Op, Differences: write.Differences, Procedure: r.advance}
	})}, nil
}

// advance takes the next write off Left, unless it fails.
func (r *Runner) advance(ctx context.Context) error {
	done := len(r.Done)
	if len(r.Left) > 0 {
		switch err := r.sendBetweenWaits(ctx, r.Left[0]); {
		case vsphere.IsGone(err) && r.removesVM():
			// Someone else has just removed it.
			r.Left = nil
		case err != nil:
			return err
		default:
			r.Left = r.Left[1:]
		}
	}
	if len(r.Done) == done && r.races.lost > 0 {
		return plan.ErrUnneeded
	}
	return nil
}

func (r *Runner) removesVM() bool {
	return slices.ContainsFunc(r.Left, func(write change.Write) bool { return isRemoval(write.Request) })
}

func (r *Runner) sendBetweenWaits(ctx context.Context, next change.Write) error {
	if next.WaitBefore != nil {
		if err := r.Await(ctx, *next.WaitBefore); err != nil {
			return err
		}
	}
	if err := r.send(ctx, next); err != nil || next.WaitAfter == nil {
		return err
	}
	return r.Await(ctx, *next.WaitAfter)
}

// send makes one write, and repeats it while that is the way to go on after a lost race.
func (r *Runner) send(ctx context.Context, planned change.Write) error {
	if planned.Procedure != nil {
		err := planned.Procedure(ctx)
		if err == nil {
			r.Done = append(r.Done, planned)
		}
		return err
	}
	for {
		write, err := r.complete(ctx, planned)
		if err != nil || write == nil {
			return err
		}
		// A deferred write has its request only now.
		if err := r.Session.RefuseReplacedText(write.Request); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
		r.stale = !r.Session.Run.CheckMode
		try := &attempt{Attempt: r.newTask(), runner: r, write: *write}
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
			return plan.ErrAgain
		}
	}
}

// complete gives a write its target, and a deferred one its request. It returns nil if there is nothing to write.
func (r *Runner) complete(ctx context.Context, planned change.Write) (*change.Write, error) {
	write := planned
	switch {
	case !planned.Deferred:
	case r.Session.Run.CheckMode && len(planned.Differences) == 0:
		return nil, nil
	case !r.Session.Run.CheckMode:
		r.Session.Run.Step(planned.Op)
		if err := r.Read(ctx, r.VM.Self); err != nil {
			return nil, ansible.Fail(planned.Op, err)
		}
		set := r.compare(planned, r.VM)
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
		write.Target = r.Path()
	}
	return &write, nil
}

// Create makes a write that creates a VM, or clones the source. It returns the new VM if it knows of one, on an error too.
func (r *Runner) Create(ctx context.Context, write change.Write, source *vsphere.VM) (*vsphere.Ref, error) {
	try := &attempt{Attempt: r.newTask(), runner: r, write: write, source: source}
	err := try.perform(ctx)
	r.created = err == nil
	return try.made, err
}

// Path is the VM's path in the inventory.
func (r *Runner) Path() string {
	return r.Inventory.Path(r.Inventory.Get(&r.VM.Self))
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

// Instance ends a job whose result is the VM. It passes failure on, and gives nil if the VM cannot be read.
func (r *Runner) Instance(ctx context.Context, failure error) (*vm.Instance, error) {
	if err := r.ReadForResult(ctx, failure); err != nil {
		return nil, cmp.Or(failure, err)
	}
	return vm.InstanceOf(r.Inventory, r.VM), failure
}

// withinLastLook keeps a read that follows a wait's deadline within the time of that wait's last look.
func (r *Runner) withinLastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if r.lastLookEnds.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, r.lastLookEnds)
}
