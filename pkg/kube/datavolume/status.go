package datavolume

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// cloneInvalid is CDI's reason, in a condition or an event, for a clone that does not fit its source.
const cloneInvalid = "CloneValidationFailed"

// history is what the wait remembers. The DataVolume and its claim each tell of the worker, and either may be the first to.
type history struct {
	claim  claimstate.History
	volume cdi.History
	// pauseIsOld says that the phase Paused dates from before this task's new checkpoint.
	pauseIsOld bool
	// staging is the claim that a populator fills. stagingUnread is set while a warm import's has not been looked at.
	staging       pvc.Claim
	stagingUnread bool
}

func (h *history) note(now State) {
	h.claim.Note(now.Claim)
	// A populator's own errors look like crashes on the DataVolume, and only the claim tells them apart.
	if !cdi.UsesPopulator(now.Claim) || now.Volume.Work() != cdi.Clone {
		h.volume.NoteDataVolume(now.Volume)
	}
	h.pauseIsOld = h.pauseIsOld && now.Volume.Phase() == cdi.PhasePaused
}

func (h *history) workerMessage() string {
	return cmp.Or(h.claim.CDI.WorkerMessage, h.volume.WorkerMessage)
}

// judge is pure. A pending verdict has no cause, since finding one takes more reads; see diagnose.
// The two objects come from separate watches, so a success needs both to agree.
func judge(now State, seen history, maxRestarts int64) wait.Verdict {
	volume, claim, ready := now.Volume, now.Claim, now.Volume.Condition("Ready")
	failure := cmp.Or(volume.Failure(claim), cdi.WorkFailure(claim, seen.claim.CDI, maxRestarts), seen.volume.CrashLoop(volume.Work(), maxRestarts))
	switch {
	case claim.Phase() == corev1.ClaimLost:
		return wait.Never("claim_lost", "its claim is Lost, because the volume %q is gone or bound to another claim", claim.Spec.VolumeName)
	case now.IsCollected():
		return judgeFilled(now, seen)
	case ready.Reason == cloneInvalid && !strings.Contains(ready.Message, "snapshot") && !cdi.AwaitsSnapshot(ready.Message):
		// CDI also refuses a snapshot that was made a moment ago, so that one gets StartGrace.
		return final(cloneRefused(volume, ready.Message))
	case now.IsBlocked() && volume.Reconciled():
		return wait.Never("claim_exists", "%s", ForeignClaim(claim))
	case failure.Over() && !volume.Succeeded():
		return failure
	case claim.Terminating():
		// CDI makes the claim again once it is gone.
		return wait.Verdict{}
	case volume.Succeeded() && (claim.Pending() || !cdi.WorkerIsDue(claim)):
		return judgeFilled(now, seen)
	}
	if resize := claimstate.JudgeResize(claim); resize.Status != wait.Ready {
		return resize
	}
	return judgeUnfilled(now, seen)
}

func judgeFilled(now State, seen history) wait.Verdict {
	switch claim := now.Claim; {
	case !claim.Bound() && seen.claim.WaitsForConsumer && !claimstate.AboutToBind(claim):
		return claimstate.Ready(claimstate.AwaitingConsumer)
	case !claim.Bound():
		return wait.Verdict{}
	case seen.claim.Resizing:
		return claimstate.JudgeResize(claim)
	case now.IsAdopted():
		return claimstate.Ready(adopted)
	}
	return claimstate.Ready(claimstate.Populated)
}

// awaitsConsumer reports whether CDI leaves the disk empty until a pod uses it.
func awaitsConsumer(d State) bool {
	phase := d.Volume.Phase()
	// Without populators, the phase also shows for a moment when immediate binding was asked for.
	return (phase == cdi.PhaseWaitForFirstConsumer || phase == cdi.PhasePendingPopulation) &&
		!d.Volume.Annotation(cdi.ImmediateBinding).Exists() && d.Claim.Pending() && !claimstate.AboutToBind(d.Claim)
}

// judgeUnfilled finds the states in which CDI waits for someone else.
func judgeUnfilled(now State, seen history) wait.Verdict {
	volume, claim := now.Volume, now.Claim
	switch uploaded := cdi.WorkOf(claim) != cdi.NoWork && !cdi.WorkerIsDue(claim); {
	case volume.Phase() == cdi.PhaseUploadReady && !uploaded:
		return claimstate.Ready(claimstate.UploadReady)
	case awaitsConsumer(now):
		return claimstate.Ready(claimstate.AwaitingConsumer)
	case volume.Phase() == cdi.PhasePaused && !IsFinal(volume) && hasCaughtUp(now, seen):
		return claimstate.Ready(paused)
	}
	return wait.Verdict{}
}

// hasCaughtUp reports whether the last checkpoint is copied. CDI also shows Paused between two that it has been given.
func hasCaughtUp(now State, seen history) bool {
	for _, claim := range []pvc.Claim{seen.staging, now.Claim} {
		if cdi.TracksCheckpoints(claim) {
			return cdi.HasCopied(claim, LastCheckpoint(now.Volume))
		}
	}
	return now.Claim.Exists() && !seen.stagingUnread && !seen.pauseIsOld
}

// JudgeAlone is for one who has not read the claim. Only a success and a failure are certain from the DataVolume alone,
// so the other ends count only with noClaim, which says that the claim cannot be read.
func JudgeAlone(volume cdi.DataVolume, noClaim bool) wait.Verdict {
	phase := volume.Phase()
	defers := (phase == cdi.PhaseWaitForFirstConsumer || phase == cdi.PhasePendingPopulation) && !volume.Annotation(cdi.ImmediateBinding).Exists()
	if volume.Succeeded() || noClaim && (defers || phase == cdi.PhaseUploadReady || phase == cdi.PhasePaused && !IsFinal(volume)) {
		return wait.Done
	}
	return cmp.Or(volume.Failure(pvc.Claim{}), volume.WorkerProblem(pvc.Evidence{}),
		wait.NotYet(string(volume.Work())+"_unfinished", "CDI's %s is %s", volume.Work(), volume.State()))
}

func nameSource(clone cdi.DataVolume) string {
	kind, settings := SourceOf(clone)
	if kind == "source_ref" {
		return "DataSource " + ReferenceIn(settings, clone).String()
	}
	return "source " + ReferenceIn(settings, clone).String()
}

// summarize is the disk's state in the progress line, and in last_seen.
func summarize(now State) string {
	volume, claim := now.Volume, now.Claim
	switch {
	case !volume.Exists() && !claim.Exists():
		return "absent"
	case now.IsLeaving():
		return "terminating"
	case !volume.Exists(), volume.Succeeded():
		return "claim " + claimstate.Summarize(claim)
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
