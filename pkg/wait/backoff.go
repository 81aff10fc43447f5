package wait

import (
	"context"
	"math/rand/v2"
	"time"

	"settle/pkg/runlog"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
	// BriefAttempts is how often a request outside a wait is tried: enough for a hiccup, not for an outage.
	BriefAttempts = 4
)

// Backoff spaces retries, doubling from 50 ms to 2 s. The zero value is ready to use.
type Backoff struct{ pause time.Duration }

// Sleep pauses before the next try. Jitter keeps forks that failed together from retrying together.
func (b *Backoff) Sleep(ctx context.Context) error {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	return Sleep(ctx, b.pause/2+rand.N(b.pause/2))
}

// Retry calls try until it succeeds, fails in a way that is not worth retrying, or ctx ends.
// It returns the last failure that ctx did not cause, since that is what explains a time-out.
func Retry(ctx context.Context, worthRetrying func(error) bool, try func() error) error {
	var backoff Backoff
	var previous error
	for {
		err := try()
		if err != nil && ctx.Err() != nil && previous != nil {
			return previous
		}
		if err == nil || ctx.Err() != nil || !worthRetrying(err) {
			return err
		}
		previous = err
		runlog.State(ctx, "retrying: "+err.Error())
		if backoff.Sleep(ctx) != nil {
			return err
		}
	}
}

// Briefly is Retry for a request outside a wait: it gives up after BriefAttempts, or after one that timed out.
func Briefly(ctx context.Context, worthRetrying func(error) bool, try func() error) error {
	attempts := 0
	return Retry(ctx, func(err error) bool {
		attempts++
		return attempts < BriefAttempts && !Abandoned(err) && worthRetrying(err)
	}, try)
}

// Resend is Briefly for a write that turnedAway says was certainly not acted on. It returns the last attempt's own
// error even when ctx caused it, since an earlier refusal says nothing of whether this attempt took effect.
func Resend(ctx context.Context, turnedAway func(error) bool, send func() error) (err error) {
	_ = Briefly(ctx, turnedAway, func() error {
		err = send()
		return err
	})
	return err
}
