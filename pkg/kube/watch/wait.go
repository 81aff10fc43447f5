package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/wait"
)

// Budget is a task's wait_timeout, which all of its waits share.
type Budget struct {
	Seconds int64
	Spent   time.Duration
}

// Left is the time that remains.
func (b *Budget) Left() time.Duration { return clock.Seconds(b.Seconds) - b.Spent }

// Watched is an object that a wait depends on.
type Watched struct {
	Ref kube.Ref
	// Since is the version to watch from, or "" to read the object first.
	Since string
	// See takes what has the name now, or the zero Object. Of a deleted object it first gets the last state.
	See func(kube.Object)
}

// Wait follows some objects until a verdict is reached, and otherwise fails with a diagnosis.
type Wait struct {
	Run     *ansible.Run
	Client  *kube.Client
	Budget  *Budget
	Objects []Watched
	// FailurePrefix starts the message of a failure.
	FailurePrefix string
	// Summary words the state, for the progress line and for last_seen.
	Summary func() string
	// Percentage takes its place on the console, unless it returns "".
	Percentage func() string
	// Explain reads the evidence. It completes a verdict that has failed, and finds the cause of one that is pending.
	Explain func(ctx context.Context, last wait.Verdict) (_ wait.Verdict, evidence any)
	// LastSeen is the evidence when the server no longer answers.
	LastSeen func(wait.Sighting) any
	// EverySecond is optional.
	EverySecond func(context.Context)
	// AlsoFollow is optional. It starts the watches that are not of one object.
	AlsoFollow func(context.Context)

	// Loop is set while Until runs.
	Loop *Loop
}

// Until waits for what is left of the budget, and returns the cause of the verdict that ended it well.
// judge may start reads that post their answers to the Loop. If its first verdict is Ready, no request is made.
func (w *Wait) Until(ctx context.Context, judge func(context.Context) wait.Verdict) (outcome string, err error) {
	w.Run.Step(ansible.OpWait)
	started := time.Now()
	judgeAndRecord := func(ctx context.Context) wait.Verdict {
		verdict := judge(ctx)
		switch verdict.Status {
		case wait.Ready:
			outcome = verdict.Cause
		case wait.Pending:
			verdict.Message = w.Summary()
		}
		return verdict
	}
	w.Loop = New(w.Client, w.Run.Go, w.Summary)
	w.Loop.Start, w.Loop.ReadAgain, w.Loop.Brief = w.start, w.readAgain, w.Percentage
	w.Loop.Tick, w.Loop.TickEvery = w.EverySecond, time.Second
	err = wait.Until(ctx, w.Budget.Left(), w.Loop, w.Loop.Logging(judgeAndRecord), w.explain)
	w.Budget.Spent += time.Since(started)
	return outcome, err
}

// UntilTrue is Until for a wait that only its deadline can fail.
func (w *Wait) UntilTrue(ctx context.Context, done func() bool) error {
	_, err := w.Until(ctx, func(context.Context) wait.Verdict {
		if done() {
			return wait.Done
		}
		return wait.Verdict{}
	})
	return err
}

func (w *Wait) start(ctx context.Context) {
	for _, object := range w.Objects {
		w.Loop.Watch(ctx, kube.Query{Ref: object.Ref}, object.Since, func(update kube.Update) {
			if update.Kind == kube.Deleted {
				object.See(update.Object)
			}
			object.See(Current(update))
		})
	}
	if w.AlsoFollow != nil {
		w.AlsoFollow(ctx)
	}
}

// explain words a wait that has failed, lost its watch, expired or been cancelled.
func (w *Wait) explain(look context.Context, end wait.Ending) error {
	// The message below says what could not be watched, so the loop's own words are left off.
	prefix, refusal := w.FailurePrefix, errors.Unwrap(w.Loop.Broken)
	if end.TimedOut {
		prefix, refusal = fmt.Sprintf("%s within %d s", prefix, w.Budget.Seconds), end.Err
	}
	if end.Lost() {
		cause, err := end.Blame("api_unreachable", w.Loop.Sighting)
		return ansible.Diagnose(fmt.Errorf("%s: %w", prefix, err), cause, w.LastSeen(w.Loop.Sighting))
	}
	explained, evidence := w.Explain(look, end.Verdict)
	if !end.Verdict.Over() && refusal != nil {
		explained = wait.Never("watch_refused", "it cannot be watched: %v", refusal)
	}
	return ansible.Diagnose(fmt.Errorf("%s: %s", prefix, explained.Message), explained.Cause, evidence)
}

func (w *Wait) readAgain(ctx context.Context) error {
	for _, watched := range w.Objects {
		object, err := w.Client.Get(ctx, watched.Ref)
		if err != nil {
			return err
		}
		watched.See(object)
	}
	return nil
}
