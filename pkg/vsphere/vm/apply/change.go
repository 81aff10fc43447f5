package apply

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/needs"
	"settle/pkg/vsphere/vm/vmread"
)

// Change is Converge for a plan of a VM that exists. It reads what the plan needs, and makes the checks that every
// module makes before it writes to a VM. The target that plan gets always has a Config.
func (r *Runner) Change(ctx context.Context, plan func(change.Target) change.Set) error {
	compare := func(_ change.Write, now *vsphere.VM) change.Set {
		return planIfInTouch(change.TargetOf(r.Server, now), plan)
	}
	return r.Converge(ctx, func(ctx context.Context) (set change.Set, err error) {
		// Whoever has changed the VM may have taken a snapshot of it.
		r.DiskUses = nil
		err = needs.Meet(ctx, r.Session, r.Server, r.Scope, func() change.Needs {
			set = compare(change.Write{}, r.VM)
			return set.Needs
		})
		if err == nil && set.WouldWrite() {
			err = r.ReadOnly
		}
		if err == nil && len(set.Problems) == 0 {
			err = r.CheckWrites(r.Session, set.Writes)
		}
		return set, ansible.Fail(ansible.OpLookup, err)
	}, compare)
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
	case set.WouldWrite():
		set.RefuseOutOfTouch(target)
	default:
		set.Warn("%s", vm.StaleWords(target.VM))
	}
	return set
}
