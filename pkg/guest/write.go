package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

// The causes that both kinds of wait give.
const (
	causeQuestion    = "question_pending"
	causeUnreachable = "api_unreachable"
	causeRequest     = "request_failed"
	causeTaskTimeout = "task_timeout"
)

var errUnsettled = errors.New("the task may still be running")

// progress is how much is known of a write that did not plainly succeed.
type progress int

const (
	// replyLost means that no task is running, but that the write may have been made.
	replyLost progress = iota
	taskFailed
	// taskLost means that the server forgot the task, while a host may go on with it.
	taskLost
	taskRunning
)

// write is one attempt at a step.
type write struct {
	*job
	step
	progress progress
	// suspects are the tasks that may be ours, after a lost reply.
	suspects []types.TaskInfo
	// made is the VM that a create or a clone made.
	made *vsphere.Ref
	// refused says that the write certainly did nothing.
	refused bool
}

// perform sends a step through the ledger.
func (j *job) perform(ctx context.Context, planned step) (*write, error) {
	w := &write{job: j, step: planned}
	err := j.run.Apply(ctx, ansible.Write{Op: w.op, Target: w.target, Do: w.do, Verify: w.verify})
	if err == nil {
		j.lastLookEnds = time.Time{}
	}
	return w, err
}

func (w *write) do(ctx context.Context) (err error) {
	limit := wait.Seconds(w.want.TaskTimeout)
	ends := time.Now().Add(limit)
	ctx, cancel := wait.WithDeadline(ctx, limit)
	defer cancel()
	switch {
	case isTask(w.request):
		err = w.runTask(ctx)
	case answersWhenDone(w.request):
		err = w.callPatiently(ctx)
	default:
		err = w.client.Call(ctx, w.request)
		w.refused = vsphere.Refused(err)
	}
	if err == nil {
		return nil
	}
	if wait.Expired(ctx) {
		w.lastLookEnds = ends.Add(wait.LastLookTime)
	}
	if w.refused {
		err = ansible.Refused(err)
	}
	return fmt.Errorf("%s of %s failed: %w", vsphere.Method(w.request), w.target, err)
}

func isTask(request any) bool {
	return strings.HasSuffix(vsphere.Method(request), "_Task")
}

// answersWhenDone reports whether a call does a task's work, which on a busy server is slow, before it answers.
func answersWhenDone(request any) bool {
	switch request.(type) {
	case *types.MarkAsTemplate, *types.MarkAsVirtualMachine, *types.UnregisterVM:
		return true
	}
	return false
}

func (w *write) callPatiently(ctx context.Context) error {
	runlog.State(ctx, vsphere.Method(w.request)+" has not been answered")
	err := w.client.CallPatiently(ctx, w.request)
	w.refused = vsphere.Refused(err)
	if err == nil || w.refused {
		return err
	}
	return w.settle(ctx, err)
}

func (w *write) runTask(ctx context.Context) error {
	task, err := w.client.Start(ctx, w.request)
	w.refused = vsphere.Refused(err)
	if w.refused {
		return err
	}
	if err != nil {
		return w.settle(ctx, err)
	}
	infos, err := w.follow(ctx, task)
	if err != nil {
		return err
	}
	w.progress = taskFailed
	if ref, ok := infos[0].Result.(vsphere.Ref); ok && ref.Type == vsphere.KindVM {
		w.made = &ref
	}
	err = w.client.TaskError(infos[0])
	// With these the task did nothing, so whatever differs now is someone else's doing.
	w.refused = busy(w.op, err) || vsphere.IsFault(err, "DuplicateName", "AlreadyUpgraded") ||
		w.seen.vm != nil && vsphere.IsFault(err, "InvalidPowerState", "ManagedObjectNotFound")
	return err
}

// settle waits out every task that the request may have started, so that verify sees the end of it.
func (w *write) settle(ctx context.Context, lost error) error {
	w.progress = taskRunning
	entity, known := w.subject()
	tasks, err := w.client.NewTasks(ctx, entity, known)
	if silent, ok := errors.AsType[*vsphere.UnreachableError](err); ok {
		return ansible.Diagnose(fmt.Errorf("%w; then %w", lost, silent), causeUnreachable, silent.Sighting)
	}
	if err != nil {
		return lost
	}
	if wait.Expired(ctx) {
		if !isTask(w.request) {
			w.progress = replyLost
		}
		return ansible.Diagnose(fmt.Errorf("task_timeout (%d s) passed; it is not cancelled: %w", w.want.TaskTimeout, lost), causeTaskTimeout, nil)
	}
	if len(tasks) > 0 {
		if w.suspects, err = w.follow(ctx, tasks...); err != nil {
			return fmt.Errorf("%w; then %w", lost, err)
		}
	}
	w.progress = replyLost
	if len(w.suspects) == 1 && w.op != opCreate {
		if fault := w.client.TaskError(w.suspects[0]); fault != nil {
			w.progress = taskFailed
			return fmt.Errorf("%w; the task that started then failed: %w", lost, fault)
		}
	}
	return lost
}

// subject is the object that vSphere files the step's task under, with the tasks that it had before.
func (w *write) subject() (vsphere.Ref, []vsphere.Ref) {
	switch request := w.request.(type) {
	case *types.CreateVM_Task:
		return request.This, nil
	case *types.CreateChildVM_Task:
		return request.This, nil
	case *types.CloneVM_Task:
		return request.This, w.seen.source.RecentTask
	}
	return w.seen.vm.Self, w.seen.vm.RecentTask
}

func (w *write) follow(ctx context.Context, tasks ...vsphere.Ref) ([]types.TaskInfo, error) {
	w.progress = taskRunning
	var vm *vsphere.Ref
	if w.seen.vm != nil {
		vm = &w.seen.vm.Self
	}
	infos, err := w.client.Follow(ctx, vm, tasks...)
	if w.firstTaskTime == nil && !infos[0].QueueTime.IsZero() {
		w.firstTaskTime = &infos[0].QueueTime
	}
	if err == nil {
		return infos, nil
	}
	i := max(0, slices.IndexFunc(infos, func(info types.TaskInfo) bool { return !vsphere.Ended(info) }))
	evidence := taskEvidence{Task: tasks[i].Value, State: orNil(string(infos[i].State)), Progress: infos[i].Progress}
	cause := causeRequest
	_, asked := errors.AsType[*vsphere.QuestionError](err)
	silent, unreachable := errors.AsType[*vsphere.UnreachableError](err)
	switch {
	case asked:
		cause = causeQuestion
	case unreachable:
		cause, evidence.Sighting = causeUnreachable, silent.Sighting
	case errors.Is(err, vsphere.ErrTaskLost):
		cause, w.progress = "task_lost", taskLost
	case errors.Is(err, wait.ErrDeadline):
		cause, err = causeTaskTimeout, fmt.Errorf("task_timeout (%d s) passed; it is not cancelled", w.want.TaskTimeout)
	}
	return infos, ansible.Diagnose(fmt.Errorf("the task %s was not seen to end: %w", evidence.Task, err), cause, evidence)
}

// taskEvidence is the diagnosis of a task that was not seen to end.
type taskEvidence struct {
	Task     string `json:"task"`
	State    any    `json:"state"`
	Progress int32  `json:"progress"`
	wait.Sighting
}
