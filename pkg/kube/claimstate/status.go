// Package claimstate judges whether a claim is usable, reads what that depends on, and says why it is not.
package claimstate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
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

// JudgeResize judges a bound claim that has been asked to grow.
func JudgeResize(claim pvc.Claim) wait.Verdict {
	failure := resizeFailure(claim)
	switch {
	case !ResizePending(claim):
		return Ready(Resized)
	case !failure.Over() && awaitsNode(claim):
		return Ready(AwaitingPodRestart)
	}
	return failure
}

// ResizePending reports whether the claim holds less than it asks for.
func ResizePending(claim pvc.Claim) bool {
	capacity := claim.Capacity()
	return claim.Bound() && capacity.Given() && capacity.Bytes < claim.Request().Bytes
}

func resizeStatus(claim pvc.Claim) corev1.ClaimResourceStatus {
	return claim.Status.Resizes[corev1.ResourceStorage]
}

// awaitsNode reports whether the volume has grown, and only its file system is left.
func awaitsNode(claim pvc.Claim) bool {
	if allocated := claim.Status.Allocated.Storage; allocated.Given() && allocated.Bytes < claim.Request().Bytes {
		// The status is what an earlier request left behind.
		return false
	}
	fileSystemPending := func(condition corev1.PersistentVolumeClaimCondition) bool {
		return condition.Type == corev1.PersistentVolumeClaimFileSystemResizePending && condition.Status == corev1.ConditionTrue
	}
	return resizeStatus(claim) == corev1.PersistentVolumeClaimNodeResizePending || slices.ContainsFunc(claim.Status.Conditions, fileSystemPending)
}

func resizeFailure(claim pvc.Claim) wait.Verdict {
	status, allocated := string(resizeStatus(claim)), claim.Status.Allocated.Storage
	// Older releases say Failed where newer ones say Infeasible.
	final := strings.HasSuffix(status, "Infeasible") || strings.HasSuffix(status, "Failed")
	// After the request was lowered, the failure of the larger one stays until the resizer looks again.
	ofAnotherRequest := allocated.Given() && allocated.Bytes != claim.Request().Bytes
	if !ResizePending(claim) || !final || ofAnotherRequest {
		return wait.Verdict{}
	}
	return wait.Never("resize_failed", "its driver cannot grow it to %s: %s", claim.Request(), cmp.Or(resizeError(claim), status))
}

func resizeError(claim pvc.Claim) string {
	return lists.First(claim.Status.Conditions, func(condition corev1.PersistentVolumeClaimCondition) bool {
		return condition.Type == corev1.PersistentVolumeClaimControllerResizeError || condition.Type == corev1.PersistentVolumeClaimNodeResizeError
	}).Message
}
