// Package claimstate judges whether a claim is usable, reads what that depends on, and says why it is not.
package claimstate

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// The ways in which a wait ends well.
const (
	Bound              = "bound"
	AwaitingConsumer   = "awaiting_consumer"
	Populated          = "populated"
	UploadReady        = "upload_ready"
	Resized            = "resized"
	AwaitingPodRestart = "awaiting_pod_restart"
)

// History is what the wait remembers of the claim's earlier versions.
type History struct {
	// WaitsForConsumer is true once it is known that the class defers binding and no volume is reserved.
	WaitsForConsumer bool
	Resizing         bool
	CDI              cdi.History
}

// Note takes each version of the claim that the wait sees.
func (h *History) Note(claim pvc.Claim) {
	h.Resizing = h.Resizing || ResizePending(claim)
	h.CDI.NoteClaim(claim)
}

// Ready is the verdict of a wait that has ended well.
func Ready(outcome string) wait.Verdict {
	return wait.Verdict{Status: wait.Ready, Cause: outcome}
}

// Judge is pure. A pending verdict has no cause, since finding one takes more reads; see Diagnose.
func Judge(claim pvc.Claim, seen History, maxRestarts int64) wait.Verdict {
	filling, badClone := cdi.AwaitsFilling(claim), cdi.CheckClone(claim)
	switch failure := cmp.Or(cdi.WorkFailure(claim, seen.CDI, maxRestarts), resizeFailure(claim)); {
	case claim.Terminating():
		return wait.Never("claim_deleted", "someone deleted it during the wait")
	case claim.Phase() == corev1.ClaimLost:
		return wait.Never("claim_lost", "it is Lost, because its volume %q is gone or bound to another claim", claim.Spec.VolumeName)
	case filling && badClone != nil:
		return wait.Never("clone_impossible", "%v", badClone)
	case failure.Over():
		return failure
	case filling && cdi.ReadyForUpload(claim) && !ResizePending(claim):
		return Ready(UploadReady)
	case !claim.Bound() && seen.WaitsForConsumer && !AboutToBind(claim):
		return Ready(AwaitingConsumer)
	case !claim.Bound() || filling:
		return wait.Verdict{}
	case seen.Resizing || ResizePending(claim):
		return JudgeResize(claim)
	case cdi.WorkOf(claim) != cdi.NoWork:
		return Ready(Populated)
	}
	return Ready(Bound)
}

// AboutToBind reports whether the claim shows that it will be bound without a pod of the user's.
func AboutToBind(claim pvc.Claim) bool {
	return claim.Spec.VolumeName != "" || claim.HasSelectedNode() || cdi.WillConsume(claim)
}

// Summarize is the claim's state in the log, and in last_seen.
func Summarize(claim pvc.Claim) string {
	if !claim.Exists() {
		return "absent"
	}
	state := string(claim.Phase())
	if claim.Terminating() {
		return state + ", terminating"
	}
	if ResizePending(claim) {
		state += ", resizing from " + claim.Capacity().Text
	}
	if work := cdi.WorkOf(claim); work != cdi.NoWork {
		state += ", " + string(work) + " " + cdi.State(claim)
	}
	return state
}
