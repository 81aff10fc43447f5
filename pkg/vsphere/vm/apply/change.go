package apply

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// For makes the Runner of a VM that has been found.
func For(run *ansible.Run, s *vsphere.Session, found vm.Found, timeoutSeconds int64) *Runner {
	return &Runner{
		Run: run, Session: s, Inventory: found.Inventory, VM: found.VM, TimeoutSeconds: timeoutSeconds,
		Untouched: found.VM, found: found,
	}
}

// Change is Converge for a Runner from For, with the checks that every module makes before it writes to a VM.
// The target that plan gets always has a Config.
func (r *Runner) Change(ctx context.Context, plan func(change.Target) change.Set) error {
	checked := func(now *vsphere.VM) change.Set { return planIfInTouch(change.TargetOf(r.found.Server, now), plan) }
	if r.found.ReadOnly != nil && wouldWrite(checked(r.VM)) {
		return ansible.Fail(ansible.OpLookup, r.found.ReadOnly)
	}
	return r.Converge(ctx, checked)
}

// TakeBack is Change for a plan that removes only what this run has made, however loosely the VM was found.
func (r *Runner) TakeBack(ctx context.Context, plan func(change.Target) change.Set) error {
	loose := r.found.Loose
	defer func() { r.found.Loose = loose }()
	r.found.Loose = nil
	return r.Change(ctx, plan)
}

// planIfInTouch keeps a plan from trusting what vCenter last saw of a VM that it cannot reach now.
func planIfInTouch(target change.Target, plan func(change.Target) change.Set) (set change.Set) {
	if target.Config == nil && vmread.OutOfTouch(target.VM) != "" {
		set.RefuseOutOfTouch(target)
		return set
	}
	if target.Config == nil {
		set.Refuse("", "%s has no configuration: it is still being created. Run the task again when that is over", target.Path)
		return set
	}
	set = plan(target)
	switch {
	case vmread.OutOfTouch(target.VM) == "":
	case wouldWrite(set):
		set.RefuseOutOfTouch(target)
	default:
		set.Warn("%s", vm.StaleWords(target.VM))
	}
	return set
}

func wouldWrite(set change.Set) bool {
	return len(set.Writes) > 0 || len(set.Problems) > 0
}
