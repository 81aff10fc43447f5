package guest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

const causeQuestion = "question_pending"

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
}

// perform sends a step through the ledger. It returns the VM that the step made, if any, on an error too.
func (j *job) perform(ctx context.Context, planned step) (*vsphere.Ref, error) {
	w := &write{job: j, step: planned}
	err := j.run.Apply(ctx, ansible.Write{Op: w.op, Target: w.target, Do: w.do, Verify: w.verify})
	return w.made, err
}

func (w *write) do(ctx context.Context) (err error) {
	if isTask(w.request) {
		err = w.runTask(ctx)
	} else if err = w.client.Call(ctx, w.request); vsphere.Refused(err) {
		err = ansible.Refused(err)
	}
	if err != nil {
		return fmt.Errorf("%s of %s failed: %w", vsphere.Method(w.request), w.target, err)
	}
	return nil
}

func isTask(request any) bool {
	return strings.HasSuffix(vsphere.Method(request), "_Task")
}

func (w *write) runTask(ctx context.Context) error {
	ctx, cancel := wait.WithDeadline(ctx, wait.Seconds(w.want.TaskTimeout))
	defer cancel()
	task, err := w.client.Start(ctx, w.request)
	if vsphere.Refused(err) {
		return ansible.Refused(err)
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
	if vsphere.IsFault(err, "DuplicateName", "ConcurrentAccess", "TaskInProgress") ||
		w.seen.vm != nil && vsphere.IsFault(err, "InvalidPowerState", "ManagedObjectNotFound") {
		return ansible.Refused(err)
	}
	return err
}

// settle waits out every task that the request may have started, so that verify sees the end of it.
func (w *write) settle(ctx context.Context, lost error) error {
	w.progress = taskRunning
	entity, known := w.subject()
	tasks, err := w.client.NewTasks(ctx, entity, known)
	if err != nil {
		return lost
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
	id, cause := tasks[i].Value, "request_failed"
	_, asked := errors.AsType[*vsphere.QuestionError](err)
	switch {
	case asked:
		cause = causeQuestion
	case errors.Is(err, vsphere.ErrTaskLost):
		cause, w.progress = "task_lost", taskLost
	case wait.Expired(ctx) && wait.Abandoned(err):
		cause, err = "task_timeout", fmt.Errorf("task_timeout (%d s) passed; it is not cancelled", w.want.TaskTimeout)
	case wait.Expired(ctx):
		cause, err = "task_timeout", fmt.Errorf("task_timeout (%d s) passed: %w", w.want.TaskTimeout, err)
	}
	evidence := map[string]any{"task": id, "state": orNil(string(infos[i].State)), "progress": infos[i].Progress}
	return infos, ansible.Diagnose(fmt.Errorf("the task %s was not seen to end: %w", id, err), cause, evidence)
}

func (w *write) verify(ctx context.Context) (ansible.Effect, error) {
	if w.progress == taskRunning {
		return ansible.NoEffect, errUnsettled
	}
	effect, err := w.readEffect(ctx)
	// A task that failed, or never started, has not done what leaves no trace.
	if errors.Is(err, errNoTrace) && isTask(w.request) && (w.progress == taskFailed || w.progress == replyLost && len(w.suspects) == 0) {
		effect, err = ansible.NoEffect, nil
	}
	switch {
	case err != nil:
		return effect, err
	case w.progress == taskFailed && effect == ansible.FullEffect:
		return ansible.PartialEffect, nil
	case w.progress == taskLost && effect == ansible.NoEffect:
		return effect, errUnsettled
	}
	return effect, nil
}

func (w *write) readEffect(ctx context.Context) (ansible.Effect, error) {
	switch request := w.request.(type) {
	case *types.CreateVM_Task:
		return w.findMade(ctx, request.This)
	case *types.CloneVM_Task:
		return w.findMade(ctx, request.Folder)
	}
	if w.effect == nil {
		return ansible.NoEffect, errNoTrace
	}
	vm, err := w.client.ReadVM(ctx, w.seen.inventory, w.seen.vm.Self)
	if err != nil && !vsphere.IsGone(err) {
		return ansible.NoEffect, err
	}
	return w.effect(vm)
}

// findMade looks for the new VM. It is whole if a task that succeeded made it, or if none failed.
func (w *write) findMade(ctx context.Context, folder vsphere.Ref) (_ ansible.Effect, err error) {
	for _, name := range slices.Compact([]string{vsphere.Escape(w.want.Name), w.want.Name}) {
		if w.made, err = w.client.FindChild(ctx, folder, name); err != nil {
			return ansible.NoEffect, err
		}
		if w.made != nil && w.made.Type == vsphere.KindVM {
			break
		}
		w.made = nil
	}
	if w.made == nil {
		return ansible.NoEffect, nil
	}
	madeIt := func(info types.TaskInfo) bool {
		result, _ := info.Result.(vsphere.Ref)
		return result.Value == w.made.Value
	}
	failed := func(info types.TaskInfo) bool { return info.State == types.TaskInfoStateError }
	if w.progress == taskLost || slices.ContainsFunc(w.suspects, failed) && !slices.ContainsFunc(w.suspects, madeIt) {
		return ansible.PartialEffect, nil
	}
	return ansible.FullEffect, nil
}
