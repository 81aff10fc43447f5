// Package plan is the engine of every module that describes a state: it reads, plans, refuses, shows the diff, writes,
// judges a write whose outcome is in doubt, and plans again after a lost race.
package plan

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
)

// Plan is what a pure function makes of the options and of what was read. With no Writes, nothing changes.
type Plan struct {
	Writes   []Write
	Warnings []string
	// Missing says what the plan lacks, which an earlier task may make. It refuses the plan, but in check mode only warns.
	Missing error
	// KeepsDiff leaves the diff as it is, for a plan that only finishes what an earlier one has shown.
	KeepsDiff bool
	// ReadsBack reads once more after the writes, for a result that shows what the server has made of them.
	ReadsBack bool
}

// Write is one change to the server. It needs either Do or Procedure.
type Write struct {
	// Op is the write's name in op and ops, and Target is what it changes.
	Op, Target string
	// Differences are what the write removes.
	Differences []Difference
	// Prepare is optional, for a write that rests on earlier ones. It runs first, in check mode too, and its error
	// fails the write before the ledger hears of it.
	Prepare func(context.Context) error
	// Do makes the change, once. It wraps an error in ansible.Refused when the change certainly was not made.
	Do func(context.Context) error
	// Verify is optional, and reads what Do has done after any other error. Without it, a new plan tells.
	Verify func(context.Context) (ansible.Effect, error)
	// Believe is optional, for work that the server may still be doing. It takes the read that judges the write, which
	// is Verify or a new plan, and says what can be believed of it.
	Believe func(context.Context, func(context.Context) (ansible.Effect, error)) (ansible.Effect, error)
	// Recover is optional, and replaces the error of a write that failed. It may reword it, mark it with Conflict or
	// Preempted, or return nil if someone else has done the work.
	Recover func(context.Context, error) error
	// Made is optional, and runs once the write has succeeded, or in check mode is planned.
	Made func(context.Context)
	// Procedure is for a write with steps or waits of its own, which calls the ledger itself, in check mode too.
	Procedure func(context.Context) error
}

// Apply makes the write through the ledger. Converge calls it, and so may a Procedure.
func (w Write) Apply(ctx context.Context, run *ansible.Run) (err error) {
	if w.Prepare != nil {
		if err := w.Prepare(ctx); err != nil {
			return ansible.Fail(w.Op, err)
		}
	}
	if read := w.Verify; read != nil && w.Believe != nil {
		w.Verify = func(ctx context.Context) (ansible.Effect, error) { return w.Believe(ctx, read) }
	}
	if w.Procedure != nil {
		err = w.Procedure(ctx)
	} else {
		err = run.Apply(ctx, ansible.Write{Op: w.Op, Target: w.Target, Do: w.Do, Verify: w.Verify})
	}
	if err != nil && w.Recover != nil {
		err = w.Recover(ctx, err)
	}
	if err == nil && w.Made != nil {
		w.Made(ctx)
	}
	return err
}

// Of is the plan that makes those writes.
func Of(writes ...Write) Plan { return Plan{Writes: writes} }

// Warn adds a warning.
func (p *Plan) Warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
