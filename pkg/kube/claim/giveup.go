package claim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// giveUp ends a wait that has failed, lost its watch, expired or been cancelled.
// At the deadline it looks once more, since a silent watch does not show that the claim is unchanged.
func (w *waiter) giveUp(ctx context.Context, verdict wait.Verdict, judge judgeFunc) error {
	look, cancel := lastLook(ctx)
	defer cancel()
	prefix := w.failurePrefix
	// The message below says what could not be watched, so the loop's own words are left off.
	refusal := errors.Unwrap(w.loop.Broken)
	if !verdict.Over() && refusal == nil && wait.Expired(ctx) {
		prefix += fmt.Sprintf(" within %d s", w.options.WaitTimeout)
		claim, err := w.client.Get(look, w.ref)
		if wait.Transient(err) {
			return w.unreachable(prefix, err)
		}
		refusal = err
		if err == nil {
			w.see(claim)
		}
		verdict = judge(ctx)
	}
	if verdict.Status == wait.Ready {
		return nil
	}
	facts := w.gather(look, w.seen)
	switch {
	case verdict.Status == wait.Failed:
		verdict = cdi.WithWorkerMessage(verdict, facts)
	case refusal != nil:
		verdict = wait.Never("watch_refused", "it cannot be watched: %v", refusal)
	default:
		verdict = w.explain(w.claim, facts)
	}
	return ansible.Diagnose(fmt.Errorf("%s: %s", prefix, verdict.Message), verdict.Cause, facts.Shown())
}

func (w *waiter) unreachable(prefix string, err error) error {
	facts := storage.EvidenceFrom(w.claim, w.seen.cdi.WorkerMessage)
	facts.Sighting = w.loop.Sighting
	return ansible.Diagnose(fmt.Errorf("%s: %w", prefix, facts.Lost(err)), "api_unreachable", facts)
}

func lastLook(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil && !wait.Expired(ctx) {
		// Someone is waiting for this process to end.
		return context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	}
	return wait.LastLook(ctx)
}
