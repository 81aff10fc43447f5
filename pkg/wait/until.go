// Package wait runs every wait, so that each ends for a reason: it is ready, it cannot become ready, or its deadline
// has passed, and a last look says whether the object or the server is to blame.
package wait

import (
	"context"
	"errors"
	"time"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// Source is where a wait gets its news: a Poll, or a server that pushes. It calls over after each piece of news.
type Source interface {
	// Follow goes on until over returns true, ctx ends, or it meets an error that waiting cannot cure.
	Follow(ctx context.Context, over func() bool) error
	// LookAgain reads once more after the deadline, since a frozen server is as silent as an object that does not change.
	LookAgain(ctx context.Context, over func() bool) error
}

// Ending is how a wait ended that did not end well.
type Ending struct {
	// Verdict is the latest one. If it is over, it is the reason.
	Verdict Verdict
	// Err is the source's error, which after the deadline is that of the last look. If the run was cancelled, it is the cause of that.
	Err error
	// TimedOut says that the deadline has passed, and Cancelled that the run was stopped.
	TimedOut, Cancelled bool
}

// Answer is an error that only the server itself can give, such as a SOAP fault. Even one that may pass shows that it is not lost.
type Answer interface {
	error
	IsAnswer()
}

// Lost reports that the server did not answer the last look.
func (e Ending) Lost() bool {
	_, answered := errors.AsType[Answer](e.Err)
	return e.TimedOut && !e.Verdict.Over() && web.Transient(e.Err) && !answered
}

// Blame gives the cause and the error of an ending. Each system has its own documented word for a lost server.
func (e Ending) Blame(lostCause string, last Sighting) (cause string, err error) {
	switch {
	case e.Lost():
		return lostCause, last.Lost(e.Err)
	case e.Err != nil:
		return "request_failed", e.Err
	}
	return e.Verdict.Cause, errors.New(e.Verdict.Message)
}

// Until asks judge after each piece of the source's news, and returns nil once the verdict is Ready. Otherwise it returns
// what explain makes of the ending. explain may read evidence, within what is left of the last look's time.
// A ctx that ends with clock.ErrDeadline is a deadline too.
func Until(
	ctx context.Context, limit time.Duration, source Source,
	judge func(context.Context) Verdict, explain func(look context.Context, end Ending) error,
) error {
	limited, cancel := clock.WithDeadline(ctx, limit)
	defer cancel()
	var end Ending
	over := func() bool {
		end.Verdict = judge(limited)
		return end.Verdict.Over()
	}
	end.Err = source.Follow(limited, over)
	look, stop := LastLook(ctx)
	defer stop()
	broken := end.Err != nil && !web.Transient(end.Err)
	if !end.Verdict.Over() && !broken && !isCancelled(ctx) && clock.Expired(limited) {
		end.TimedOut, end.Err = true, source.LookAgain(look, over)
	}
	switch {
	case end.Verdict.Status == Ready:
		return nil
	case !end.Verdict.Over() && isCancelled(ctx):
		end.TimedOut, end.Cancelled, end.Err = false, true, context.Cause(ctx)
	}
	return explain(look, end)
}

func isCancelled(ctx context.Context) bool { return ctx.Err() != nil && !clock.Expired(ctx) }
