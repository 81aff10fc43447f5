package ansible

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// Write is one change to the server.
type Write struct {
	// Op is the write's name in op and ops, and Target is what it changes.
	Op     string
	Target string
	// Do makes the change, once. It wraps an error in Refused when the change certainly was not made.
	Do func(ctx context.Context) error
	// Verify reads the server after any other error from Do, to learn what happened. It runs even if the
	// run was cancelled. Without it, or when it fails, the outcome is unknown.
	Verify func(ctx context.Context) (Effect, error)
}

// Effect is what a write that reported an error turns out to have done.
type Effect int

const (
	// NoEffect means that the server is as it was.
	NoEffect Effect = iota
	// PartialEffect means that the server changed, and the write's error stands.
	PartialEffect
	// FullEffect means that only the reply was lost, so the write counts as a success.
	FullEffect
)

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Refused marks an error from Write.Do as a definite "no", such as a 403. A nil err stays nil.
func Refused(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

// RefusedIfCertain marks err as Refused if web.NotApplied holds. err must come from the write's own request,
// since a 403 to a later read proves nothing about the write.
func RefusedIfCertain(err error) error {
	if web.NotApplied(err) {
		return Refused(err)
	}
	return err
}

// IsRefused reports whether err is marked as a definite "no".
func IsRefused(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

const (
	outcomeApplied = "applied"
	outcomeFailed  = "failed"
	outcomeUnknown = "unknown"
	outcomePlanned = "planned"
)

type entry struct {
	Op      string  `json:"op" doc:"The write's name."`
	Target  string  `json:"target" doc:"What it changes."`
	Outcome string  `json:"outcome" doc:"One of applied, failed, unknown, or in check mode planned."`
	Seconds float64 `json:"seconds" doc:"How long it took."`
	Partial bool    `json:"partial,omitempty" returned:"when true" doc:"The write failed after a part of it had been applied."`
}

// ledger records every write. Nothing else decides changed, change_applied and ops.
type ledger struct {
	mu      sync.Mutex
	entries []*entry
}

func (l *ledger) open(write Write, outcome string) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	opened := &entry{Op: write.Op, Target: write.Target, Outcome: outcome}
	l.entries = append(l.entries, opened)
	return opened
}

func (l *ledger) summary() (ops []entry, changed, applied bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ops = make([]entry, len(l.entries))
	for i, recorded := range l.entries {
		ops[i] = *recorded
	}
	changed = slices.ContainsFunc(ops, func(e entry) bool { return e.Outcome != outcomeFailed })
	applied = slices.ContainsFunc(ops, func(e entry) bool { return e.Outcome == outcomeApplied })
	return ops, changed, applied
}

// Changes counts the writes so far that make the task changed, for a result that also says so of each item.
func (r *Run) Changes() (count int) {
	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	for _, recorded := range r.ledger.entries {
		if recorded.Outcome != outcomeFailed {
			count++
		}
	}
	return count
}

// Apply makes a write and records its outcome. In check mode it only records the plan.
// Its error carries the write's name as the failed step. It is safe for concurrent use.
func (r *Run) Apply(ctx context.Context, write Write) error {
	if ctx.Err() != nil {
		return Fail(write.Op, context.Cause(ctx))
	}
	log := runlog.From(ctx).With("op", write.Op, "target", write.Target)
	if r.CheckMode {
		r.ledger.open(write, outcomePlanned)
		log.Info("write", "outcome", outcomePlanned)
		return nil
	}
	// The entry says unknown until the write returns, which is the truth if the process must report before then.
	recorded := r.ledger.open(write, outcomeUnknown)
	previous := r.swapStep(write.Op)
	log.Info("writing")
	started := time.Now()
	outcome, err := perform(ctx, write)
	r.swapStep(previous)
	log.Info("write", "outcome", outcome)

	r.ledger.mu.Lock()
	defer r.ledger.mu.Unlock()
	recorded.Outcome, recorded.Partial = outcome, outcome == outcomeApplied && err != nil
	recorded.Seconds = math.Round(time.Since(started).Seconds()*1000) / 1000
	return Fail(write.Op, err)
}

func perform(ctx context.Context, write Write) (string, error) {
	err := write.Do(ctx)
	if err == nil {
		return outcomeApplied, nil
	}
	if IsRefused(err) {
		return outcomeFailed, err
	}
	if write.Verify != nil {
		cleanup, cancel := clock.Cleanup(ctx)
		defer cancel()
		switch effect, verifyErr := write.Verify(cleanup); {
		case verifyErr != nil:
			runlog.From(ctx).Info("cannot verify the write", "op", write.Op, "error", verifyErr)
		case effect == FullEffect:
			return outcomeApplied, nil
		case effect == PartialEffect:
			return outcomeApplied, err
		case !web.Abandoned(err):
			// A request that we gave up on may still be applied after this read.
			return outcomeFailed, err
		}
	}
	return outcomeUnknown, fmt.Errorf("%w. Whether %s took effect is unknown; run the task again", err, write.Op)
}
