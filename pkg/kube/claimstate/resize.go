package claimstate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
	"settle/pkg/wait"
)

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
