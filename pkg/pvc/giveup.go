package pvc

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/wait"
)

// giveUp ends a wait that has no outcome: it has a fatal finding, a broken watch, or has expired or been cancelled.
// At the deadline it looks once more, since a silent watch does not show that the claim is unchanged.
func (w *waiter) giveUp(ctx context.Context, fatal *finding, decide func(context.Context) verdict) (Outcome, error) {
	look, cancel := lastLook(ctx)
	defer cancel()
	shortfall := w.shortfall
	if fatal == nil && w.broken == nil && wait.Expired(ctx) {
		shortfall += fmt.Sprintf(" within %d s", w.options.WaitTimeout)
		claim, err := w.client.Get(look, w.ref)
		if wait.Transient(err) {
			return "", w.unreachable(shortfall, err)
		}
		w.broken = err
		if err == nil {
			w.see(claim)
		}
		last := decide(ctx)
		if last.outcome != "" {
			return last.outcome, nil
		}
		fatal = last.fatal
	}
	facts := w.gather(look, w.seen)
	switch {
	case fatal != nil:
		fatal = withWorkerMessage(fatal, facts)
	case w.broken != nil:
		fatal = found("watch_refused", "it cannot be watched: %v", w.broken)
	default:
		fatal = w.explain(w.claim, facts)
	}
	return "", ansible.Diagnose(fmt.Errorf("%s: %s", shortfall, fatal.text), fatal.cause, facts.shown())
}

func (w *waiter) unreachable(shortfall string, err error) error {
	facts := evidenceFrom(w.claim, w.seen)
	facts.Sighting = w.sighting
	return ansible.Diagnose(fmt.Errorf("%s: %w", shortfall, w.sighting.Lost(err)), "api_unreachable", facts)
}

func lastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil && !wait.Expired(ctx) {
		// Someone is waiting for this process to end.
		return context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	}
	return wait.LastLook(ctx)
}
