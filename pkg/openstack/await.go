package openstack

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// Wait is one wait. With a Timeout of 0 it looks once.
type Wait struct {
	Timeout, Interval time.Duration
	// What names the records that Look lists, such as "nova's services".
	What string
	// WhySlow is optional: a sentence on why the server may not have answered in time.
	WhySlow string
	Look    func(context.Context) (wait.Verdict, error)
	// Unmet words the latest verdict of a wait that did not succeed although the server answered. With nil, the task succeeds.
	Unmet func(wait.Verdict) error
	// Evidence gives the diagnosis. It embeds the sighting, which is empty unless the server was lost.
	Evidence func(wait.Sighting) any
}

// Await runs a wait. Meanwhile no read is retried, since the next look repeats it.
func (c *Client) Await(ctx context.Context, w Wait) error {
	c.Run.Step(ansible.OpWait)
	c.inWait = true
	defer func() { c.inWait = false }()
	p := &poller{Wait: w}
	if w.Timeout > 0 {
		source := &wait.Poll{Interval: w.Interval, Look: p.look}
		return wait.Until(ctx, w.Timeout, source, source.Verdict, p.explain)
	}
	verdict, err := p.look(ctx)
	switch {
	case verdict.Status == wait.Ready:
		return nil
	case err != nil && ctx.Err() != nil:
		return p.cancelled(context.Cause(ctx))
	}
	return p.explain(ctx, wait.Ending{Verdict: verdict, Err: err, TimedOut: true})
}

// poller keeps what the latest answer said.
type poller struct {
	Wait
	verdict wait.Verdict
	// sighting is empty until the server has answered, and answerTime is how long its latest answer took.
	sighting   wait.Sighting
	answerTime time.Duration
	// lookError is why a look since that answer failed, or nil.
	lookError error
}

func (p *poller) look(ctx context.Context) (wait.Verdict, error) {
	started := time.Now()
	verdict, err := p.Look(ctx)
	if err == nil {
		p.verdict, p.lookError, p.answerTime = verdict, nil, time.Since(started)
		p.sighting.Note(verdict.Message)
		return verdict, nil
	}
	runlog.State(ctx, "no answer: "+err.Error())
	// A look that we cut short says nothing about the server. But if it got past the login, a failure to log in has passed.
	if ctx.Err() == nil {
		p.lookError = err
	} else if web.LoginFailed(p.lookError) && !web.LoginFailed(err) {
		p.lookError = nil
	}
	return wait.Verdict{}, err
}

func (p *poller) explain(look context.Context, end wait.Ending) error {
	switch {
	case end.Cancelled:
		return p.cancelled(end.Err)
	case end.Err == nil, end.TimedOut && look.Err() != nil && p.slowButAnswering():
		if err := p.Unmet(p.verdict); err != nil {
			return ansible.Diagnose(err, p.verdict.Cause, p.Evidence(wait.Sighting{}))
		}
		return nil
	case end.Lost():
		return p.lost(end.Err)
	case web.LoginFailed(end.Err):
		end.Err = ansible.Fail(ansible.OpConnect, end.Err)
	}
	return ansible.Diagnose(end.Err, Cause(end.Err), nil)
}

// slowButAnswering reports that the server needs longer than a last look lasts, as when a cell's database hangs,
// and that its next answer is not overdue. Its latest answer then stands.
func (p *poller) slowButAnswering() bool {
	due := p.sighting.At.Add(p.Interval + p.answerTime + 2*wait.LastLookTime)
	return p.lookError == nil && p.answerTime >= wait.LastLookTime && time.Now().Before(due)
}

func (p *poller) lost(err error) error {
	lost := fmt.Errorf("%s could not be listed within %g seconds: %w", p.What, p.Timeout.Seconds(), p.sighting.Lost(err))
	if p.WhySlow != "" && web.Abandoned(err) && !web.LoginFailed(err) {
		lost = fmt.Errorf("%w. %s", lost, p.WhySlow)
	}
	if p.sighting.At.IsZero() {
		return ansible.Diagnose(lost, Cause(err), nil)
	}
	return ansible.Diagnose(lost, Cause(err), p.Evidence(p.sighting))
}

// cancelled says how far the wait had come. The runtime supplies the diagnosis's cause.
func (p *poller) cancelled(cause error) error {
	switch {
	case !p.sighting.At.IsZero():
		return ansible.Diagnose(fmt.Errorf("%w while %s", cause, p.sighting.State), "cancelled", p.Evidence(wait.Sighting{}))
	case p.lookError != nil:
		return fmt.Errorf("%w before %s could be listed: %w", cause, p.What, p.lookError)
	}
	return fmt.Errorf("%w before %s could be listed", cause, p.What)
}
