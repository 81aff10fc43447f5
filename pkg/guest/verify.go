package guest

import (
	"context"
	"errors"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// verify reads what a write that reported an error has done.
func (w *write) verify(ctx context.Context) (ansible.Effect, error) {
	if w.progress == taskRunning {
		return ansible.NoEffect, errUnsettled
	}
	ctx, cancel := w.withinLastLook(ctx)
	defer cancel()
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
	case *types.CreateChildVM_Task:
		return w.findMade(ctx, request.This)
	case *types.CloneVM_Task:
		if pool := *request.Spec.Location.Pool; pool.Type == vsphere.KindVApp {
			return w.findMade(ctx, pool)
		}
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
func (w *write) findMade(ctx context.Context, parent vsphere.Ref) (ansible.Effect, error) {
	found, err := w.client.FindChild(ctx, parent, vsphere.Escape(w.want.Name))
	if err != nil || found == nil || found.Type != vsphere.KindVM {
		return ansible.NoEffect, err
	}
	w.made = found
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
