package datavolume

import (
	"context"
	"time"

	"settle/pkg/internal/watch"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/readiness"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// startGrace is how long a DataVolume may lack its class, its StorageProfile or its source. Something that was
// made a moment ago, or that a parallel task is making, shows up in that time; a misspelt name never does.
const startGrace = 10 * time.Second

// waiter is one wait. Only its loop's goroutine touches its fields and the job's.
type waiter struct {
	*job
	readiness.Wait
	seen history
	// gone is set when the DataVolume that we wait for no longer exists, and replaced when another has its name.
	gone, replaced bool

	// standstill is the state in which the DataVolume has not started, and lookAt when to find out why.
	standstill string
	lookAt     time.Time
	// lack is the failure that such a look has found.
	lack wait.Verdict
}

func (j *job) newWaiter(failurePrefix, since string) *waiter {
	w := &waiter{job: j}
	w.Wait = readiness.Wait{
		Run: j.run, Client: j.client, Budget: j.budget, FailurePrefix: "the disk " + j.volumeRef.String() + failurePrefix,
		Objects:    []readiness.Watched{{Ref: j.volumeRef, Since: since, See: w.seeVolume}, {Ref: j.claimRef, See: j.keepClaim}},
		Summary:    func() string { return summarize(w.disk) },
		Percentage: func() string { return w.volume.Percentage() },
		Explain: func(ctx context.Context, last wait.Verdict) (wait.Verdict, any) {
			facts := j.gather(ctx, w.seen.workerMessage())
			if last.Over() {
				return cdi.WithWorkerMessage(last, facts.Evidence), facts.shown()
			}
			return diagnose(w.disk, facts), facts.shown()
		},
		LastSeen: func(sighting wait.Sighting) any {
			facts := evidenceFrom(w.disk, storage.EvidenceFrom(w.claim, w.seen.workerMessage()))
			facts.Sighting = sighting
			return facts
		},
	}
	return w
}

// seeVolume keeps the last state of a DataVolume that has gone, for the result.
func (w *waiter) seeVolume(object kube.Object) {
	if object.UID() == w.volume.UID() {
		w.keepVolume(object)
		return
	}
	w.gone, w.replaced = true, object.Exists()
}

func (j *job) awaitReady(ctx context.Context, done progress) (outcome string, err error) {
	w := j.newWaiter(" did not become ready", done.volumeVersion)
	w.seen.claim.Resizing, w.seen.pauseIsOld = done.resized, done.appended
	w.EverySecond = w.lookForLack
	return w.Until(ctx, func(ctx context.Context) wait.Verdict {
		if w.gone || w.volume.Terminating() {
			return w.judgeRemains()
		}
		w.seen.note(w.disk)
		w.WatchWorkers(ctx, w.claim, &w.seen.claim)
		w.WatchCloneEvents(ctx, w.claim, &w.seen.claim)
		w.watchStaging(ctx)
		if verdict := judge(w.disk, w.seen, j.options.MaxImportRestarts); verdict.Over() {
			return verdict
		}
		return w.lack
	})
}

// judgeRemains tells a DataVolume that CDI has collected from one that someone has deleted.
func (w *waiter) judgeRemains() wait.Verdict {
	remains := disk{claim: w.claim}
	switch {
	case w.replaced:
		return wait.Never("datavolume_replaced", "someone deleted it and made another of that name during the wait")
	case remains.isCollected():
		return judge(remains, w.seen, w.options.MaxImportRestarts)
	case w.volume.Succeeded() && w.claim.Exists() && !w.claim.Terminating():
		// The claim's watch has yet to show which it was.
		return wait.Verdict{}
	}
	return wait.Never("datavolume_deleted", "someone deleted it during the wait")
}

// watchStaging follows the claim on which a populator records the checkpoints that it has copied.
func (w *waiter) watchStaging(ctx context.Context) {
	if w.volume.Phase() != cdi.PhasePaused || !cdi.UsesPopulator(w.claim) {
		return
	}
	started := w.WatchOnce(ctx, w.claim, kube.Query{Ref: w.claimRef.Named(cdi.WorkClaim(w.claim))}, func(update kube.Update) {
		w.seen.staging, w.seen.stagingUnread = storage.ClaimOf(watch.Current(update)), false
	})
	w.seen.stagingUnread = w.seen.stagingUnread || started
}

// lookForLack reads what a DataVolume refers to, once it has stood still for startGrace.
func (w *waiter) lookForLack(ctx context.Context) {
	state := ""
	if hasNotStarted(w.disk) {
		state = summarize(w.disk)
	}
	switch {
	case state != w.standstill:
		w.standstill, w.lookAt = state, time.Now().Add(startGrace)
	case state != "" && !w.lookAt.IsZero() && time.Now().After(w.lookAt):
		w.lookAt = time.Time{}
		facts := w.gather(ctx, "")
		if found := whatIsLacking(w.disk, facts); found.Cause != "" && ctx.Err() == nil {
			w.lack = wait.Never(found.Cause, "%s", found.Message)
		}
	}
}

// awaitGone returns when the DataVolume has gone, and with it the claim unless that is to stay. The job then holds what is left.
func (j *job) awaitGone(ctx context.Context) error {
	w := j.newWaiter(" is not gone", "")
	w.Objects[0].See = j.keepVolume
	before := j.disk
	_, err := w.Until(ctx, func(context.Context) wait.Verdict {
		// Someone may make another of that name at once, as KubeVirt does.
		replaced := j.volume.Exists() && j.volume.UID() != before.volume.UID()
		collectedClaimIsLeft := before.isCollected() && j.claim.UID == before.claim.UID
		if replaced || !j.volume.Exists() && !j.isLeaving() && !collectedClaimIsLeft {
			return wait.Done
		}
		return wait.Verdict{}
	})
	return err
}
