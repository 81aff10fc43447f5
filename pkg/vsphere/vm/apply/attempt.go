package apply

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// attempt is one sending of a write.
type attempt struct {
	*task.Attempt
	runner *Runner
	write  change.Write
	// source is the VM that a clone copies.
	source *vsphere.VM

	// made is the VM that a create or a clone made.
	made *vsphere.Ref
	// refused says that the write certainly did nothing.
	refused bool
}

func (r *Runner) newTask() *task.Attempt {
	// A task can show on the VM before it has ended, and can still fail then.
	follower := &task.Attempt{Session: r.Session, TimeoutSeconds: r.TimeoutSeconds, Answer: r.Answer, ShowsEarly: true}
	if r.VM != nil {
		follower.VM = &r.VM.Self
	}
	return follower
}

// perform sends the write through the ledger.
func (a *attempt) perform(ctx context.Context) error {
	err := a.Session.Run.Apply(ctx, ansible.Write{Op: a.write.Op, Target: a.write.Target, Do: a.do, Verify: a.verify})
	if err == nil {
		a.runner.lastLookEnds = time.Time{}
	}
	return err
}

func (a *attempt) do(ctx context.Context) (err error) {
	request, limit := a.write.Request, clock.Seconds(a.TimeoutSeconds)
	deadline := time.Now().Add(limit)
	ctx, cancel := clock.WithDeadline(ctx, limit)
	defer cancel()
	switch {
	case isTask(request):
		err = a.runTask(ctx)
	case answersWhenDone(request):
		err = a.callPatiently(ctx)
	default:
		err = a.Session.Call(ctx, request)
		a.refused = web.NotApplied(err)
	}
	if a.runner.firstTaskTime == nil && len(a.Infos) > 0 && !a.Infos[0].QueueTime.IsZero() {
		a.runner.firstTaskTime = &a.Infos[0].QueueTime
	}
	if err == nil {
		return nil
	}
	if clock.Expired(ctx) {
		a.runner.lastLookEnds = deadline.Add(wait.LastLookTime)
	}
	if a.refused {
		err = ansible.Refused(err)
	}
	return fmt.Errorf("%s of %s failed: %w", vsphere.TypeName(request), a.write.Target, err)
}

func isTask(request any) bool {
	return strings.HasSuffix(vsphere.TypeName(request), "_Task")
}

// answersWhenDone reports whether a call does a task's work, which on a busy server is slow, before it answers.
func answersWhenDone(request any) bool {
	switch request.(type) {
	case *types.MarkAsTemplate, *types.MarkAsVirtualMachine, *types.UnregisterVM:
		return true
	}
	return false
}

func (a *attempt) callPatiently(ctx context.Context) error {
	runlog.State(ctx, vsphere.TypeName(a.write.Request)+" has not been answered")
	err := a.Session.CallPatiently(ctx, a.write.Request)
	a.refused = web.NotApplied(err)
	if err == nil || a.refused {
		return err
	}
	return a.settleLostReply(ctx, err)
}

func (a *attempt) runTask(ctx context.Context) error {
	started, err := task.Start(ctx, a.Session, a.write.Request)
	a.refused = web.NotApplied(err)
	if a.refused {
		return err
	}
	if err != nil {
		return a.settleLostReply(ctx, err)
	}
	if err = a.Finish(ctx, started); a.MayBeRunning() {
		return err
	}
	a.runner.TaskResult = a.Infos[0].Result
	if ref, ok := a.Infos[0].Result.(vsphere.Ref); ok && ref.Type == vsphere.KindVM {
		a.made = &ref
	}
	// With these the task did nothing, so whatever differs now is someone else's doing.
	a.refused = isBusy(a.write.Op, err) || vsphere.IsFault(err, "DuplicateName", "AlreadyUpgraded") ||
		a.runner.VM != nil && vsphere.IsFault(err, "InvalidPowerState", "ManagedObjectNotFound")
	return err
}

// settleLostReply waits out every task that the request may have started, so that verify sees the end of it.
func (a *attempt) settleLostReply(ctx context.Context, lost error) error {
	owner, earlier := a.taskOwner()
	// A folder's one new task may be someone else's creation of another VM.
	a.Owner, a.Earlier, a.Alone = &owner, earlier, a.write.Op != change.OpCreate
	err := a.Settle(ctx, lost)
	if a.Overdue && !isTask(a.write.Request) {
		a.State = task.Idle
	}
	return err
}

// taskOwner is the object that vSphere files the write's task under, with the tasks that it had before.
func (a *attempt) taskOwner() (owner vsphere.Ref, earlier []vsphere.Ref) {
	switch request := a.write.Request.(type) {
	case *types.CreateVM_Task:
		return request.This, nil
	case *types.CreateChildVM_Task:
		return request.This, nil
	case *types.CloneVM_Task:
		return request.This, a.source.RecentTask
	}
	return a.runner.VM.Self, a.runner.VM.RecentTask
}
