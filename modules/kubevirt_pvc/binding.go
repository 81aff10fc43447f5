package kubevirtpvc

import (
	"context"

	"settle/pkg/jsontree"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
)

// mustAskToBind reports whether a task that gives a source, and waits, could otherwise end with an empty disk.
// KubeVirt would start a VM on that, since no DataVolume owns the claim.
func (j *job) mustAskToBind(ctx context.Context, wanted tree, observed pvc.Claim) bool {
	_, chosen := jsontree.Branch(wanted, "metadata", "annotations")[cdi.ImmediateBinding]
	switch {
	case chosen || !j.Waits || cdi.WorkOf(claimFrom(jsontree.WithoutNulls(wanted))) == cdi.NoWork:
		return false
	case !observed.Exists():
		return true
	case !observed.Pending() || !cdi.AwaitsFilling(observed) || claimstate.AboutToBind(observed):
		return false
	}
	// An existing claim is spared the write if its class is known to bind at once.
	class, _ := pvc.ReadClass(ctx, j.Client, observed.Class())
	return !class.Found() || class.WaitsForConsumer()
}
