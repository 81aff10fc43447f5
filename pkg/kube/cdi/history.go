package cdi

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

const crashLoop = "CrashLoopBackOff"

// History is what a wait remembers of CDI's work. It counts the workers' restarts for itself: the count on the claim
// never falls, so on its own it would hold a deleted pod's crashes against the next pod.
type History struct {
	// WorkerMessage is the last thing that a crashed worker said. CDI blanks it each time the worker runs again.
	WorkerMessage string

	// restartsAtStart is the claim's count when the wait began, and restartsSince what it has gained.
	restartsAtStart, restartsSince int64
	// crashesSeen is how often this wait saw a worker go down.
	crashesSeen int64
	// downPods holds the restarts of each live pod that is down.
	downPods              map[kube.Ref]int64
	started, workerIsDown bool
	// cloneRefusal is why CDI will not start the clone.
	cloneRefusal string
}

// NoteClaim takes each version of the claim that the wait sees.
func (h *History) NoteClaim(claim pvc.Claim) {
	count, _ := strconv.ParseInt(claim.Annotations[workerRestarts], 10, 64)
	report := workerThatIs(claim, workerCrashed)
	if claim.Has(cloneError) {
		// The populator reports an error of its own, such as a conflict, as if a worker had crashed.
		report = workerReport{}
	}
	h.note(count, report, WorkOf(claim))
}

// NoteDataVolume is NoteClaim for a History that follows the DataVolume.
func (h *History) NoteDataVolume(volume DataVolume) {
	h.note(volume.Restarts(), volume.worker(), volume.Work())
}

func (h *History) note(count int64, report workerReport, work Work) {
	down := report.status == workerCrashed
	if !h.started {
		h.restartsAtStart = count
	} else if down && !h.workerIsDown {
		h.crashesSeen++
	}
	h.started, h.workerIsDown, h.restartsSince = true, down, count-h.restartsAtStart
	// Older releases pass on the kubelet's words about backing off, which would hide the worker's own.
	if down && report.reason != crashLoop {
		h.WorkerMessage = cmp.Or(report.message, report.reason)
	}
	// CDI answers an importer's first OOM kill with a pod that bypasses the page cache.
	if report.reason == "OOMKilled" && work == Import && h.crashesSeen <= 1 {
		h.restartsSince = 0
	}
}

// HasEarlierRestarts reports restarts from before the wait. Only a worker pod knows whether they are its own.
func (h *History) HasEarlierRestarts() bool { return h.restartsAtStart != 0 }

// NotePod takes a live worker pod, or the zero Object when there is none.
func (h *History) NotePod(ref kube.Ref, object kube.Object) {
	if h.downPods == nil {
		h.downPods = map[kube.Ref]int64{}
	}
	delete(h.downPods, ref)
	pod := kube.Decode[pvc.Pod](object)
	if pod.DeletionTimestamp != nil || len(pod.Status.Containers) == 0 {
		return
	}
	container := pod.Status.Containers[0]
	ended, waiting := container.State.Terminated, container.State.Waiting
	if ended != nil && ended.ExitCode != 0 || waiting != nil && waiting.Reason == crashLoop {
		h.downPods[ref] = container.Restarts
	}
}

// NoteEvent takes an event of the claim. An event is CDI's only word on a clone that does not fit its source.
func (h *History) NoteEvent(event *corev1.Event) {
	if event.Reason == "ErrIncompatiblePVC" {
		h.cloneRefusal = event.Message
	}
}

// CrashLoop fails a worker that is down and has been restarted that often, and otherwise returns the zero Verdict.
func (h *History) CrashLoop(work Work, maxRestarts int64) wait.Verdict {
	restarts := max(h.restartsSince, h.crashesSeen-1)
	for _, ofPod := range h.downPods {
		restarts = max(restarts, ofPod)
	}
	if !h.workerIsDown || restarts < max(maxRestarts, 1) {
		return wait.Verdict{}
	}
	return wait.Never(string(work)+"_failed", "CDI's %s keeps failing (%d restarts)", work, restarts)
}
