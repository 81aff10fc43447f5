package pvc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/kube"
)

// Outcome is why a wait ended well.
type Outcome string

const (
	bound              Outcome = "bound"
	awaitingConsumer   Outcome = "awaiting_consumer"
	populated          Outcome = "populated"
	uploadReady        Outcome = "upload_ready"
	resized            Outcome = "resized"
	awaitingPodRestart Outcome = "awaiting_pod_restart"
	deleted            Outcome = "deleted"
	notWaited          Outcome = "not_waited"
)

const (
	capacityPath = "status.capacity.storage"
	selectedNode = "volume.kubernetes.io/selected-node"
)

// verdict is what one sight of the claim means: an outcome, a finding that waiting cannot cure, or neither.
type verdict struct {
	outcome Outcome
	fatal   *finding
}

// finding is why a claim is not ready: a stable word, and a sentence about it.
type finding struct {
	cause string
	text  string
}

func found(cause, format string, args ...any) *finding {
	return &finding{cause, fmt.Sprintf(format, args...)}
}

// history is what the wait remembers between sights.
type history struct {
	// waitsForConsumer is true once it is known that the class defers binding and no volume is reserved.
	waitsForConsumer bool
	resizing         bool
	crashes          crashHistory
	// cloneRefusal is why CDI will not start the clone.
	cloneRefusal string
}

func (h *history) note(claim kube.Object) {
	h.resizing = h.resizing || resizePending(claim)
	h.crashes.note(claim)
}

// judge is pure.
func judge(claim kube.Object, seen history, maxRestarts int64) verdict {
	if fatal := cmp.Or(hopeless(claim), cdiFailure(claim, seen, maxRestarts), resizeFailure(claim)); fatal != nil {
		return verdict{fatal: fatal}
	}
	work, isBound := workOf(claim), phaseOf(claim) == "Bound"
	filling := awaitsFilling(claim)
	switch {
	case filling && work == uploadWork && claim.Annotation(workerReady).Bool() && !resizePending(claim):
		return verdict{outcome: uploadReady}
	case !isBound && seen.waitsForConsumer && !aboutToBind(claim):
		return verdict{outcome: awaitingConsumer}
	case !isBound || filling:
		return verdict{}
	case resizePending(claim) && awaitsNode(claim):
		return verdict{outcome: awaitingPodRestart}
	case resizePending(claim):
		return verdict{}
	case seen.resizing:
		return verdict{outcome: resized}
	case work != noWork:
		return verdict{outcome: populated}
	}
	return verdict{outcome: bound}
}

func hopeless(claim kube.Object) *finding {
	switch {
	case claim.Terminating():
		return found("claim_deleted", "someone deleted it during the wait")
	case phaseOf(claim) == "Lost":
		return found("claim_lost", "it is Lost, because its volume %q is gone or bound to another claim", claim.Text("spec.volumeName"))
	}
	return nil
}

func phaseOf(claim kube.Object) string {
	return cmp.Or(claim.Text("status.phase"), "Pending")
}

// classOf prefers the old annotation, as Kubernetes still does.
func classOf(claim kube.Object) string {
	return cmp.Or(claim.Annotation("volume.beta.kubernetes.io/storage-class").String(), claim.Text("spec.storageClassName"))
}

// aboutToBind reports what the claim itself shows of something that binds it with no consumer from the user.
func aboutToBind(claim kube.Object) bool {
	return claim.Text("spec.volumeName") != "" || claim.Annotation(selectedNode).Exists() ||
		workOf(claim) != noWork && (claim.Annotation(immediateBinding).Exists() || claim.Annotation(workerPhase).Exists())
}

// reservedFor reports whether the binder will give this volume to the claim.
func reservedFor(claim, volume kube.Object) bool {
	holder := kube.Object{Result: volume.Get("spec.claimRef")}
	return holder.Text("name") == claim.Name() && holder.Text("namespace") == claim.Text("metadata.namespace") &&
		slices.Contains([]string{"", claim.UID()}, holder.Text("uid")) && !volume.Terminating() &&
		bytesOf(volume.Text("spec.capacity.storage")) >= bytesOf(claim.Text(requestPath)) &&
		volume.Text("spec.volumeMode") == claim.Text("spec.volumeMode")
}

func resizePending(claim kube.Object) bool {
	capacity := claim.Text(capacityPath)
	return phaseOf(claim) == "Bound" && capacity != "" && bytesOf(capacity) < bytesOf(claim.Text(requestPath))
}

// resizeIsCurrent tells this request's resize status from what an earlier request left behind.
func resizeIsCurrent(claim kube.Object) bool {
	allocated := claim.Text("status.allocatedResources.storage")
	return allocated == "" || bytesOf(allocated) >= bytesOf(claim.Text(requestPath))
}

func awaitsNode(claim kube.Object) bool {
	return resizeIsCurrent(claim) && (claim.Text("status.allocatedResourceStatuses.storage") == "NodeResizePending" ||
		claim.Get(`status.conditions.#(type=="FileSystemResizePending").status`).String() == "True")
}

func resizeFailure(claim kube.Object) *finding {
	status, allocated := claim.Text("status.allocatedResourceStatuses.storage"), claim.Text("status.allocatedResources.storage")
	final := strings.HasSuffix(status, "Infeasible") || strings.HasSuffix(status, "Failed")
	// After the request was lowered, the failure of the larger one stays until the resizer looks again.
	if !resizePending(claim) || !final || allocated != "" && bytesOf(allocated) != bytesOf(claim.Text(requestPath)) {
		return nil
	}
	return found("resize_failed", "its driver cannot grow it to %s: %s", claim.Text(requestPath), cmp.Or(resizeError(claim), status))
}

func resizeError(claim kube.Object) string {
	return claim.Get(`status.conditions.#(type%"*ResizeError").message`).String()
}
