package cdi

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube/pvc"
	"settle/pkg/optional"
	"settle/pkg/wait"
)

// Work is what CDI has been asked to do with a claim.
type Work string

// The kinds of work.
const (
	NoWork Work = ""
	Import Work = "import"
	Upload Work = "upload"
	Clone  Work = "clone"
)

// populatorWork is the work that a dataSourceRef asks of CDI's populators.
func populatorWork(claim pvc.Claim) Work {
	source := claim.Spec.DataSourceRef
	if source == nil || optional.ValueOr(source.APIGroup, "") != group {
		return NoWork
	}
	return map[string]Work{"VolumeImportSource": Import, "VolumeUploadSource": Upload, "VolumeCloneSource": Clone}[source.Kind]
}

// UsesPopulator reports whether CDI fills a staging claim, and then moves its volume to this one.
func UsesPopulator(claim pvc.Claim) bool { return populatorWork(claim) != NoWork }

// WorkOf is the work that the claim asks for, done or not.
func WorkOf(claim pvc.Claim) Work {
	switch {
	case UsesPopulator(claim):
		return populatorWork(claim)
	case claim.Has(CloneRequest):
		return Clone
	case claim.Has(UploadTarget):
		return Upload
	case claim.Has(ImportSource), claim.Has(ImportEndpoint):
		return Import
	}
	return NoWork
}

// filled reports whether CDI's work is done.
func filled(claim pvc.Claim) bool {
	switch {
	case claim.Has(populatedFor):
		return true
	case UsesPopulator(claim):
		// A populator binds this claim last.
		return claim.Bound()
	case WorkOf(claim) == Clone:
		// The worker succeeds before the source's pod has ended.
		return claim.IsTrue(cloneDone)
	}
	return workerPhaseOf(claim) == corev1.PodSucceeded && !awaitsCheckpoint(claim)
}

// AwaitsFilling reports whether CDI has work left on the claim.
func AwaitsFilling(claim pvc.Claim) bool { return WorkOf(claim) != NoWork && !filled(claim) }

// ReadyForUpload reports whether the pod that receives an upload is ready.
func ReadyForUpload(claim pvc.Claim) bool {
	return WorkOf(claim) == Upload && claim.IsTrue(workerReady)
}

// WillConsume reports whether CDI's own pod will be the first to use the claim, and so get it bound.
func WillConsume(claim pvc.Claim) bool {
	return WorkOf(claim) != NoWork && (claim.Has(ImmediateBinding) || claim.Has(workerPhase))
}

// awaitsCheckpoint reports a warm import that has more to copy. Its worker succeeds after each checkpoint.
func awaitsCheckpoint(claim pvc.Claim) bool {
	current := claim.Annotations[currentCheckpoint]
	finalIsCopied := claim.IsTrue(finalCheckpoint) && claim.Has(copiedCheckpointPrefix+current)
	return current != "" && !finalIsCopied && !claim.Has(checkpointsDone)
}

// WorkFailure finds what waiting cannot cure, and otherwise returns the zero Verdict.
// The worker's phase Failed is no such thing: CDI sets it on any error in making its pod, and tries again.
func WorkFailure(claim pvc.Claim, seen History, maxRestarts int64) wait.Verdict {
	work := WorkOf(claim)
	switch {
	case !AwaitsFilling(claim):
		return wait.Verdict{}
	case claim.IsTrue(fatalError):
		return wait.Never(string(work)+"_failed", "CDI's %s failed", work)
	case workerPhaseOf(claim) == corev1.PodSucceeded:
		return wait.Verdict{}
	case seen.cloneRefusal != "":
		return wait.Never("clone_impossible", "CDI refuses the clone: %s", seen.cloneRefusal)
	}
	return seen.CrashLoop(work, maxRestarts)
}

// State words how far the work has got, as in "Running at 12%".
func State(claim pvc.Claim) string {
	state := cmp.Or(claim.Annotations[clonePhase], claim.Annotations[workerPhase], "not started")
	if done := percentDone(claim); done != "" {
		state += " at " + done
	}
	return state
}

func percentDone(claim pvc.Claim) string {
	if !strings.HasSuffix(claim.Annotations[progress], "%") {
		return ""
	}
	return claim.Annotations[progress]
}

// DataVolumeOf names the DataVolume that controls the claim, if one does.
func DataVolumeOf(claim pvc.Claim) string { return claim.JSON.ControlledBy("DataVolume") }

// Percentage words the work on a claim for the console, as in "import 62%". It is "" unless the work goes on and has a figure.
func Percentage(claim pvc.Claim) string {
	if !AwaitsFilling(claim) || claim.Terminating() || workerPhaseOf(claim) == corev1.PodFailed {
		return ""
	}
	return wholePercent(WorkOf(claim), percentDone(claim))
}

// wholePercent rounds down, so that work which is not done never shows 100%.
func wholePercent(work Work, progress string) string {
	if progress == "" {
		return ""
	}
	whole, _, _ := strings.Cut(strings.TrimSuffix(progress, "%"), ".")
	return string(work) + " " + whole + "%"
}
