package gate

import (
	"context"
	"errors"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// Look asks one round of questions. It returns nil and nil when nothing blocks.
type Look func(context.Context) (*rook.Blocker, error)

// Final marks an error of a Look that ends the wait, even if it looks like an outage.
func Final(err error) error { return finalError{err} }

type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// Wait is what Rook adds to wait.Poll: a look yields a blocker, and Ceph may be slow although it is well.
type Wait struct {
	Client  *rook.Client
	Outages *rook.Outages
	// Goal completes "waiting ...".
	Goal string
	// Sighting is the last answer.
	Sighting wait.Sighting

	// blocker is what the latest look found, and slowest the longest time that an answered look took.
	blocker *rook.Blocker
	slowest time.Duration
}

// Until repeats look until nothing blocks, and outlasts outages. After the limit it takes one last look, and returns
// what blocks then. When ctx ends it returns ctx's cause, with what blocked before, if anything did.
func (w *Wait) Until(ctx context.Context, limit time.Duration, look Look) (blocker *rook.Blocker, err error) {
	deadline := time.Now().Add(limit)
	source := &wait.Poll{
		FirstPause: rook.PollInterval / 4, Interval: rook.PollInterval,
		Overrun: func() (context.Context, context.CancelFunc) { return w.overrun(ctx, deadline) },
		Look: func(limited context.Context) (wait.Verdict, error) {
			began := time.Now()
			blocker, err := look(limited)
			return w.judge(ctx, blocker, err, time.Since(began))
		},
		// judge has made every other error a failed verdict.
		Curable: func(error) bool { return true },
	}
	err = wait.Until(ctx, limit, source, source.Verdict, func(_ context.Context, end wait.Ending) error {
		switch {
		case end.Verdict.Over():
		case end.TimedOut && end.Err != nil:
			blocker = Lost(w.Sighting, end.Err)
			return nil
		default:
			blocker = w.blocker
		}
		return end.Err
	})
	return blocker, err
}

// judge turns what a look returned into a verdict. A pending one comes with an error only if the look got no answer.
func (w *Wait) judge(ctx context.Context, blocker *rook.Blocker, failure error, took time.Duration) (wait.Verdict, error) {
	_, final := errors.AsType[finalError](failure)
	switch {
	case final, blocker == nil && failure == nil:
		return End(failure)
	case ctx.Err() != nil:
		// A look that the run's end cut short says nothing about the cluster.
		return wait.Verdict{}, nil
	case failure != nil:
		blocker, _ = w.Outages.Classify(failure)
	}
	if blocker == nil {
		return End(failure)
	}
	w.blocker = blocker
	runlog.State(ctx, "waiting "+w.Goal+": "+blocker.Message)
	verdict := wait.NotYet(blocker.Cause, "%s", blocker.Message)
	if blocker.Cause == rook.CauseUnreachable {
		return verdict, failure
	}
	w.Sighting.Note(blocker.Message)
	w.slowest = max(w.slowest, took)
	return verdict, nil
}

// End is the outcome of a wait.Poll's look that ends the wait, whether or not err is transient.
func End(err error) (wait.Verdict, error) {
	if err != nil {
		return wait.Verdict{Status: wait.Failed}, err
	}
	return wait.Done, nil
}

// Lost is the blocker of a wait whose last look got no answer.
func Lost(sighting wait.Sighting, failure error) *rook.Blocker {
	return &rook.Blocker{Cause: rook.CauseUnreachable, Message: sighting.Lost(failure).Error()}
}

// overrun lets the first look and the last go past the deadline while the API server answers, so that a time-out has
// a cause to report. The ceph command takes seconds on a busy host, and ten to find that the manager is silent.
func (w *Wait) overrun(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	allowance := web.RequestTimeout
	if w.slowest > 0 {
		allowance = min(max(wait.LastLookTime, 3*w.slowest), allowance)
	}
	look, cancel := context.WithTimeout(ctx, max(0, time.Until(deadline))+allowance)
	go func() {
		defer cancel()
		answers := clock.Sleep(look, time.Until(deadline)) == nil
		for answers {
			answers = w.apiStillAnswers(look)
		}
	}()
	return look, cancel
}

// apiStillAnswers tells a slow Ceph from a frozen API server. It pauses first, so a look that ends soon costs no request.
func (w *Wait) apiStillAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, wait.LastLookTime)
	defer cancel()
	if clock.Sleep(ctx, rook.PollInterval) != nil {
		return false
	}
	_, err := w.Client.First(ctx, kube.Query{Ref: w.Client.Ref})
	return !web.Transient(err)
}
