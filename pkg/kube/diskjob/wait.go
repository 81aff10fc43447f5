package diskjob

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// Watched is an object that a wait depends on.
type Watched struct {
	Ref kube.Ref
	// Since is the version to watch from, or "" to read the object first.
	Since string
	// See takes what has the name now, or the zero Object. Of a deleted object it first gets the last state.
	See func(kube.Object)
}

// Wait follows some objects until a verdict is reached, and otherwise fails with a diagnosis.
// Only its loop's goroutine touches its fields and the job's.
type Wait struct {
	Job     *Job
	Objects []Watched
	// Failure follows the job's Subject at the start of a failure's message.
	Failure string
	// History is that of the claim which the wait is about.
	History *claimstate.History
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

	// Gone is set when a tracked object no longer exists, and Replaced when another has its name.
	Gone, Replaced bool
	// Loop is set while Until runs.
	Loop        *watch.Loop
	watching    []relatedWatch
	probedClass string
}

// Track watches the one object that has the UID. keep gets no other, so it holds the last state of one that has gone.
func (w *Wait) Track(ref kube.Ref, uid, since string, keep func(kube.Object)) Watched {
	return Watched{Ref: ref, Since: since, See: func(object kube.Object) {
		if object.UID() == uid {
			keep(object)
			return
		}
		w.Gone, w.Replaced = true, object.Exists()
	}}
}

// Until waits for what is left of the job's time, and returns the cause of the verdict that ended it well.
// judge may start reads that post their answers to the Loop. If its first verdict is Ready, no request is made.
func (w *Wait) Until(ctx context.Context, judge func(context.Context) wait.Verdict) (outcome string, err error) {
	w.Job.Run.Step(ansible.OpWait)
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
	w.Loop = watch.New(w.Job.follower(), w.Job.Run.Go, w.Summary)
	w.Loop.Start, w.Loop.ReadAgain, w.Loop.Brief = w.start, w.readAgain, w.Percentage
	w.Loop.Tick, w.Loop.TickEvery = w.EverySecond, time.Second
	err = wait.Until(ctx, w.Job.TimeLeft(), w.Loop, w.Loop.Logging(judgeAndRecord), w.explain)
	w.Job.Spent += time.Since(started)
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
			object.See(watch.Current(update))
		})
	}
	if w.AlsoFollow != nil {
		w.AlsoFollow(ctx)
	}
}

// explain words a wait that has failed, lost its watch, expired or been cancelled.
func (w *Wait) explain(look context.Context, end wait.Ending) error {
	// The message below says what could not be watched, so the loop's own words are left off.
	prefix, refusal := w.Job.Subject+w.Failure, errors.Unwrap(w.Loop.Broken)
	if end.TimedOut {
		prefix, refusal = fmt.Sprintf("%s within %d s", prefix, w.Job.Timeout), end.Err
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
		object, err := w.Job.Client.Get(ctx, watched.Ref)
		if err != nil {
			return err
		}
		watched.See(object)
	}
	return nil
}

// ClaimWait reports on one claim, and keeps it up to date from the version since. diagnose finds the cause at the deadline.
func (j *Job) ClaimWait(failure string, ref kube.Ref, since string, claim *pvc.Claim, diagnose func(pvc.Claim, pvc.Evidence) wait.Verdict) *Wait {
	seen := new(claimstate.History)
	w := &Wait{
		Job: j, Failure: failure, History: seen,
		Summary:    func() string { return claimstate.Summarize(*claim) },
		Percentage: func() string { return cdi.Percentage(*claim) },
		Explain: func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
			facts := claimstate.Gather(ctx, j.Client, *claim, kube.Object{}, seen.CDI.WorkerMessage)
			if last.Over() {
				return cdi.WithWorkerMessage(last, facts), facts.Shown()
			}
			return diagnose(*claim, facts), facts.Shown()
		},
		LastSeen: func(sighting wait.Sighting) any {
			facts := pvc.EvidenceFrom(*claim, seen.CDI.WorkerMessage)
			facts.Sighting = sighting
			return facts
		},
	}
	w.Objects = []Watched{w.Track(ref, string(claim.UID), since, func(object kube.Object) { *claim = j.ClaimOf(object) })}
	return w
}

// AwaitClaim keeps claim up to date from the version since, until it is usable. resizing says that the task has grown it.
func (j *Job) AwaitClaim(ctx context.Context, ref kube.Ref, since string, claim *pvc.Claim, resizing bool) (outcome string, err error) {
	w := j.ClaimWait(" did not become ready", ref, since, claim, claimstate.Diagnose)
	w.History.Resizing = resizing
	return w.Until(ctx, func(ctx context.Context) wait.Verdict {
		switch {
		case w.Replaced:
			return wait.Never("claim_replaced", "someone deleted it and made another of that name during the wait")
		case w.Gone:
			return wait.Never("claim_deleted", "someone deleted it during the wait")
		}
		w.History.Note(*claim)
		w.ProbeBinding(ctx, *claim)
		w.WatchWorkers(ctx, *claim)
		w.WatchCloneEvents(ctx, *claim)
		return claimstate.Judge(*claim, *w.History, j.MaxRestarts)
	})
}

// AwaitSource keeps source up to date with whichever claim is at ref, until done says so or CDI can no longer fill it.
func (j *Job) AwaitSource(ctx context.Context, ref kube.Ref, source *pvc.Claim, done func() bool) error {
	w := j.ClaimWait(" was not cloned, because its source "+ref.String()+" was not filled", ref, "", source, claimstate.WhySourceIsEmpty)
	w.Objects[0].See = func(object kube.Object) {
		if object.UID() != string(source.UID) {
			*w.History = claimstate.History{}
		}
		*source = j.ClaimOf(object)
	}
	_, err := w.Until(ctx, func(ctx context.Context) wait.Verdict {
		switch {
		case done():
			return wait.Done
		case source.JSON.Absence() != "":
			return wait.Verdict{}
		}
		w.History.Note(*source)
		w.WatchWorkers(ctx, *source)
		if verdict := claimstate.Judge(*source, *w.History, j.MaxRestarts); verdict.Status == wait.Failed {
			return wait.Never("clone_source_failed", "%s", verdict.Message)
		}
		return wait.Verdict{}
	})
	return err
}
