package claim

import (
	"context"

	"settle/pkg/internal/jsontree"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/readiness"
	"settle/pkg/kube/internal/storage"
)

// mustAskToBind reports whether a task that gives a source, and waits, could otherwise end with an empty disk.
// KubeVirt would start a VM on that, since no DataVolume owns the claim.
func (j *job) mustAskToBind(ctx context.Context, wanted tree, observed storage.Claim) bool {
	_, chosen := jsontree.Branch(wanted, "metadata", "annotations")[cdi.ImmediateBinding]
	switch {
	case chosen || !j.options.Wait || cdi.WorkOf(claimFrom(jsontree.WithoutNulls(wanted))) == cdi.NoWork:
		return false
	case !observed.Exists():
		return true
	case !observed.Pending() || !cdi.AwaitsFilling(observed) || readiness.AboutToBind(observed):
		return false
	}
	// An existing claim is spared the write if its class is known to bind at once.
	class, _ := storage.ReadClass(ctx, j.client, observed.Class())
	return class == nil || storage.WaitsForConsumer(class)
}
