package plan

import (
	"context"
	"errors"
	"slices"

	"settle/pkg/ansible"
)

// Converge reads the server, plans, and makes the plan's writes through the ledger, in order. An error of plan refuses
// the task before any write. It reads and plans again after a lost race, and to judge a write that has no Verify.
func Converge[S any](ctx context.Context, run *ansible.Run, read func(context.Context) (S, error), plan func(S) (Plan, error)) error {
	e := &engine{run: run, plan: func(ctx context.Context) (Plan, error) {
		seen, err := read(ctx)
		if err != nil {
			return Plan{}, err
		}
		planned, err := plan(seen)
		return planned, ansible.Fail(ansible.OpValidate, err)
	}}
	var lost races
	for {
		if err := e.attempt(ctx); err == nil || !lost.allowAnother(ctx, err) {
			return err
		}
	}
}

type engine struct {
	run  *ansible.Run
	plan func(context.Context) (Plan, error)
	// done are the writes of this plan and of earlier ones that have been made.
	done []Write
	// diffShown says that a plan has set the diff, which a later one must then correct.
	diffShown bool
}

func (e *engine) attempt(ctx context.Context) error {
	e.run.Step(ansible.OpLookup)
	planned, err := e.plan(ctx)
	switch {
	case err != nil:
		return err
	case planned.Missing != nil && !e.run.CheckMode:
		return ansible.Fail(ansible.OpValidate, planned.Missing)
	case planned.Missing != nil:
		e.run.WarnUnvalidated(planned.Missing)
	}
	for _, warning := range planned.Warnings {
		e.run.Warn("%s", warning)
	}
	if rows := differencesOf(slices.Concat(e.done, planned.Writes)); len(rows) > 0 || e.diffShown {
		e.run.SetDiff(Diff(rows...))
		e.diffShown = true
	}
	for _, write := range planned.Writes {
		if err := e.apply(ctx, write); err != nil {
			return err
		}
		e.done = append(e.done, write)
	}
	return nil
}

func (e *engine) apply(ctx context.Context, write Write) (err error) {
	if write.Verify == nil {
		write.Verify = func(ctx context.Context) (ansible.Effect, error) { return e.effectByPlanning(ctx, write) }
	}
	if write.Procedure != nil {
		err = write.Procedure(ctx)
	} else {
		err = e.run.Apply(ctx, ansible.Write{Op: write.Op, Target: write.Target, Do: write.Do, Verify: write.Verify})
	}
	if err != nil && write.Recover != nil {
		return write.Recover(ctx, err)
	}
	return err
}

// effectByPlanning judges a write by what a new plan still has to do to its target.
func (e *engine) effectByPlanning(ctx context.Context, write Write) (ansible.Effect, error) {
	left, err := e.plan(ctx)
	if err != nil {
		return ansible.NoEffect, err
	}
	at := slices.IndexFunc(left.Writes, func(other Write) bool { return other.Target == write.Target })
	switch {
	case at < 0:
		return ansible.FullEffect, nil
	case left.Writes[at].Op != write.Op:
		return ansible.NoEffect, errors.New("someone else has changed it meanwhile")
	case len(left.Writes[at].Differences) < len(write.Differences):
		return ansible.PartialEffect, nil
	}
	return ansible.NoEffect, nil
}
