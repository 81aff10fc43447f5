// Package polling runs the waits of the OpenStack modules, and words the ways in which they can lose their server.
package polling

import (
	"context"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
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
	// Evidence gives the diagnosis. It embeds the sighting, which is empty unless the server was lost.
	Evidence func(wait.Sighting) any
}

// Until returns the latest verdict. The error is nil if that is over, or if the deadline came and the server was answering.
func (w Wait) Until(ctx context.Context) (wait.Verdict, error) {
	p := &poller{Wait: w}
	if w.Timeout == 0 {
		_, err := p.look(ctx)
		return p.verdict, p.conclude(ctx, err)
	}
	source := &wait.Poll{Interval: w.Interval, Look: p.look}
	err := wait.Until(ctx, w.Timeout, source, source.Verdict, func(look context.Context, end wait.Ending) error {
		if end.TimedOut && look.Err() != nil && p.slowButAnswering() {
			return nil
		}
		return p.conclude(ctx, end.Err)
	})
	return p.verdict, err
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

func (p *poller) answered() bool { return !p.sighting.At.IsZero() }

// slowButAnswering reports that the server needs longer than a last look lasts, as when a cell's database hangs,
// and that its next answer is not overdue. Its latest answer then stands.
func (p *poller) slowButAnswering() bool {
	due := p.sighting.At.Add(p.Interval + p.answerTime + 2*wait.LastLookTime)
	return p.lookError == nil && p.answerTime >= wait.LastLookTime && time.Now().Before(due)
}

func (p *poller) look(ctx context.Context) (wait.Verdict, error) {
	started := time.Now()
	verdict, err := p.Look(ctx)
	if err != nil {
		runlog.State(ctx, "no answer: "+err.Error())
		p.noteFailure(err, ctx.Err() != nil)
		return wait.Verdict{}, err
	}
	p.verdict, p.lookError, p.answerTime = verdict, nil, time.Since(started)
	p.sighting.Note(verdict.Message)
	return verdict, nil
}

// noteFailure keeps why a look failed. A look that we cut short says nothing about the server.
// But if it got past the login, an earlier failure to log in has passed.
func (p *poller) noteFailure(err error, cutShort bool) {
	switch {
	case !cutShort:
		p.lookError = err
	case web.LoginFailed(p.lookError) && !web.LoginFailed(err):
		p.lookError = nil
	}
}

// conclude turns the error of the wait's final look into the task's.
func (p *poller) conclude(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return p.cancelled(context.Cause(ctx))
	case web.Transient(err):
		return p.unavailable(err)
	case web.LoginFailed(err):
		err = ansible.Fail(ansible.OpConnect, err)
	}
	return ansible.Diagnose(err, openstack.Cause(err), nil)
}

func (p *poller) unavailable(err error) error {
	lost := fmt.Errorf("%s could not be listed within %g seconds: %w", p.What, p.Timeout.Seconds(), p.sighting.Lost(err))
	if p.WhySlow != "" && web.Abandoned(err) && !web.LoginFailed(err) {
		lost = fmt.Errorf("%w. %s", lost, p.WhySlow)
	}
	if !p.answered() {
		return ansible.Diagnose(lost, "api_unavailable", nil)
	}
	return ansible.Diagnose(lost, "api_unavailable", p.Evidence(p.sighting))
}

// cancelled says how far the wait had come. The runtime supplies the diagnosis's cause.
func (p *poller) cancelled(cause error) error {
	switch {
	case p.answered():
		return ansible.Diagnose(fmt.Errorf("%w while %s", cause, p.sighting.State), "cancelled", p.Evidence(wait.Sighting{}))
	case p.lookError != nil:
		return fmt.Errorf("%w before %s could be listed: %w", cause, p.What, p.lookError)
	}
	return fmt.Errorf("%w before %s could be listed", cause, p.What)
}
