package plan

import (
	"context"
	"errors"
	"time"

	"settle/pkg/web"
)

const (
	// conflictLimit is how long a run plans again while others keep changing its object.
	conflictLimit = 30 * time.Second
	// mostPreemptions is low, since an object that is said to exist, and that no read shows, is hidden from this user.
	mostPreemptions = 2
)

// ErrAgain asks for a new plan at once. It is for a Procedure that paces and limits its own tries.
var ErrAgain = errors.New("the object has changed since the plan was made")

// ErrUnneeded says that a write was not made, since someone else has done its work. The diff leaves it out, and the
// plan goes on. A Batch does not know it.
var ErrUnneeded = errors.New("someone else has done the write's work")

type (
	conflict   struct{ error }
	preemption struct{ error }
)

func (e conflict) Unwrap() error   { return e.error }
func (e preemption) Unwrap() error { return e.error }

// Conflict marks the error of a write whose object someone else has changed since it was read.
func Conflict(err error) error { return conflict{err} }

// Preempted marks the error of a write whose object someone else has just made or removed.
func Preempted(err error) error { return preemption{err} }

// races are those that one run has lost.
type races struct {
	backoff     web.Backoff
	giveUpAt    time.Time
	preemptions int
}

// allowAnother reports whether err is a lost race after which to plan again, and pauses first if that helps.
func (r *races) allowAnother(ctx context.Context, err error) bool {
	if _, lost := errors.AsType[preemption](err); lost {
		r.preemptions++
		return r.preemptions <= mostPreemptions
	}
	if _, lost := errors.AsType[conflict](err); !lost {
		return errors.Is(err, ErrAgain)
	}
	if r.giveUpAt.IsZero() {
		r.giveUpAt = time.Now().Add(conflictLimit)
	}
	return !time.Now().After(r.giveUpAt) && r.backoff.SleepAfter(ctx, err) == nil
}
