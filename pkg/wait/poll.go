package wait

import (
	"cmp"
	"context"
	"time"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// Poll is the Source of a server that pushes no news, so that a wait has to ask again and again.
type Poll struct {
	// Interval is the pause between two looks, unless the server asks for a longer one.
	Interval time.Duration
	// FirstPause is optional. With it the pauses start that short, and double until they reach Interval.
	FirstPause time.Duration
	// Look asks once. A verdict that is over ends the wait, with or without an error.
	Look func(context.Context) (Verdict, error)
	// Curable says which of Look's errors the wait outlasts. The default is web.Transient.
	Curable func(error) bool
	// Overrun is optional, for a server that is slow even when it is well. It makes the context of the first look
	// and of the last, which may end later than the deadline. When that context ends, so does the wait.
	Overrun func() (context.Context, context.CancelFunc)

	// verdict and err are what the latest look gave, and spent says that it was the last look already.
	verdict Verdict
	err     error
	spent   bool
}

// Verdict is the judge of a wait on this Poll: what the latest look said.
func (p *Poll) Verdict(context.Context) Verdict { return p.verdict }

// Follow makes it a Source.
func (p *Poll) Follow(ctx context.Context, over func() bool) error {
	curable := p.Curable
	if curable == nil {
		curable = web.Transient
	}
	pause := cmp.Or(p.FirstPause, p.Interval)
	for first := true; ; first = false {
		late := clock.Expired(ctx)
		overruns := first && (late || p.Overrun != nil)
		cutShort := p.look(ctx, overruns)
		if over() || p.err != nil && !cutShort && !curable(p.err) {
			return p.err
		}
		// Even with no time to wait, a first look that meets an outage gets a second chance.
		p.spent = overruns && (cutShort || late && p.err == nil)
		if clock.Sleep(ctx, max(pause, web.RetryAfter(p.err))) != nil || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		pause += min(pause, p.Interval-pause)
	}
}

// LookAgain makes it a Source.
func (p *Poll) LookAgain(ctx context.Context, over func() bool) error {
	if !p.spent {
		p.look(ctx, p.Overrun != nil)
		over()
	}
	return p.err
}

func (p *Poll) look(ctx context.Context, overruns bool) (cutShort bool) {
	cancel := func() {}
	switch {
	case overruns && p.Overrun != nil:
		ctx, cancel = p.Overrun()
	case overruns:
		ctx, cancel = LastLook(ctx)
	}
	defer cancel()
	p.verdict, p.err = p.Look(ctx)
	return ctx.Err() != nil
}
