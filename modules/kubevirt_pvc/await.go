package kubevirtpvc

import (
	"context"

	"settle/pkg/kube"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/wait"
)

// waiter is one wait. Only its loop's goroutine touches its fields and the job's.
type waiter struct {
	*job
	claimstate.Wait
	seen claimstate.History
	// gone is set when the claim that we wait for no longer exists, and replaced when another has its name.
	gone, replaced bool
}

// newWaiter watches the claim from the version since. diagnose finds the cause at the deadline.
func (j *job) newWaiter(failure, since string, diagnose func(pvc.Claim, pvc.Evidence) wait.Verdict) *waiter {
	w := &waiter{job: j}
	w.Wait = j.ClaimWait(j.Subject+failure, watch.Watched{Ref: j.ref, Since: since, See: w.see}, &j.claim, &w.seen, diagnose)
	return w
}

func (j *job) awaitReady(ctx context.Context, p update) (outcome string, err error) {
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.Change.Empty() {
		since = j.claim.ResourceVersion
	}
	w := j.newWaiter(" did not become ready", since, claimstate.Diagnose)
	w.seen.Resizing = p.resizes
	return w.Until(ctx, func(ctx context.Context) wait.Verdict {
		switch {
		case w.replaced:
			return wait.Never("claim_replaced", "someone deleted it and made another of that name during the wait")
		case w.gone:
			return wait.Never("claim_deleted", "someone deleted it during the wait")
		}
		w.seen.Note(w.claim)
		w.ProbeBinding(ctx, w.claim, &w.seen)
		w.WatchWorkers(ctx, w.claim, &w.seen)
		w.WatchCloneEvents(ctx, w.claim, &w.seen)
		return claimstate.Judge(w.claim, w.seen, j.MaxRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := j.newWaiter(" is not gone", "", claimstate.Diagnose)
	return w.UntilTrue(ctx, func() bool { return w.gone })
}

// see takes what has the claim's name now, or the zero Object.
func (w *waiter) see(object kube.Object) {
	if object.UID() == string(w.claim.UID) {
		w.keep(object)
		return
	}
	w.gone, w.replaced = true, object.Exists()
}
