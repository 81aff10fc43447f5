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
	return converge(ctx, &engine{run: run}, read, plan)
}

func converge[S any](ctx context.Context, e *engine, read func(context.Context) (S, error), plan func(S) (Plan, error)) error {
	e.plan = func(ctx context.Context) (Plan, error) {
		seen, err := read(ctx)
		if err != nil {
			return Plan{}, err
		}
		planned, err := plan(seen)
		return planned, ansible.Fail(ansible.OpValidate, err)
	}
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
	// batch is nil unless the plan is that of one item among several.
	batch *Batch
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
	if e.batch != nil {
		return e.batch.applyAll(ctx, planned.Writes, e.apply)
	}
	showDiff := func(left []Write) {
		if rows := differencesOf(slices.Concat(e.done, left)); !planned.KeepsDiff && (len(rows) > 0 || e.diffShown) {
			e.run.SetDiff(Diff(rows...))
			e.diffShown = true
		}
	}
	showDiff(planned.Writes)
	for i, write := range planned.Writes {
		switch err := e.apply(ctx, write); {
		case errors.Is(err, ErrUnneeded):
			showDiff(planned.Writes[i+1:])
		case err != nil:
			return err
		default:
			e.done = append(e.done, write)
		}
	}
	if planned.ReadsBack && len(planned.Writes) > 0 && !e.run.CheckMode {
		_, err = e.plan(ctx)
	}
	return err
}

func (e *engine) apply(ctx context.Context, write Write) error {
	if write.Verify == nil {
		write.Verify = func(ctx context.Context) (ansible.Effect, error) { return e.effectByPlanning(ctx, write) }
	}
	return write.Apply(ctx, e.run)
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
