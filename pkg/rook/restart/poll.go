package restart

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// poll repeats look until nothing blocks, and rides out what waiting may cure. goal completes "waiting ...".
func (j *job) poll(parent context.Context, limit time.Duration, goal string, look func(context.Context) (*rook.Blocker, error)) error {
	ctx, cancel := wait.WithDeadline(parent, limit)
	defer cancel()
	var last *rook.Blocker
	for pause := rook.PollInterval / 4; ; pause = min(2*pause, rook.PollInterval) {
		// The first look may overrun the deadline, so that a time-out has something to report. Its calls have their own limits.
		limited := ctx
		if last == nil {
			limited = parent
		}
		blocker, err := look(limited)
		if blocker == nil && err == nil {
			return nil
		}
		// A look that the deadline cut short says less than the one before it.
		if err == nil || ctx.Err() == nil || last == nil {
			if err != nil {
				if blocker, err = j.ride(err); err != nil {
					return err
				}
			}
			last = blocker
		}
		runlog.State(ctx, "waiting "+goal+": "+last.Message)
		if wait.Sleep(ctx, pause) == nil {
			continue
		}
		if parent.Err() != nil {
			return j.blocked(last, fmt.Errorf("it was waiting %s: %s", goal, last.Message))
		}
		return j.blocked(last, fmt.Errorf("timed out after %.0f s waiting %s: %s", limit.Seconds(), goal, last.Message))
	}
}

// final marks an error from a look that ends the wait, whatever its kind.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

func (j *job) ride(err error) (*rook.Blocker, error) {
	if _, over := errors.AsType[final](err); over {
		return nil, err
	}
	return j.outages.Ride(err)
}
