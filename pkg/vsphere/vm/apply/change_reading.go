package apply

import (
	"context"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/needs"
)

// ChangeReading is Change for a plan that has Needs. reader holds only the options that its reads depend on.
func (r *Runner) ChangeReading(ctx context.Context, reader needs.Reader, plan func(change.Target) change.Set) error {
	reader.Session, reader.Server, reader.Warn = r.Session, r.found.Server, r.Run.Warn
	checked := func(now *vsphere.VM) change.Set { return planIfInTouch(change.TargetOf(r.found.Server, now), plan) }
	planner := readingPlanner{planFunc{r, checked}, reader}
	writes, err := planner.PlanAgain(ctx, r.VM)
	if err != nil {
		return err
	}
	r.Run.SetDiff(change.Diff(writes))
	return r.Apply(ctx, writes, planner)
}

type readingPlanner struct {
	planFunc
	reader needs.Reader
}

func (p readingPlanner) PlanAgain(ctx context.Context, vm *vsphere.VM) ([]change.Write, error) {
	// Whoever has changed the VM may have taken a snapshot of it.
	p.reader.Server.DiskUses = nil
	var set change.Set
	err := p.reader.Complete(ctx, func() change.Needs {
		set = p.plan(vm)
		return set.Needs
	})
	if err == nil && wouldWrite(set) {
		err = p.runner.found.ReadOnly
	}
	if err != nil {
		return nil, ansible.Fail(ansible.OpLookup, err)
	}
	if p.runner.Run.CheckMode && lacksOnlyMissingThings(set) {
		inv := p.reader.Server.Inventory
		return nil, p.runner.Run.Predict(change.OpReconfig, inv.Path(inv.Get(&vm.Self)), set.Err())
	}
	return p.planFunc.PlanAgain(ctx, vm)
}

// lacksOnlyMissingThings reports whether all that refuses a plan is something that an earlier task may make.
func lacksOnlyMissingThings(set change.Set) bool {
	return len(set.Problems) > 0 && !slices.ContainsFunc(set.Problems, func(problem change.Problem) bool { return !problem.Missing })
}
