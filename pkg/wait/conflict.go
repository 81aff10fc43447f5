package wait

import (
	"context"
	"time"

	"settle/pkg/web"
)

// RetryConflicts repeats an attempt, which reads, plans and writes, while someone else keeps writing first.
// It stops trying once conflicts have gone on for limit, and returns the last attempt's error.
func RetryConflicts(ctx context.Context, limit time.Duration, isConflict func(error) bool, attempt func() error) error {
	var backoff web.Backoff
	var giveUpAt time.Time
	for {
		err := attempt()
		if err == nil || !isConflict(err) {
			return err
		}
		if giveUpAt.IsZero() {
			giveUpAt = time.Now().Add(limit)
		}
		if time.Now().After(giveUpAt) || backoff.SleepAfter(ctx, err) != nil {
			return err
		}
	}
}
