package kubevirtdatavolume

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/readiness"
	"settle/pkg/wait"
)

// cloneInvalid is CDI's reason, in a condition or an event, for a clone that does not fit its source.
const cloneInvalid = "CloneValidationFailed"

// history is what the wait remembers. The DataVolume and its claim each tell of the worker, and either may be the first to.
type history struct {
	claim  readiness.History
	volume cdi.History
	// pauseIsOld says that the phase Paused dates from before this task's new checkpoint.
	pauseIsOld bool
	// staging is the claim that a populator fills. stagingUnread is set while a warm import's has not been looked at.
	staging       pvc.Claim
	stagingUnread bool
}

func (h *history) note(now disk) {
	h.claim.Note(now.claim)
	// A populator's own errors look like crashes on the DataVolume, and only the claim tells them apart.
	if !cdi.UsesPopulator(now.claim) || now.volume.Work() != cdi.Clone {
		h.volume.NoteDataVolume(now.volume)
	}
	h.pauseIsOld = h.pauseIsOld && now.volume.Phase() == cdi.PhasePaused
}

func (h *history) workerMessage() string {
	return cmp.Or(h.claim.CDI.WorkerMessage, h.volume.WorkerMessage)
}

// judge is pure. A pending verdict has no cause, since finding one takes more reads; see diagnose.
// The two objects come from separate watches, so a success needs both to agree.
func judge(now disk, seen history, maxRestarts int64) wait.Verdict {
	volume, claim := now.volume, now.claim
	if now.isCollected() {
		return cmp.Or(lost(claim), judgeFilled(now, seen))
	}
	if failure := cmp.Or(lost(claim), deadEnd(now), workFailure(now, seen, maxRestarts)); failure.Over() {
		return failure
	}
	switch {
	case claim.Terminating():
		// CDI makes the claim again once it is gone.
		return wait.Verdict{}
	case volume.Succeeded() && (claim.Pending() || !cdi.WorkerIsDue(claim)):
		return judgeFilled(now, seen)
	}
	if resize := readiness.JudgeResize(claim); resize.Status != wait.Ready {
		return resize
	}
	return judgeUnfilled(now, seen)
}

func judgeFilled(now disk, seen history) wait.Verdict {
	switch claim := now.claim; {
	case !claim.Bound() && seen.claim.WaitsForConsumer && !readiness.AboutToBind(claim):
		return readiness.Ready(readiness.AwaitingConsumer)
	case !claim.Bound():
		return wait.Verdict{}
	case seen.claim.Resizing:
		return readiness.JudgeResize(claim)
	case now.isAdopted():
		return readiness.Ready(adopted)
	}
	return readiness.Ready(readiness.Populated)
}

// awaitsConsumer reports whether CDI leaves the disk empty until a pod uses it.
func (d disk) awaitsConsumer() bool {
	phase := d.volume.Phase()
	// Without populators, the phase also shows for a moment when immediate binding was asked for.
	return (phase == cdi.PhaseWaitForFirstConsumer || phase == cdi.PhasePendingPopulation) &&
		!d.volume.Annotation(cdi.ImmediateBinding).Exists() && d.claim.Pending() && !readiness.AboutToBind(d.claim)
}

// judgeUnfilled finds the states in which CDI waits for someone else.
func judgeUnfilled(now disk, seen history) wait.Verdict {
	volume, claim := now.volume, now.claim
	switch volume.Phase() {
	case cdi.PhaseUploadReady:
		if uploaded := cdi.WorkOf(claim) != cdi.NoWork && !cdi.WorkerIsDue(claim); !uploaded {
			return readiness.Ready(readiness.UploadReady)
		}
	case cdi.PhaseWaitForFirstConsumer, cdi.PhasePendingPopulation:
		if now.awaitsConsumer() {
			return readiness.Ready(readiness.AwaitingConsumer)
		}
	case cdi.PhasePaused:
		if !isFinal(volume) && hasCaughtUp(now, seen) {
			return readiness.Ready(paused)
		}
	}
	return wait.Verdict{}
}

// hasCaughtUp reports whether the last checkpoint is copied. CDI also shows Paused between two that it has been given.
func hasCaughtUp(now disk, seen history) bool {
	for _, claim := range []pvc.Claim{seen.staging, now.claim} {
		if cdi.TracksCheckpoints(claim) {
			return cdi.HasCopied(claim, lastCheckpoint(now.volume))
		}
	}
	return now.claim.Exists() && !seen.stagingUnread && !seen.pauseIsOld
}

func lost(claim pvc.Claim) wait.Verdict {
	if claim.Phase() != corev1.ClaimLost {
		return wait.Verdict{}
	}
	return wait.Never("claim_lost", "its claim is Lost, because the volume %q is gone or bound to another claim", claim.Spec.VolumeName)
}

// deadEnd finds a DataVolume that CDI will never start.
func deadEnd(now disk) wait.Verdict {
	volume := now.volume
	switch ready := volume.Condition("Ready"); {
	case ready.Reason == cloneInvalid && !strings.Contains(ready.Message, "snapshot") && !cdi.AwaitsSnapshot(ready.Message):
		// CDI also refuses a snapshot that was made a moment ago, so that one gets startGrace.
		return final(cloneRefused(volume, ready.Message))
	case now.isBlocked() && volume.Reconciled():
		return wait.Never("claim_exists", "%s", foreignClaim(now.claim))
	}
	return wait.Verdict{}
}

func sourceNoun(kind string) string {
	if kind == "source_ref" {
		return "DataSource"
	}
	return "source"
}

func workFailure(now disk, seen history, maxRestarts int64) wait.Verdict {
	if now.volume.Succeeded() {
		return wait.Verdict{}
	}
	return cmp.Or(now.volume.Failure(now.claim), cdi.WorkFailure(now.claim, seen.claim.CDI, maxRestarts), seen.volume.CrashLoop(now.volume.Work(), maxRestarts))
}

// summarize is the disk's state in the progress line, and in last_seen.
func summarize(now disk) string {
	volume, claim := now.volume, now.claim
	switch {
	case !volume.Exists() && !claim.Exists():
		return "absent"
	case now.isLeaving():
		return "terminating"
	case !volume.Exists(), volume.Succeeded():
		return "claim " + readiness.Summarize(claim)
	}
	state := volume.State()
	if running := volume.Condition("Running"); !running.True && running.Reason != "" {
		state += ", " + running.Reason
	}
	if volume.Restarts() > 0 {
		state += fmt.Sprintf(", restart %d", volume.Restarts())
	}
	return state
}
