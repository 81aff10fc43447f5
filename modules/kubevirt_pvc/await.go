package kubevirtpvc

import (
	"context"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/readiness"
	"settle/pkg/wait"
)

// waiter is one wait. Only its loop's goroutine touches its fields and the job's.
type waiter struct {
	*job
	readiness.Wait
	// followsName says that the wait is for whichever claim has the name, so one may come and go.
	followsName bool

	seen readiness.History
	// gone is set when the claim that we wait for no longer exists, and replaced when another has its name.
	gone, replaced bool
}

// newWaiter watches the claim from the version since. diagnose finds the cause at the deadline.
func (j *job) newWaiter(failurePrefix, since string, diagnose func(pvc.Claim, pvc.Evidence) wait.Verdict) *waiter {
	w := &waiter{job: j}
	w.Wait = readiness.ForClaim(j.run, j.client, j.budget, &j.claim, &w.seen, diagnose)
	w.FailurePrefix, w.Objects = failurePrefix, []readiness.Watched{{Ref: j.ref, Since: since, See: w.see}}
	return w
}

func (j *job) awaitReady(ctx context.Context, p plan) (outcome string, err error) {
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.change.Empty() {
		since = j.claim.ResourceVersion
	}
	w := j.newWaiter("claim "+j.ref.String()+" did not become ready", since, readiness.Diagnose)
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
		return readiness.Judge(w.claim, w.seen, j.options.MaxImportRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := j.newWaiter("claim "+j.ref.String()+" is not gone", "", readiness.Diagnose)
	_, err := w.Until(ctx, func(context.Context) wait.Verdict {
		if w.gone {
			return wait.Done
		}
		return wait.Verdict{}
	})
	return err
}

// see takes what has the claim's name now, or the zero Object.
func (w *waiter) see(object kube.Object) {
	claim := pvc.ClaimOf(object)
	switch {
	case claim.UID == w.claim.UID:
		w.keep(claim)
	case w.followsName:
		w.keep(claim)
		w.seen = readiness.History{}
	default:
		w.gone, w.replaced = true, claim.Exists()
	}
}
