package kubevirtpvc

import (
	"context"

	"settle/pkg/kube/claimstate"
)

func (j *job) awaitReady(ctx context.Context, p update) (outcome string, err error) {
	// The version of a claim that was not just written may have expired long ago.
	since := ""
	if !p.Change.Empty() {
		since = j.claim.ResourceVersion
	}
	return j.AwaitClaim(ctx, j.ref, since, &j.claim, p.resizes)
}

func (j *job) awaitGone(ctx context.Context) error {
	w := j.ClaimWait(" is not gone", j.ref, "", &j.claim, claimstate.Diagnose)
	return w.UntilTrue(ctx, func() bool { return w.Gone })
}
