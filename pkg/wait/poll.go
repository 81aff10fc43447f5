package wait

import (
	"cmp"
	"context"
	"time"
)

// NoTimeout is the Timeout of a Poll that ends only by its verdict or with its context.
const NoTimeout = forever

// Poll is the loop of every wait whose server pushes no news, so that it has to ask again and again.
// It logs nothing and keeps no Sighting, since only Look knows what an answer says.
type Poll struct {
	Timeout time.Duration
	// Interval is the pause between two looks, unless the server asks for a longer one.
	Interval time.Duration
	// FirstPause is optional. With it the pauses start that short, and double until they reach Interval.
	FirstPause time.Duration
	// Look asks once. Its context ends at the deadline, and after that it is called once more, under LastLook.
	// A verdict that is over ends the wait, with or without an error.
	Look func(context.Context) (Verdict, error)
	// Curable says which of Look's errors the wait outlasts. The default is Transient.
	Curable func(error) bool
	// Overrun is optional, for a server that is slow even when it is well. It makes the context of the first look
	// and of the last, which may end later than the deadline. When that context ends, so does the wait.
	Overrun func(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc)
}

// Outcome is how a Poll ended.
type Outcome struct {
	// Verdict and Err are what the final look returned. When the run was cancelled, Err is the cause of that.
	Verdict Verdict
	Err     error
	// Cancelled says that the run's context ended the wait, and TimedOut that the deadline did.
	Cancelled, TimedOut bool
	// CutShort says that the wait timed out and that its final look ran out of time too.
	CutShort bool
}

// Until looks until the verdict is over, an error cannot be cured, the deadline has passed or ctx ends.
func (p Poll) Until(ctx context.Context) Outcome {
	deadline := time.Now().Add(p.Timeout)
	curable := p.Curable
	if curable == nil {
		curable = Transient
	}
	pause := cmp.Or(p.FirstPause, p.Interval)
	for first := true; ; first = false {
		pastDeadline := !time.Now().Before(deadline)
		overruns := pastDeadline || first && p.Overrun != nil
		look, cancel := p.lookContext(ctx, deadline, overruns)
		verdict, err := p.Look(look)
		cutShort := look.Err() != nil
		cancel()

		// Even with no time to wait, a first look that meets an outage gets a second chance.
		last := overruns && cutShort || pastDeadline && (!first || err == nil)
		switch {
		case verdict.Over():
			return Outcome{Verdict: verdict, Err: err}
		case ctx.Err() != nil:
			return Outcome{Verdict: verdict, Err: context.Cause(ctx), Cancelled: true}
		case err != nil && !cutShort && !curable(err):
			return Outcome{Verdict: verdict, Err: err}
		case last:
			return Outcome{Verdict: verdict, Err: err, TimedOut: true, CutShort: cutShort}
		}
		if cause := Sleep(ctx, min(max(pause, RetryAfter(err)), time.Until(deadline))); cause != nil {
			return Outcome{Verdict: verdict, Err: cause, Cancelled: true}
		}
		pause += min(pause, p.Interval-pause)
	}
}

func (p Poll) lookContext(ctx context.Context, deadline time.Time, overruns bool) (context.Context, context.CancelFunc) {
	switch {
	case !overruns:
		return WithDeadline(ctx, time.Until(deadline))
	case p.Overrun != nil:
		return p.Overrun(ctx, deadline)
	}
	return LastLook(ctx)
}
