package plan_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/tests/lab"
)

type settings = map[string]int

// store is a server with objects of numbered settings. A task wants "a" and "b" to have x and y at 1.
type store struct {
	objects map[string]settings
	reads   int
	// send makes a write's change with apply, or does not.
	send func(s *store, target string, apply func()) error
	// amend may change each plan.
	amend func(*plan.Plan) error
}

func (s *store) read(context.Context) (map[string]settings, error) {
	s.reads++
	return maps.Clone(s.objects), nil
}

func (s *store) plan(seen map[string]settings) (planned plan.Plan, err error) {
	for _, name := range []string{"a", "b"} {
		var rows plan.Differences
		plan.Differs(&rows, name+".x", new(1), seen[name]["x"])
		plan.Differs(&rows, name+".y", new(1), seen[name]["y"])
		if len(rows) == 0 {
			continue
		}
		op := "update"
		if seen[name] == nil {
			op = "create"
		}
		planned.Writes = append(planned.Writes, plan.Write{Op: op, Target: name, Differences: rows, Do: func(context.Context) error {
			return s.send(s, name, func() { s.objects[name] = settings{"x": 1, "y": 1} })
		}})
	}
	if s.amend != nil {
		err = s.amend(&planned)
	}
	return planned, err
}

var errTaken = ansible.Refused(errors.New("it is taken"))

// onB is a server on which a write to "a" succeeds, and one to "b" goes as told.
func onB(outcome func(s *store, apply func()) error) func(*store, string, func()) error {
	return func(s *store, target string, apply func()) error {
		if target == "b" {
			return outcome(s, apply)
		}
		apply()
		return nil
	}
}

