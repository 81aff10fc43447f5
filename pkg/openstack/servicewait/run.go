package servicewait

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// manyHosts is where memory starts to matter more than the time spent collecting garbage.
const manyHosts = 5000

func run(ctx context.Context, run *ansible.Run, options *Options, result *Result) error {
	w := &waiter{options: options}
	w.record(nil)
	defer func() { *result = w.latest.Result }()
	if len(options.Hosts) == 0 {
		return nil
	}
	if len(options.Hosts) > manyHosts {
		// The result holds a record for each host, and by default the heap grows to twice what is in use.
		debug.SetGCPercent(30)
	}
	client, err := openstack.NewClient(&options.Connection, run)
	if err != nil {
		return err
	}
	w.list = (&lister{client: client, binary: options.Binary}).list
	run.Step(ansible.OpWait)
	err = w.await(ctx)
	if err != nil || w.verdict.Status == wait.Ready {
		return err
	}
	text := fmt.Sprintf("after %g seconds, %s", options.WaitTimeout, w.verdict.Message)
	if options.FailOnMissing {
		return ansible.Diagnose(errors.New(text), w.verdict.Cause, w.latest)
	}
	run.Warn("Hosts are missing: %s.", text)
	return nil
}

// waiter polls, and keeps what the latest answer said.
type waiter struct {
	options *Options
	list    func(context.Context) ([]Service, error)
	latest  assessment
	verdict wait.Verdict
	// sighting is empty until nova has answered, and answerTime is how long its latest answer took.
	sighting   wait.Sighting
	answerTime time.Duration
	// pollError is why a poll since that answer failed, or nil.
	pollError error
}

func (w *waiter) record(services []Service) {
	w.latest = assess(w.options.Hosts, w.options.Require == "up", services)
	w.verdict = w.latest.verdict(w.options.Binary)
}

func (w *waiter) answered() bool { return !w.sighting.At.IsZero() }

// await returns nil when no host is missing, or when the deadline came and nova was answering.
func (w *waiter) await(ctx context.Context) error {
	timeout := wait.Seconds(w.options.WaitTimeout)
	if timeout == 0 {
		_, err := w.poll(ctx)
		return w.conclude(ctx, err)
	}
	outcome := wait.Poll{Timeout: timeout, Interval: wait.Seconds(w.options.PollInterval), Look: w.poll}.Until(ctx)
	if outcome.CutShort && w.slowButAnswering() {
		return nil
	}
	return w.conclude(ctx, outcome.Err)
}

// slowButAnswering reports that nova needs longer than a last look lasts, as when a cell's database hangs,
// and that its next answer is not overdue. Its latest answer then stands.
func (w *waiter) slowButAnswering() bool {
	due := w.sighting.At.Add(wait.Seconds(w.options.PollInterval) + w.answerTime + 2*wait.LastLookTime)
	return w.pollError == nil && w.answerTime >= wait.LastLookTime && time.Now().Before(due)
}

func (w *waiter) poll(ctx context.Context) (wait.Verdict, error) {
	started := time.Now()
	services, err := w.list(ctx)
	if err != nil {
		runlog.State(ctx, "no answer: "+err.Error())
		w.noteFailure(err, ctx.Err() != nil)
		return wait.Verdict{}, err
	}
	w.pollError, w.answerTime = nil, time.Since(started)
	w.record(services)
	w.sighting.Note(w.verdict.Message)
	runlog.State(ctx, fmt.Sprintf("%d registered, %d missing: %s", len(w.latest.Registered), len(w.latest.Missing), phrase.List(w.latest.Missing)))
	return w.verdict, nil
}

// noteFailure keeps why a poll failed. A poll that we cut short says nothing about nova.
// But if it got past the login, an earlier failure to log in has passed.
func (w *waiter) noteFailure(err error, cutShort bool) {
	switch {
	case !cutShort:
		w.pollError = err
	case openstack.LoginFailed(w.pollError) && !openstack.LoginFailed(err):
		w.pollError = nil
	}
}

// conclude turns the error of the wait's final poll into the task's.
func (w *waiter) conclude(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return w.cancelled(context.Cause(ctx))
	case wait.Transient(err):
		return w.unavailable(err)
	case openstack.LoginFailed(err):
		err = ansible.Fail(ansible.OpConnect, err)
	}
	return ansible.Diagnose(err, openstack.Cause(err), nil)
}

func (w *waiter) unavailable(err error) error {
	lost := fmt.Errorf("nova's services could not be listed within %g seconds: %w", w.options.WaitTimeout, w.sighting.Lost(err))
	if wait.Abandoned(err) && !openstack.LoginFailed(err) {
		lost = fmt.Errorf("%w. One possible cause is a cell's database that hangs, which delays each list by 60 seconds", lost)
	}
	if !w.answered() {
		return ansible.Diagnose(lost, "api_unavailable", nil)
	}
	return ansible.Diagnose(lost, "api_unavailable", struct {
		assessment
		wait.Sighting
	}{w.latest, w.sighting})
}

// cancelled says how far the wait had come. The runtime supplies the diagnosis's cause.
func (w *waiter) cancelled(cause error) error {
	switch {
	case w.answered():
		return ansible.Diagnose(fmt.Errorf("%w while %s", cause, w.sighting.State), "cancelled", w.latest)
	case w.pollError != nil:
		return fmt.Errorf("%w before nova's services could be listed: %w", cause, w.pollError)
	}
	return fmt.Errorf("%w before nova's services could be listed", cause)
}
