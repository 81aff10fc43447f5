package pvc

import (
	"cmp"

	"settle/pkg/kube"
)

// crashHistory counts the restarts of CDI's workers. The count on the claim never falls, so on its own it would
// hold a deleted pod's crashes against the next pod.
type crashHistory struct {
	// message is the last thing that a crashed worker said. CDI blanks it each time the worker runs again.
	message string
	// inherited is the claim's count at the first sight, and risen what it has gained since.
	inherited, risen int64
	// seen is how often this wait saw a worker go down.
	seen int64
	// downPods holds the restarts of each live pod that is down.
	downPods    map[kube.Ref]int64
	noted, down bool
}

func (h *crashHistory) note(claim kube.Object) {
	count := claim.Annotation(workerRestarts).Int()
	report, down := workerThatIs(claim, workerCrashed)
	if !h.noted {
		h.inherited = count
	} else if down && !h.down {
		h.seen++
	}
	h.noted, h.down, h.risen = true, down, count-h.inherited
	// Older releases pass on the kubelet's words about backing off, which would hide the worker's own.
	if down && report.reason != "CrashLoopBackOff" {
		h.message = cmp.Or(report.message, report.reason)
	}
	// CDI answers an importer's first OOM kill with a pod that bypasses the page cache.
	if report.reason == "OOMKilled" && workOf(claim) == importWork && h.seen <= 1 {
		h.risen = 0
	}
}

// notePod takes a live worker pod, or the zero Object when there is none.
func (h *crashHistory) notePod(ref kube.Ref, pod kube.Object) {
	container := pod.Get("status.containerStatuses.0")
	down := container.Get("state.terminated.exitCode").Int() != 0 || container.Get("state.waiting.reason").String() == "CrashLoopBackOff"
	if h.downPods == nil {
		h.downPods = map[kube.Ref]int64{}
	}
	delete(h.downPods, ref)
	if down && !pod.Terminating() {
		h.downPods[ref] = container.Get("restartCount").Int()
	}
}

// restartsWhileDown is how often the worker that is down now has been restarted, or 0 if none is down.
func (h *crashHistory) restartsWhileDown() int64 {
	if !h.down {
		return 0
	}
	restarts := max(h.risen, h.seen-1)
	for _, ofPod := range h.downPods {
		restarts = max(restarts, ofPod)
	}
	return restarts
}
