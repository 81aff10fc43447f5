package plan_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/tests/lab"
)

func TestABatchGoesOnAfterAFailure(t *testing.T) {
	var heard, made []string
	write := func(target string, before any, outcome error) plan.Write {
		return plan.Write{
			Op: "update", Target: target, Differences: []plan.Difference{{Option: target, Before: before, After: 1}},
			Do: func(context.Context) error { return outcome }, Made: func(context.Context) { made = append(made, target) },
		}
	}
	unprepared := write("c", 0, nil)
	unprepared.Prepare = func(context.Context) error { return errors.New("it needs b") }
	again := plan.Write{Procedure: func(context.Context) error { return plan.ErrAgain }}
	// The first item takes two plans.
	plans := []plan.Plan{
		plan.Of(write("a", 0, nil), write("b", 0, errTaken), unprepared, again, write("never", 0, nil)),
		plan.Of(write("a", 2, nil)),
		plan.Of(write("d", 0, nil), write("d", nil, nil)),
	}
	reads := 0
	module := ansible.Define(ansible.Docs{}, func(ctx context.Context, run *ansible.Run, _, _ *struct{}) error {
		batch := &plan.Batch{Run: run, Note: func(write plan.Write, err error) { heard = append(heard, fmt.Sprint(write.Target, ": ", err)) }}
		item := func() error {
			return plan.ConvergeItem(ctx, batch,
				func(context.Context) (int, error) { reads++; return reads - 1, nil },
				func(at int) (plan.Plan, error) { return plans[at], nil })
		}
		return errors.Join(item(), item())
	})

	lab.Execute(t, module, lab.DiffMode).Expect(t, lab.Args{
		"failed": false, "ops.#.target": []string{"a", "b", "a", "d", "d"}, "ops.1.outcome": "failed",
		"diff.before": settings{"a": 2, "d": 0}, "diff.after": settings{"a": 1, "d": 1},
	})
	if got, want := strings.Join(heard, ", "), "a: <nil>, b: it is taken, c: it needs b, a: <nil>, d: <nil>, d: <nil>"; got != want {
		t.Errorf("it heard %q, want %q", got, want)
	}
	if got := strings.Join(made, " "); got != "a a d d" {
		t.Errorf("it made %q", got)
	}
}
