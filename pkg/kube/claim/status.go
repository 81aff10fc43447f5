package claim

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/storage"
	"settle/pkg/wait"
)

// history is what the wait remembers of the claim's earlier versions.
type history struct {
	// waitsForConsumer is true once it is known that the class defers binding and no volume is reserved.
	waitsForConsumer bool
	resizing         bool
	cdi              cdi.History
}

func (h *history) note(claim storage.Claim) {
	h.resizing = h.resizing || resizePending(claim)
	h.cdi.NoteClaim(claim)
}

// ready is the verdict of a wait that has ended well.
func ready(outcome Outcome) wait.Verdict {
	return wait.Verdict{Status: wait.Ready, Cause: string(outcome)}
}

// judge is pure. A pending verdict has no cause, since finding one takes more reads; see diagnose.
func judge(claim storage.Claim, seen history, maxRestarts int64) wait.Verdict {
	if failure := cmp.Or(deletedOrLost(claim), cdi.Failure(claim, seen.cdi, maxRestarts), resizeFailure(claim)); failure.Over() {
		return failure
	}
	filling := cdi.AwaitsFilling(claim)
	switch {
	case filling && cdi.ReadyForUpload(claim) && !resizePending(claim):
		return ready(uploadReady)
	case !claim.Bound() && seen.waitsForConsumer && !aboutToBind(claim):
		return ready(awaitingConsumer)
	case !claim.Bound() || filling:
		return wait.Verdict{}
	case resizePending(claim) && awaitsNode(claim):
		return ready(awaitingPodRestart)
	case resizePending(claim):
		return wait.Verdict{}
	case seen.resizing:
		return ready(resized)
	case cdi.WorkOf(claim) != cdi.NoWork:
		return ready(populated)
	}
	return ready(bound)
}

func deletedOrLost(claim storage.Claim) wait.Verdict {
	switch {
	case claim.Terminating():
		return wait.Never("claim_deleted", "someone deleted it during the wait")
	case claim.Phase() == corev1.ClaimLost:
		return wait.Never("claim_lost", "it is Lost, because its volume %q is gone or bound to another claim", claim.Spec.VolumeName)
	}
	return wait.Verdict{}
}

// aboutToBind reports whether the claim shows that it will be bound without a pod of the user's.
func aboutToBind(claim storage.Claim) bool {
	return claim.Spec.VolumeName != "" || claim.HasSelectedNode() || cdi.WillConsume(claim)
}

// reservedFor reports whether the binder will give this volume to the claim.
func reservedFor(claim storage.Claim, volume *corev1.PersistentVolume) bool {
	holder := storage.ValueOf(volume.Spec.ClaimRef)
	namesClaim := holder.Name == claim.Name && holder.Namespace == claim.Namespace && (holder.UID == "" || holder.UID == claim.UID)
	fits := storage.AmountIn(volume.Spec.Capacity).Bytes >= claim.Request().Bytes &&
		storage.ValueOf(volume.Spec.VolumeMode) == storage.ValueOf(claim.Spec.VolumeMode)
	return namesClaim && fits && volume.DeletionTimestamp == nil
}

// summarize is the claim's state in the log, and in last_seen.
func summarize(claim storage.Claim) string {
	if !claim.Exists() {
		return "absent"
	}
	state := string(claim.Phase())
	if claim.Terminating() {
		return state + ", terminating"
	}
	if resizePending(claim) {
		state += ", resizing from " + claim.Capacity().Text
	}
	if work := cdi.WorkOf(claim); work != cdi.NoWork {
		state += ", " + string(work) + " " + cdi.State(claim)
	}
	return state
}
