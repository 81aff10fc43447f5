package apply

import (
	"context"
	"errors"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/gueststate"
	"settle/pkg/vsphere/vm/vmread"
)

// verify reads what a write that reported an error has done.
func (a *attempt) verify(ctx context.Context) (ansible.Effect, error) {
	ctx, cancel := a.runner.withinLastLook(ctx)
	defer cancel()
	return a.Believe(ctx, func(ctx context.Context) (ansible.Effect, error) { return a.weigh(a.readEffect(ctx)) })
}

// weigh knows that a task which failed, or never started, has not done what leaves no trace.
func (a *attempt) weigh(shown ansible.Effect, err error) (ansible.Effect, error) {
	neverStarted := a.State == task.Idle && len(a.Infos) == 0
	if errors.Is(err, errNoTrace) && isTask(a.write.Request) && (a.State == task.Failed || neverStarted) {
		return ansible.NoEffect, nil
	}
	return shown, err
}

func (a *attempt) readEffect(ctx context.Context) (ansible.Effect, error) {
	if parent, name := parentOfNewVM(a.write.Request); name != "" {
		return a.findNewVM(ctx, parent, name)
	}
	if leavesNoTrace(a.write.Request) {
		return ansible.NoEffect, errNoTrace
	}
	vm, err := vmread.One(ctx, a.Session, a.runner.Inventory, a.runner.VM.Self)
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
		return ansible.NoEffect, gueststate.ErrGone
	}
	return effectByPlanning(a.write.Differences, a.runner.compare(a.write, vm))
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
	found, err := inventory.Child(ctx, a.Session, parent, name)
	if err != nil || found == nil || found.Type != vsphere.KindVM {
		return ansible.NoEffect, err
	}
	a.made = found
	madeIt := func(info types.TaskInfo) bool {
		result, _ := info.Result.(vsphere.Ref)
		return result.Value == found.Value
	}
	failed := func(info types.TaskInfo) bool { return info.State == types.TaskInfoStateError }
	if a.State == task.Forgotten || slices.ContainsFunc(a.Infos, failed) && !slices.ContainsFunc(a.Infos, madeIt) {
		return ansible.PartialEffect, nil
	}
	return ansible.FullEffect, nil
}
