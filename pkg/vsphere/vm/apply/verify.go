package apply

import (
	"context"
	"errors"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/await"
	"settle/pkg/vsphere/vm/vmread"
)

var errUnsettled = errors.New("the task may still be running")

// verify reads what a write that reported an error has done.
func (a *attempt) verify(ctx context.Context) (ansible.Effect, error) {
	if a.ending == taskRunning {
		return ansible.NoEffect, errUnsettled
	}
	ctx, cancel := a.runner.withinLastLook(ctx)
	defer cancel()
	return a.weigh(a.readEffect(ctx))
}

// weigh corrects what the VM shows by what is known of the write's task.
func (a *attempt) weigh(shown ansible.Effect, err error) (ansible.Effect, error) {
	// A task that failed, or never started, has not done what leaves no trace.
	neverStarted := a.ending == replyLost && len(a.possibleTasks) == 0
	if errors.Is(err, errNoTrace) && isTask(a.write.Request) && (a.ending == taskFailed || neverStarted) {
		return ansible.NoEffect, nil
	}
	switch {
	case err != nil:
		return shown, err
	case a.ending == taskFailed && shown == ansible.FullEffect:
		return ansible.PartialEffect, nil
	case a.ending == taskLost && shown == ansible.NoEffect:
		return shown, errUnsettled
	}
	return shown, nil
}

func (a *attempt) readEffect(ctx context.Context) (ansible.Effect, error) {
	if parent, name := parentOfNewVM(a.write.Request); name != "" {
		return a.findNewVM(ctx, parent, name)
	}
	if leavesNoTrace(a.write.Request) {
		return ansible.NoEffect, errNoTrace
	}
	vm, err := vmread.One(ctx, a.runner.Session, a.runner.Inventory, a.runner.VM.Self)
	if err != nil && !vsphere.IsGone(err) {
		return ansible.NoEffect, err
	}
	return a.effectOn(vm)
}

// effectOn judges the write from the VM, which is nil if it is gone.
func (a *attempt) effectOn(vm *vsphere.VM) (ansible.Effect, error) {
	effect, err := effectOfRequest(a.write.Request, a.runner.plannedFor, vm)
	switch {
	case !errors.Is(err, errAskPlanner):
		return effect, err
	case vm.Config == nil:
		return ansible.NoEffect, await.ErrGone
	}
	return effectByPlanning(a.write.Differences, a.planner.Compare(a.write, vm))
}

// parentOfNewVM says where a create or a clone puts its VM, and under which name. The name is empty for any other request.
func parentOfNewVM(request any) (parent vsphere.Ref, name string) {
	switch request := request.(type) {
	case *types.CreateVM_Task:
		return request.This, request.Config.Name
	case *types.CreateChildVM_Task:
		return request.This, request.Config.Name
	case *types.CloneVM_Task:
		if pool := request.Spec.Location.Pool; pool != nil && pool.Type == vsphere.KindVApp {
			return *pool, request.Name
		}
		return request.Folder, request.Name
	}
	return vsphere.Ref{}, ""
}

// findNewVM looks for the VM that was to be made. It is whole if a task that succeeded made it, or if none failed.
func (a *attempt) findNewVM(ctx context.Context, parent vsphere.Ref, name string) (ansible.Effect, error) {
	found, err := inventory.Child(ctx, a.runner.Session, parent, name)
	if err != nil || found == nil || found.Type != vsphere.KindVM {
		return ansible.NoEffect, err
	}
	a.made = found
	madeIt := func(info types.TaskInfo) bool {
		result, _ := info.Result.(vsphere.Ref)
		return result.Value == found.Value
	}
	failed := func(info types.TaskInfo) bool { return info.State == types.TaskInfoStateError }
	if a.ending == taskLost || slices.ContainsFunc(a.possibleTasks, failed) && !slices.ContainsFunc(a.possibleTasks, madeIt) {
		return ansible.PartialEffect, nil
	}
	return ansible.FullEffect, nil
}
