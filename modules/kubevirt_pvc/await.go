package kubevirtpvc

import (
	"context"

	"settle/pkg/kube/claimstate"
	"settle/pkg/wait"
)

func (j *job) awaitReady(ctx context.Context, p update) (outcome string, err error) {
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.Change.Empty() {
		since = j.claim.ResourceVersion
	}
	w := j.ClaimWait(" did not become ready", j.ref, since, &j.claim, claimstate.Diagnose)
	w.History.Resizing = p.resizes
	return w.Until(ctx, func(ctx context.Context) wait.Verdict {
		switch {
		case w.Replaced:
			return wait.Never("claim_replaced", "someone deleted it and made another of that name during the wait")
		case w.Gone:
			return wait.Never("claim_deleted", "someone deleted it during the wait")
		}
		w.History.Note(j.claim)
		w.ProbeBinding(ctx, j.claim)
		w.WatchWorkers(ctx, j.claim)
		w.WatchCloneEvents(ctx, j.claim)
		return claimstate.Judge(j.claim, *w.History, j.MaxRestarts)
	})
}

func (j *job) awaitGone(ctx context.Context) error {
	w := j.ClaimWait(" is not gone", j.ref, "", &j.claim, claimstate.Diagnose)
	return w.UntilTrue(ctx, func() bool { return w.Gone })
}
