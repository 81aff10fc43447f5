package ansible_test

import (
	"context"
	"errors"
	"testing"

	"settle/pkg/ansible"
	"settle/tests/lab"
)

func TestOutcomeOfAWrite(t *testing.T) {
	lost := errors.New("the reply was lost")
	finds := func(effect ansible.Effect, err error) func(context.Context) (ansible.Effect, error) {
		return func(context.Context) (ansible.Effect, error) { return effect, err }
	}
	for name, c := range map[string]struct {
		err                      error
		verify                   func(context.Context) (ansible.Effect, error)
		outcome                  string
		changed, applied, failed bool
	}{
		"success":        {nil, nil, "applied", true, true, false},
		"refused":        {ansible.Refused(lost), finds(ansible.FullEffect, nil), "failed", false, false, true},
		"lost, applied":  {lost, finds(ansible.FullEffect, nil), "applied", true, true, false},
		"lost, in part":  {lost, finds(ansible.PartialEffect, nil), "applied", true, true, true},
		"lost, not made": {lost, finds(ansible.NoEffect, nil), "failed", false, false, true},
		"abandoned":      {context.DeadlineExceeded, finds(ansible.NoEffect, nil), "unknown", true, false, true},
		"unreadable":     {lost, finds(ansible.FullEffect, lost), "unknown", true, false, true},
		"no Verify":      {lost, nil, "unknown", true, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			sent := 0
			lab.Execute(t, job(func(ctx context.Context, run *ansible.Run) error {
				return run.Apply(ctx, ansible.Write{Op: "create", Target: "it", Verify: c.verify, Do: func(context.Context) error { sent++; return c.err }})
			}), lab.Args{}).Expect(t, lab.Args{
				"op": "create", "ops.#.outcome": []string{c.outcome}, "ops.0.target": "it",
				"changed": c.changed, "change_applied": c.applied, "failed": c.failed,
			})
			if sent != 1 {
				t.Errorf("the write was sent %d times", sent)
			}
		})
	}
}

func TestAFailureKeepsEarlierWrites(t *testing.T) {
	for name, c := range map[string]struct {
		then func(context.Context, *ansible.Run) error
		want lab.Args
	}{
		"a failed wait": {func(context.Context, *ansible.Run) error {
			return ansible.Diagnose(errors.New("too slow"), "silent", lab.Args{"phase": "Pending"})
		}, lab.Args{"op": "wait", "msg": "too slow.", "diagnosis": lab.Args{"cause": "silent", "phase": "Pending"}}},
		"a wait with no diagnosis": {func(context.Context, *ansible.Run) error { return errors.New("403") }, lab.Args{"diagnosis.cause": "request_failed"}},
		"a named step":             {func(context.Context, *ansible.Run) error { return ansible.Failf("lookup", "gone") }, lab.Args{"op": "lookup", "diagnosis": nil}},
		"a panic":                  {func(context.Context, *ansible.Run) error { panic("oops") }, lab.Args{"op": "wait"}},
		"a panic in a write": {func(ctx context.Context, run *ansible.Run) error {
			return run.Apply(ctx, ansible.Write{Op: "start", Do: func(context.Context) error { panic("oops") }})
		}, lab.Args{"op": "start", "ops.1.outcome": "unknown"}},
		"a panic in a goroutine": {func(ctx context.Context, run *ansible.Run) error {
			run.Go(func() { panic("oops") })
			<-ctx.Done()
			return nil
		}, lab.Args{"diagnosis.cause": "internal_error"}},
	} {
		t.Run(name, func(t *testing.T) {
			lab.Execute(t, job(func(ctx context.Context, run *ansible.Run) error {
				lab.Must(t, run.Apply(ctx, succeeding("create")))
				run.Step(ansible.OpWait)
				return c.then(ctx, run)
			}), lab.Args{}).Expect(t, c.want.With(lab.Args{"failed": true, "changed": true, "change_applied": true, "ops.0.outcome": "applied"}))
		})
	}
}

func TestCheckModeOnlyPlans(t *testing.T) {
	module := job(func(ctx context.Context, run *ansible.Run) error {
		run.SetDiff(lab.Args{"size": 1}, lab.Args{"size": 2})
		return run.Apply(ctx, ansible.Write{Op: "patch", Do: func(context.Context) error { return errors.New("it was sent") }})
	})
	lab.Execute(t, module, lab.CheckMode).Changed(t).Expect(t, lab.Args{"change_applied": false, "op": "patch", "ops.0.outcome": "planned", "diff": nil})
	lab.Execute(t, module, lab.CheckMode.With(lab.DiffMode)).Expect(t, lab.Args{"diff.before.size": 1, "diff.after.size": 2})
}

func TestAJobCannotSetChanged(t *testing.T) {
	type boast struct {
		Changed bool `json:"changed"`
	}
	lab.Execute(t, ansible.Define(ansible.Docs{}, func(_ context.Context, _ *ansible.Run, _ *nothing, result *boast) error {
		result.Changed = true
		return nil
	}), lab.Args{}).Unchanged(t)
}