func TestConverge(t *testing.T) {
	succeeds := onB(func(_ *store, apply func()) error { apply(); return nil })
	missing := func(p *plan.Plan) error { p.Missing = errors.New("there is no parent"); return nil }
	readsBack := func(p *plan.Plan) error { p.ReadsBack = true; return nil }
	outcomes := func(all ...string) lab.Args { return lab.Args{"ops.#.outcome": all} }
	for name, c := range map[string]struct {
		store store
		check bool
		want  lab.Args
		// reads is checked unless it is 0, and the run ends between least and least plus 2 s.
		reads int
		least time.Duration
	}{
		"it reads once, writes and shows the diff": {store: store{send: succeeds}, reads: 1, want: outcomes("applied", "applied").With(lab.Args{
			"diff.before": settings{"a.x": 0, "b.x": 0, "b.y": 0}, "diff.after": settings{"a.x": 1, "b.x": 1, "b.y": 1},
		})},
		"check mode sends nothing": {check: true, want: outcomes("planned", "planned")},
		"an empty plan only warns": {
			store: store{amend: func(p *plan.Plan) error { p.Writes = nil; p.Warn("It is %s.", "odd"); return nil }},
			want:  lab.Args{"changed": false, "failed": false, "diff": nil, "warnings": []string{"It is odd."}},
		},
		"a plan may read back what it has written": {store: store{send: succeeds, amend: readsBack}, reads: 2, want: outcomes("applied", "applied")},
		"but not in check mode":                    {store: store{amend: readsBack}, check: true, reads: 1, want: outcomes("planned", "planned")},
		"nor without a write": {
			store: store{amend: func(p *plan.Plan) error { p.Writes = nil; return readsBack(p) }}, reads: 1, want: lab.Args{"changed": false},
		},
		"a refusal comes before any write": {
			store: store{amend: func(*plan.Plan) error { return errors.New("no") }}, want: lab.Args{"op": "validate", "changed": false},
		},
		"a missing thing refuses a real run": {store: store{amend: missing}, want: lab.Args{"op": "validate", "msg": "there is no parent.", "changed": false}},
		"and only warns in check mode":       {store: store{amend: missing}, check: true, want: lab.Args{"changed": true, "failed": false, "warnings.#": 1}},
		"a lost reply to a write that was made": {
			store: store{send: onB(func(_ *store, apply func()) error { apply(); return io.EOF })},
			reads: 2, want: outcomes("applied", "applied").With(lab.Args{"failed": false}),
		},
		"a lost reply to a write that was not made": {
			store: store{send: onB(func(*store, func()) error { return io.EOF })}, want: outcomes("applied", "failed").With(lab.Args{"failed": true}),
		},
		"a lost reply, and a read that cannot be believed yet": {
			store: store{send: onB(func(*store, func()) error { return io.EOF }), amend: func(p *plan.Plan) error {
				p.Writes[len(p.Writes)-1].Believe = func(ctx context.Context, read func(context.Context) (ansible.Effect, error)) (ansible.Effect, error) {
					shown, _ := read(ctx)
					return shown, errors.New("it may still be at work")
				}
				return nil
			}},
			reads: 2, want: outcomes("applied", "unknown"),
		},
		"a write that was made in part": {
			store: store{send: onB(func(s *store, _ func()) error { s.objects["b"] = settings{"x": 1}; return io.EOF })},
			want:  lab.Args{"failed": true, "ops.1.outcome": "applied", "ops.1.partial": true},
		},
		"a lost reply, and someone else's change": {
			store: store{send: onB(func(s *store, _ func()) error { delete(s.objects, "b"); return io.EOF })}, want: outcomes("applied", "unknown"),
		},
		"after a lost race the diff has only this run's changes": {
			store: store{send: onB(func(_ *store, apply func()) error { apply(); return plan.Preempted(errTaken) })},
			reads: 2, want: outcomes("applied", "failed").With(lab.Args{"failed": false, "diff.after": settings{"a.x": 1}}),
		},
		"a write that someone else has made leaves the diff, with no new plan": {
			store: store{send: onB(func(*store, func()) error { return ansible.Refused(plan.ErrUnneeded) })},
			reads: 1, want: outcomes("applied", "failed").With(lab.Args{"failed": false, "diff.after": settings{"a.x": 1}}),
		},
		"a later plan keeps the diff": {
			store: store{
				send:  onB(func(_ *store, apply func()) error { apply(); return plan.Preempted(errTaken) }),
				amend: func(p *plan.Plan) error { p.KeepsDiff = len(p.Writes) == 0; return nil },
			},
			reads: 2, want: lab.Args{"failed": false, "diff.after": settings{"a.x": 1, "b.x": 1, "b.y": 1}},
		},
		"an object that no read shows ends the run at once": {
			store: store{send: onB(func(*store, func()) error { return plan.Preempted(errTaken) })}, reads: 3, want: lab.Args{"msg": "it is taken."},
		},
		"conflicts pass": {
			store: store{send: onB(func(s *store, apply func()) error {
				if s.reads < 4 {
					return plan.Conflict(errTaken)
				}
				apply()
				return nil
			})},
			reads: 4, want: lab.Args{"failed": false},
		},
		"conflicts outlast their limit": {
			store: store{send: onB(func(*store, func()) error { return plan.Conflict(errTaken) })},
			least: 30 * time.Second, want: lab.Args{"msg": "it is taken.", "op": "update"},
		},
		"another refusal is final": {store: store{send: onB(func(*store, func()) error { return errTaken })}, reads: 1, want: lab.Args{"failed": true}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, started := &c.store, time.Now()
				s.objects = map[string]settings{"a": {"y": 1}, "b": {}}
				module := ansible.Define(ansible.Docs{}, func(ctx context.Context, run *ansible.Run, _, _ *struct{}) error {
					return plan.Converge(ctx, run, s.read, s.plan)
				})
				lab.Execute(t, module, lab.DiffMode.With(lab.Args{"_ansible_check_mode": c.check})).Expect(t, c.want)
				if took := time.Since(started); c.reads != 0 && s.reads != c.reads || took < c.least || took > c.least+2*time.Second {
					t.Errorf("it read %d times in %s", s.reads, took)
				}
			})
		})
	}
}
