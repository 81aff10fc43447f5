package novawait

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

const (
	// lastPollTime lets the poll that is made at the deadline finish.
	lastPollTime = 2 * time.Second
	// manyHosts is where memory starts to matter more than the time spent collecting garbage.
	manyHosts = 5000
)

func run(ctx context.Context, run *ansible.Run, options *Options, result *Result) error {
	w := &waiter{options: options}
	w.see(nil)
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
	if err := w.await(ctx); err != nil || len(w.latest.Missing) == 0 {
		return err
	}
	text := fmt.Sprintf("after %g seconds, %s", options.WaitTimeout, w.latest.describe(options.Binary))
	if options.FailOnMissing {
		return ansible.Diagnose(errors.New(text), w.latest.cause(), w.latest)
	}
	run.Warn("Hosts are missing: %s.", text)
	return nil
}

// waiter polls, and keeps what the latest answer said.
type waiter struct {
	options  *Options
	list     func(context.Context) ([]Service, error)
	latest   assessment
	answered bool
	// trouble is why the latest poll failed, or nil.
	trouble error
}

func (w *waiter) see(services []Service) {
	w.latest = assess(w.options.Hosts, w.options.Require == "up", services)
}

// await returns nil when no host is missing, or when the deadline came and nova was answering.
func (w *waiter) await(ctx context.Context) error {
	limit := wait.Seconds(w.options.WaitTimeout)
	deadline := time.Now().Add(limit)
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = wait.WithDeadline(ctx, limit+lastPollTime)
		defer cancel()
	}
	for {
		err := w.poll(ctx)
		switch {
		case err == nil && len(w.latest.Missing) == 0:
			return nil
		case ctx.Err() != nil && !wait.Expired(ctx):
			return w.cancelled(context.Cause(ctx))
		case err != nil && ctx.Err() == nil && !openstack.Transient(err):
			return refused(err)
		case !time.Now().Before(deadline):
			return w.unavailable()
		}
		// If this ends early, so does the next poll.
		_ = wait.Sleep(ctx, min(wait.Seconds(w.options.PollInterval), time.Until(deadline)))
	}
}

func (w *waiter) poll(ctx context.Context) error {
	services, err := w.list(ctx)
	if err != nil && ctx.Err() != nil && (w.answered || w.trouble != nil) {
		// We cut this poll short, so the one before it is the better witness.
		return err
	}
	if w.trouble = err; err != nil {
		runlog.State(ctx, "no answer: "+err.Error())
		return err
	}
	w.answered = true
	w.see(services)
	runlog.State(ctx, fmt.Sprintf("%d registered, %d missing: %s", len(w.latest.Registered), len(w.latest.Missing), phrase.List(w.latest.Missing)))
	return nil
}

// refused reports what waiting cannot cure.
func refused(err error) error {
	if openstack.LoginFailed(err) {
		err = ansible.Fail(ansible.OpConnect, err)
	}
	return ansible.Diagnose(err, openstack.Cause(err), nil)
}

// unavailable reports a deadline at which the last poll had failed, and is nil if it had not.
func (w *waiter) unavailable() error {
	switch {
	case w.trouble == nil:
		return nil
	case !w.answered:
		return ansible.Diagnose(fmt.Errorf("nova's services could not be listed within %g seconds: %w", w.options.WaitTimeout, w.trouble), "api_unavailable", nil)
	}
	return ansible.Diagnose(fmt.Errorf("nova's services could no longer be listed after %g seconds: %w. At its last answer, %s",
		w.options.WaitTimeout, w.trouble, w.latest.describe(w.options.Binary)), "api_unavailable", w.latest)
}

// cancelled says how far the wait had come. The runtime supplies the diagnosis's cause.
func (w *waiter) cancelled(cause error) error {
	if !w.answered {
		return fmt.Errorf("%w before nova's services could be listed: %w", cause, w.trouble)
	}
	return ansible.Diagnose(fmt.Errorf("%w while %s", cause, w.latest.describe(w.options.Binary)), "cancelled", w.latest)
}
