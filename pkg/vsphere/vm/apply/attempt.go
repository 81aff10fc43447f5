package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/optional"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/await"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// ending is how much is known of a write that did not plainly succeed.
type ending int

const (
	// replyLost means that no task is running, but that the write may have been made.
	replyLost ending = iota
	taskFailed
	// taskLost means that the server forgot the task, while a host may go on with it.
	taskLost
	taskRunning
)

// attempt is one sending of a write.
type attempt struct {
	runner  *Runner
	planner Planner
	write   change.Write
	// source is the VM that a clone copies.
	source *vsphere.VM

	ending ending
	// possibleTasks are the tasks that may be ours, after a lost reply.
	possibleTasks []types.TaskInfo
	// made is the VM that a create or a clone made.
	made *vsphere.Ref
	// refused says that the write certainly did nothing.
	refused bool
}

// evidence is the diagnosis of a task that was not seen to end.
type evidence struct {
	Task     string `json:"task"`
	State    any    `json:"state"`
	Progress int32  `json:"progress"`
	wait.Sighting
}

// perform sends the write through the ledger.
func (a *attempt) perform(ctx context.Context) error {
	err := a.runner.Run.Apply(ctx, ansible.Write{Op: a.write.Op, Target: a.write.Target, Do: a.do, Verify: a.verify})
	if err == nil {
		a.runner.lastLookEnds = time.Time{}
	}
	return err
}

func (a *attempt) do(ctx context.Context) (err error) {
	request, limit := a.write.Request, clock.Seconds(a.runner.TimeoutSeconds)
	deadline := time.Now().Add(limit)
	ctx, cancel := clock.WithDeadline(ctx, limit)
	defer cancel()
	switch {
	case isTask(request):
		err = a.runTask(ctx)
	case answersWhenDone(request):
		err = a.callPatiently(ctx)
	default:
		err = a.runner.Session.Call(ctx, request)
		a.refused = web.NotApplied(err)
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
	err := a.runner.Session.CallPatiently(ctx, a.write.Request)
	a.refused = web.NotApplied(err)
	if err == nil || a.refused {
		return err
	}
	return a.settleLostReply(ctx, err)
}

func (a *attempt) runTask(ctx context.Context) error {
	started, err := task.Start(ctx, a.runner.Session, a.write.Request)
	a.refused = web.NotApplied(err)
	if a.refused {
		return err
	}
	if err != nil {
		return a.settleLostReply(ctx, err)
	}
	infos, err := a.follow(ctx, started)
	if err != nil {
		return err
	}
	a.ending, a.runner.TaskResult = taskFailed, infos[0].Result
	if ref, ok := infos[0].Result.(vsphere.Ref); ok && ref.Type == vsphere.KindVM {
		a.made = &ref
	}
	err = task.Error(a.runner.Session, infos[0])
	// With these the task did nothing, so whatever differs now is someone else's doing.
	a.refused = isBusy(a.write.Op, err) || vsphere.IsFault(err, "DuplicateName", "AlreadyUpgraded") ||
		a.runner.VM != nil && vsphere.IsFault(err, "InvalidPowerState", "ManagedObjectNotFound")
	return err
}

// settleLostReply waits out every task that the request may have started, so that verify sees the end of it.
func (a *attempt) settleLostReply(ctx context.Context, lost error) error {
	a.ending = taskRunning
	owner, earlier := a.taskOwner()
	tasks, err := task.Unseen(ctx, a.runner.Session, owner, earlier)
	if silent, ok := errors.AsType[*vsphere.UnreachableError](err); ok {
		return ansible.Diagnose(fmt.Errorf("%w; then %w", lost, silent), await.CauseUnreachable, silent.Sighting)
	}
	if err != nil {
		return lost
	}
	if clock.Expired(ctx) {
		if !isTask(a.write.Request) {
			a.ending = replyLost
		}
		return ansible.Diagnose(fmt.Errorf("%w: %w", a.timedOut(), lost), await.CauseTaskTimeout, nil)
	}
	if len(tasks) > 0 {
		a.possibleTasks, err = a.follow(ctx, tasks...)
		if err != nil {
			return fmt.Errorf("%w; then %w", lost, err)
		}
	}
	a.ending = replyLost
	// A folder's one new task may be someone else's creation of another VM.
	if len(a.possibleTasks) == 1 && a.write.Op != change.OpCreate {
		if fault := task.Error(a.runner.Session, a.possibleTasks[0]); fault != nil {
			a.ending = taskFailed
			return fmt.Errorf("%w; the task that started then failed: %w", lost, fault)
		}
	}
	return lost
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

func (a *attempt) timedOut() error {
	return fmt.Errorf("task_timeout (%d s) passed; it is not cancelled", a.runner.TimeoutSeconds)
}

// follow waits for tasks to end. Its error has the cause and the diagnosis of the first that did not.
func (a *attempt) follow(ctx context.Context, tasks ...vsphere.Ref) ([]types.TaskInfo, error) {
	a.ending = taskRunning
	var vm *vsphere.Ref
	if a.runner.VM != nil {
		vm = &a.runner.VM.Self
	}
	var infos []types.TaskInfo
	err := a.runner.answering(ctx, func() (err error) {
		infos, err = task.Follow(ctx, a.runner.Session, vm, tasks...)
		return err
	})
	if a.runner.firstTaskTime == nil && !infos[0].QueueTime.IsZero() {
		a.runner.firstTaskTime = &infos[0].QueueTime
	}
	if err == nil {
		return infos, nil
	}
	i := max(0, slices.IndexFunc(infos, func(info types.TaskInfo) bool { return !task.Ended(info) }))
	found := evidence{Task: tasks[i].Value, State: optional.OrNil(string(infos[i].State)), Progress: infos[i].Progress}
	cause := await.CauseRequest
	_, asked := errors.AsType[*task.QuestionError](err)
	silent, unreachable := errors.AsType[*vsphere.UnreachableError](err)
	switch {
	case asked:
		cause = await.CauseQuestion
	case unreachable:
		cause, found.Sighting = await.CauseUnreachable, silent.Sighting
	case errors.Is(err, task.ErrLost):
		cause, a.ending = "task_lost", taskLost
	case errors.Is(err, clock.ErrDeadline):
		cause, err = await.CauseTaskTimeout, a.timedOut()
	}
	return infos, ansible.Diagnose(fmt.Errorf("the task %s was not seen to end: %w", found.Task, err), cause, found)
}
