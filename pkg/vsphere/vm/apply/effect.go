package apply

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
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

var (
	errNoTrace    = errors.New("the VM does not show whether it happened")
	errNoPlan     = errors.New("the VM can no longer be compared with the options")
	errAskPlanner = errors.New("only a new plan can tell what this request did")
)

func isRemoval(request any) bool {
	switch request.(type) {
	case *types.Destroy_Task, *types.UnregisterVM:
		return true
	}
	return false
}

func leavesNoTrace(request any) bool {
	_, reboots := request.(*types.RebootGuest)
	return reboots
}

// effectOfRequest judges the requests whose effect shows without the options: power, customization, reverting and removal.
// before is the VM that the request was planned for, and now is nil if the VM is gone.
func effectOfRequest(request any, before, now *vsphere.VM) (ansible.Effect, error) {
	_, shutsDown := request.(*types.ShutdownGuest)
	switch {
	case isRemoval(request):
		return effectOfRemoval(before, now), nil
	case shutsDown && now != nil && now.Runtime.PowerState == change.Off:
		return ansible.FullEffect, nil
	case shutsDown, leavesNoTrace(request):
		// A guest that still runs may be on its way down.
		return ansible.NoEffect, errNoTrace
	case now == nil:
		return ansible.NoEffect, gueststate.ErrGone
	}
	power := now.Runtime.PowerState
	switch request := request.(type) {
	case *types.PowerOnVM_Task:
		return fullIf(power == change.On), nil
	case *types.PowerOffVM_Task:
		return fullIf(power == change.Off), nil
	case *types.SuspendVM_Task:
		return fullIf(power == change.Suspended), nil
	case *types.ResetVM_Task:
		return effectOfReset(before.Runtime, now.Runtime)
	case *types.RevertToSnapshot_Task:
		return effectOfRevert(request.This, before, now)
	case *types.CustomizeVM_Task:
		return fullIf(vm.CustomizationPending(now)), nil
	}
	return ansible.NoEffect, errAskPlanner
}

func fullIf(done bool) ansible.Effect {
	if done {
		return ansible.FullEffect
	}
	return ansible.NoEffect
}

// effectOfReset cannot rule a reset out, since a host need not give a reset VM a new boot time.
func effectOfReset(before, now types.VirtualMachineRuntimeInfo) (ansible.Effect, error) {
	switch {
	case now.PowerState != change.On:
		return ansible.PartialEffect, nil
	case now.BootTime != nil && before.BootTime != nil && now.BootTime.After(*before.BootTime):
		return ansible.FullEffect, nil
	}
	return ansible.NoEffect, errNoTrace
}

// effectOfRevert cannot rule a revert out, since going back to the current snapshot may change nothing but the disks' content.
func effectOfRevert(snapshot vsphere.Ref, before, now *vsphere.VM) (ansible.Effect, error) {
	switch {
	case vm.RunsFrom(now, snapshot) && !vm.RunsFrom(before, snapshot):
		return ansible.FullEffect, nil
	case now.Runtime.PowerState != before.Runtime.PowerState:
		return ansible.PartialEffect, nil
	}
	return ansible.NoEffect, errNoTrace
}

func effectOfRemoval(before, now *vsphere.VM) ansible.Effect {
	switch {
	case now == nil:
		return ansible.FullEffect
	case before.Config != nil && (now.Config == nil || len(now.Config.Hardware.Device) < len(before.Config.Hardware.Device)):
		return ansible.PartialEffect
	}
	return ansible.NoEffect
}

// effectByPlanning judges a write by how many of its differences a new plan still has.
func effectByPlanning(differences []plan.Difference, again change.Set) (ansible.Effect, error) {
	if slices.ContainsFunc(differences, change.IsNotShown) {
		if differences = slices.DeleteFunc(slices.Clone(differences), change.IsNotShown); len(differences) == 0 {
			return ansible.NoEffect, errNoTrace
		}
	}
	// A file that is shown in a folder's id only since the write is the one that the write named.
	again.Needs.Folder = nil
	// A plan that stops short leaves out differences that are still there.
	stoppedShort := !again.Needs.None() || slices.ContainsFunc(again.Problems, func(found change.Problem) bool { return !found.NeedsPowerOff })
	remaining := slices.DeleteFunc(change.Removed(again.Writes), change.IsNotShown)
	untouched, met := 0, 0
	for _, found := range differences {
		switch i := slices.IndexFunc(remaining, func(other plan.Difference) bool { return other.Option == found.Option }); {
		case i < 0 && stoppedShort:
			return ansible.NoEffect, errNoPlan
		case i < 0:
			met++
		case reflect.DeepEqual(remaining[i].Before, found.Before):
			untouched++
		}
	}
	switch len(differences) {
	case met:
		return ansible.FullEffect, nil
	case untouched:
		return ansible.NoEffect, nil
	}
	return ansible.PartialEffect, nil
}
