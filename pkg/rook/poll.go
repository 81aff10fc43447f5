package rook

import (
	"context"
	"errors"
	"time"

	"settle/pkg/kube"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// Look asks one round of questions. It returns nil and nil when nothing blocks.
type Look func(context.Context) (*Blocker, error)

// FinalError marks an error of a Look that ends the wait, even if it looks like an outage.
type FinalError struct{ Err error }

func (e FinalError) Error() string { return e.Err.Error() }
func (e FinalError) Unwrap() error { return e.Err }

// Poll is one wait that asks again and again, since Ceph has no push channel.
type Poll struct {
	Site    *Site
	Outages *Outages
	// Goal completes "waiting ...".
	Goal string
	// Sighting is the last answer.
	Sighting wait.Sighting

	// slowest is the time that the slowest answered look took.
	slowest time.Duration
}

// Until repeats look until nothing blocks, and rides out outages. After the limit it takes one last look, and returns
// what blocks then. When ctx ends it returns ctx's cause, with what blocked before, if anything did.
func (p *Poll) Until(ctx context.Context, limit time.Duration, look Look) (*Blocker, error) {
	deadline := time.Now().Add(limit)
	var latest *Blocker
	for pause := PollInterval / 4; ; pause = min(2*pause, PollInterval) {
		began, first := time.Now(), latest == nil
		late := !began.Before(deadline)
		round, cancel := p.roundContext(ctx, deadline, first || late)
		blocker, failure := look(round)
		gaveUp := round.Err() != nil && (first || late)
		cancel()
		if blocker == nil && failure == nil {
			return nil, nil
		}
		if _, final := errors.AsType[FinalError](failure); final {
			return nil, failure
		}
		if ctx.Err() != nil {
			return latest, context.Cause(ctx)
		}
		blocker, err := p.judge(blocker, failure, time.Since(began))
		if err != nil {
			return nil, err
		}
		// Even with no time to wait, a first look that meets an outage is not the last.
		if gaveUp || late && (!first || blocker.Cause != CauseUnreachable) {
			return p.timedOut(blocker, failure), nil
		}
		latest = blocker
		runlog.State(ctx, "waiting "+p.Goal+": "+blocker.Message)
		if err := wait.Sleep(ctx, min(max(pause, wait.RetryAfter(failure)), time.Until(deadline))); err != nil {
			return latest, err
		}
	}
}

// judge turns an outage into a blocker, and notes an answer.
func (p *Poll) judge(blocker *Blocker, failure error, took time.Duration) (*Blocker, error) {
	if failure != nil {
		var err error
		if blocker, err = p.Outages.Ride(failure); err != nil {
			return nil, err
		}
	}
	if blocker.Cause != CauseUnreachable {
		p.Sighting.Note(blocker.Message)
		p.slowest = max(p.slowest, took)
	}
	return blocker, nil
}

func (p *Poll) timedOut(blocker *Blocker, failure error) *Blocker {
	if blocker.Cause == CauseUnreachable {
		return Lost(p.Sighting, failure)
	}
	return blocker
}

// Lost is the blocker of a wait whose last look got no answer.
func Lost(sighting wait.Sighting, failure error) *Blocker {
	return &Blocker{Cause: CauseUnreachable, Message: sighting.Lost(failure).Error()}
}

// roundContext ends a look at the deadline. The first look and the last may overrun it, so that a time-out has
// a cause to report: the ceph command takes seconds on a busy host, and ten to find that the manager is silent.
func (p *Poll) roundContext(ctx context.Context, deadline time.Time, mayOverrun bool) (context.Context, context.CancelFunc) {
	if !mayOverrun {
		return context.WithDeadline(ctx, deadline)
	}
	allowance := wait.RequestTimeout
	if p.slowest > 0 {
		allowance = min(max(wait.LastLookTime, 3*p.slowest), allowance)
	}
	round, cancel := context.WithTimeout(ctx, max(0, time.Until(deadline))+allowance)
	go func() {
		defer cancel()
		for answers := wait.Sleep(round, time.Until(deadline)) == nil; answers; {
			answers = p.Site.stillAnswers(round)
		}
	}()
	return round, cancel
}

// stillAnswers tells a slow Ceph from a frozen API server. It pauses first, so a look that ends soon costs no request.
func (s *Site) stillAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, wait.LastLookTime)
	defer cancel()
	if wait.Sleep(ctx, PollInterval) != nil {
		return false
	}
	_, err := s.Kube.List(ctx, kube.Query{Ref: s.Ref})
	return !wait.Transient(err)
}
