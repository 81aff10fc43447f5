package datavolume

import (
	"context"
	"time"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

const notReady = " did not become ready"

// waiter is one wait.
type waiter struct {
	*Task
	diskjob.Wait
	seen history

	// lookAt is when to find out why the stall lasts, and stallFailure what that look has found.
	stall        stall
	lookAt       time.Time
	stallFailure wait.Verdict
}

func (t *Task) newWaiter(failure, since string) *waiter {
	w := &waiter{Task: t}
	w.Wait = diskjob.Wait{
		Job: &t.Job, Failure: failure, History: &w.seen.claim,
		Objects:    []diskjob.Watched{w.Track(t.VolumeRef, t.Volume.UID(), since, t.KeepVolume), {Ref: t.ClaimRef, See: t.KeepClaim}},
		Summary:    func() string { return summarize(w.State) },
		Percentage: func() string { return w.Volume.Percentage() },
		Explain: func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
			facts := t.gather(ctx, w.seen.workerMessage())
			if last.Over() {
				return cdi.WithWorkerMessage(last, facts.Evidence), facts.shown()
			}
			return diagnose(w.State, facts), facts.shown()
		},
		LastSeen: func(sighting wait.Sighting) any {
			facts := evidenceFrom(w.State, pvc.EvidenceFrom(w.Claim, w.seen.workerMessage()))
			facts.Sighting = sighting
			return facts
		},
	}
	return w
}

// Written is what a task's writes have done that its wait must know.
type Written struct {
	// Version is that of the DataVolume as the task wrote it, or "".
	Version string
	// Appended says that it has got a new checkpoint, and Resized that its claim was grown.
	Appended, Resized bool
}

// AwaitReady returns once the disk is usable, and says in which way.
func (t *Task) AwaitReady(ctx context.Context, done Written) (outcome string, err error) {
	w := t.newWaiter(notReady, done.Version)
	w.seen.claim.Resizing, w.seen.pauseIsOld = done.Resized, done.Appended
	w.EverySecond = w.lookIntoStall
	return w.Until(ctx, func(ctx context.Context) wait.Verdict {
		if w.Gone || w.Volume.Terminating() {
			return w.judgeRemains()
		}
		w.seen.note(w.State)
		w.noteStall()
		w.WatchWorkers(ctx, w.Claim)
		w.WatchCloneEvents(ctx, w.Claim)
		w.watchStaging(ctx)
		if w.IsAdopted() || w.IsCollected() {
			// CDI calls such a claim done, and does not say whether it awaits a consumer.
			w.ProbeBinding(ctx, w.Claim)
		}
		if verdict := judge(w.State, w.seen, t.MaxRestarts); verdict.Over() {
			return verdict
		}
		return w.stallFailure
	})
}

// judgeRemains tells a DataVolume that CDI has collected from one that someone has deleted.
func (w *waiter) judgeRemains() wait.Verdict {
	remains := State{Claim: w.Claim}
	switch {
	case w.Replaced:
		return wait.Never("datavolume_replaced", "someone deleted it and made another of that name during the wait")
	case remains.IsCollected():
		return judge(remains, w.seen, w.MaxRestarts)
	case w.Volume.Succeeded() && w.Claim.Exists() && !w.Claim.Terminating():
		// The claim's watch has yet to show which it was.
		return wait.Verdict{}
	}
	return wait.Never("datavolume_deleted", "someone deleted it during the wait")
}

// watchStaging follows the claim on which a populator records the checkpoints that it has copied.
func (w *waiter) watchStaging(ctx context.Context) {
	if w.Volume.Phase() != cdi.PhasePaused || !cdi.UsesPopulator(w.Claim) {
		return
	}
	started := w.WatchOnce(ctx, w.Claim, kube.Query{Ref: w.ClaimRef.Named(cdi.WorkClaim(w.Claim))}, func(update kube.Update) {
		w.seen.staging, w.seen.stagingUnread = pvc.ClaimOf(watch.Current(update)), false
	})
	w.seen.stagingUnread = w.seen.stagingUnread || started
}

// lookIntoStall reads what may explain a stall, once that has outlasted its patience.
func (w *waiter) lookIntoStall(ctx context.Context) {
	if w.lookAt.IsZero() || time.Now().Before(w.lookAt) {
		return
	}
	w.lookAt = time.Time{}
	facts := w.gather(ctx, "")
	if ctx.Err() == nil {
		w.stallFailure = whyStalled(w.State, facts)
	}
}

// noteStall starts the clock anew at each change, so that a state which comes and goes never adds up.
func (w *waiter) noteStall() {
	now := stallOf(w.State, w.MaxRestarts)
	if now == w.stall {
		return
	}
	w.stall, w.lookAt, w.stallFailure = now, time.Time{}, wait.Verdict{}
	if now.state != "" {
		w.lookAt = time.Now().Add(now.patience)
	}
}

// AwaitCreation returns once someone else has made the disk. The task then holds it.
func (t *Task) AwaitCreation(ctx context.Context) error {
	w := t.newWaiter(notReady, "")
	w.Objects[0].See = t.KeepVolume
	w.Explain = func(context.Context, wait.Verdict) (wait.Verdict, any) {
		return wait.NotYet("datavolume_missing", "nobody has made its DataVolume. "+
			"Check its name, and the conditions of the VM that should make it"), nil
	}
	if err := w.UntilTrue(ctx, func() bool { return t.IsPresent() }); err != nil {
		return err
	}
	// The claim's watch may lag behind the DataVolume's.
	if err := t.Observe(ctx); err != nil || t.IsPresent() {
		return err
	}
	return t.AwaitCreation(ctx)
}

// AwaitGone returns when the DataVolume has gone, and with it the claim unless that is to stay. The task then holds what is left.
func (t *Task) AwaitGone(ctx context.Context) error {
	w := t.newWaiter(" is not gone", "")
	w.Objects[0].See = t.KeepVolume
	before := t.State
	return w.UntilTrue(ctx, func() bool {
		// Someone may make another of that name at once, as KubeVirt does.
		replaced := t.Volume.Exists() && t.Volume.UID() != before.Volume.UID()
		collectedClaimIsLeft := before.IsCollected() && t.Claim.UID == before.Claim.UID
		return replaced || !t.Volume.Exists() && !t.IsLeaving() && !collectedClaimIsLeft
	})
}
