// Package clock has the deadlines and pauses that waits, retries and clean-up share.
package clock

import (
	"context"
	"errors"
	"time"
)

const (
	// CleanupTime is how long one piece of clean-up may go on after its run was cancelled.
	CleanupTime = 5 * time.Second
	// Forever is a limit that is never reached.
	Forever = 100 * 365 * 24 * time.Hour
)

// ErrDeadline is the cause of a context that WithDeadline ended.
var ErrDeadline = errors.New("the wait timed out")

// WithDeadline limits a wait. Expired tells its end from a cancelled run.
func WithDeadline(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, ErrDeadline)
}

// Expired reports whether a deadline from WithDeadline ended ctx.
func Expired(ctx context.Context) bool {
	return errors.Is(context.Cause(ctx), ErrDeadline)
}

// Seconds turns an option given in seconds into a duration. Huge values mean "for ever" and do not overflow.
func Seconds[N int | int32 | int64 | float64](seconds N) time.Duration {
	return time.Duration(min(float64(seconds), Forever.Seconds()) * float64(time.Second))
}

// Cleanup returns a context that outlives ctx by CleanupTime: for logging out, clearing a flag,
// or reading what a write did.
func Cleanup(ctx context.Context) (context.Context, context.CancelFunc) {
	detached, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = Sleep(detached, CleanupTime)
		cancel(context.DeadlineExceeded)
	})
	return detached, func() {
		stop()
		cancel(nil)
	}
}

// Sleep pauses, and returns ctx's cause if that ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
