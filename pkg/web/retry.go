package web

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"settle/pkg/clock"
	"settle/pkg/runlog"
)

const (
	// RequestTimeout limits one ordinary request.
	RequestTimeout = 30 * time.Second

	firstPause   = 50 * time.Millisecond
	longestPause = 2 * time.Second
	// BriefAttempts is how often a server that has never answered is tried, since its address is more likely wrong than away.
	BriefAttempts = 4
	// BriefTime is for how long a request outside a wait is tried. A balancer needs 10 s to drop a dead backend.
	BriefTime = 15 * time.Second
	// longestBriefDelay is the longest Retry-After that a request outside a wait sits out.
	longestBriefDelay = time.Minute
)

// Backoff spaces retries, doubling from 50 ms to 2 s. The zero value is ready to use.
type Backoff struct{ pause time.Duration }

// Sleep pauses before the next try. Jitter keeps forks that failed together from retrying together.
func (b *Backoff) Sleep(ctx context.Context) error {
	return b.SleepAfter(ctx, nil)
}

// SleepAfter is Sleep after a failure, and also sits out the delay that the server asked for with it.
func (b *Backoff) SleepAfter(ctx context.Context, failure error) error {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	return clock.Sleep(ctx, max(b.pause/2, RetryAfter(failure))+rand.N(b.pause/2))
}

// Retry calls try until it succeeds, fails in a way that is not worth retrying, or ctx ends.
// It returns the last failure that ctx did not cause, since that is what explains a time-out.
func Retry(ctx context.Context, worthRetrying func(error) bool, try func() error) error {
	return RetryLong(ctx, worthRetrying, func(func()) error { return try() })
}

// RetryLong is Retry for a try that makes many requests, such as a watch. The try calls progressed whenever
// the server answers, so that a fault which has passed is not blamed for a later time-out.
func RetryLong(ctx context.Context, worthRetrying func(error) bool, try func(progressed func()) error) error {
	var backoff Backoff
	var previous error
	for {
		err := try(func() { backoff, previous = Backoff{}, nil })
		if err != nil && ctx.Err() != nil && previous != nil {
			return previous
		}
		if err == nil || ctx.Err() != nil || !worthRetrying(err) {
			return err
		}
		previous = err
		runlog.State(ctx, "retrying: "+err.Error())
		if backoff.SleepAfter(ctx, err) != nil {
			return err
		}
	}
}

// RetryRead is Retry for a request outside a wait. It gives up after BriefTime, after a try that timed out,
// or after BriefAttempts if the server could never be connected to.
func RetryRead(ctx context.Context, worthRetrying func(error) bool, try func() error) error {
	started, attempts := time.Now(), 0
	err := Retry(ctx, func(err error) bool {
		attempts++
		if neverConnected(err) && attempts >= BriefAttempts {
			return false
		}
		return time.Since(started) < BriefTime && !timedOut(err) && RetryAfter(err) <= longestBriefDelay && worthRetrying(err)
	}, try)
	return mentionLongDelay(err)
}

// ResendWrite is RetryRead for a write that turnedAway says was certainly not acted on. It returns the last attempt's own
// error even when ctx caused it, since an earlier refusal says nothing of whether this attempt took effect.
func ResendWrite(ctx context.Context, turnedAway func(error) bool, send func() error) (err error) {
	_ = RetryRead(ctx, turnedAway, func() error {
		err = send()
		return err
	})
	return mentionLongDelay(err)
}

func mentionLongDelay(err error) error {
	if delay := RetryAfter(err); delay > longestBriefDelay {
		return fmt.Errorf("%w; it asks not to be called again for %s", err, delay.Round(time.Second))
	}
	return err
}
