package datavolume

import (
	"cmp"
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/claimstate"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// evidence is a claim's, with the DataVolume's phase and conditions in place of the claim's own.
type evidence struct {
	pvc.Evidence
	VolumePhase      string                            `json:"phase"`
	VolumeConditions []any                             `json:"conditions"`
	Progress         string                            `json:"progress,omitempty"`
	Restarts         int64                             `json:"restarts"`
	ClaimPhase       corev1.PersistentVolumeClaimPhase `json:"claim_phase"`

	origin origin
}

func evidenceFrom(now State, ofClaim pvc.Evidence) evidence {
	conditions, _ := now.Volume.Get("status.conditions").Value().([]any)
	return evidence{
		Evidence: ofClaim, ClaimPhase: ofClaim.Phase, VolumePhase: now.Volume.Phase(), VolumeConditions: append([]any{}, conditions...),
		Progress: now.Volume.Progress(), Restarts: now.Volume.Restarts(),
	}
}

func (e evidence) shown() evidence {
	e.Evidence = e.Shown()
	return e
}

// gather reads what may explain the disk. Whatever cannot be read is left out.
func (t *Task) gather(ctx context.Context, workerMessage string) evidence {
	facts := evidenceFrom(t.State, claimstate.Gather(ctx, t.Client, t.Claim, t.Volume.Object, workerMessage))
	if !t.Volume.Exists() || t.Volume.Succeeded() || t.IsLeaving() {
		return facts
	}
	if class := ClaimOf(t.Volume).Class(); !t.Claim.Exists() && class != "" {
		facts.ReadClass(ctx, t.Client, class)
	}
	found := t.findOrigin(ctx, t.Volume, &facts.Evidence)
	if cdi.AwaitsFilling(found.claim) {
		found.facts = claimstate.Gather(ctx, t.Client, found.claim, kube.Object{}, "")
	}
	facts.origin = found
	return facts
}

// diagnose says why a disk is still not ready, or not gone. It is pure, and always finds something to say.
func diagnose(now State, facts evidence) wait.Verdict {
	volume, claim := now.Volume, now.Claim
	switch {
	case volume.Terminating():
		return wait.NotYet("finalizer_blocks_delete", "its DataVolume is held by the finalizers %s", volume.Get("metadata.finalizers"))
	case claim.Terminating():
		why := claimstate.WhyNotGone(facts.Evidence)
		return wait.NotYet(why.Cause, "its claim is being deleted, and %s", why.Message)
	case now.IsLeaving():
		return wait.NotYet("claim_left_behind", "its DataVolume is gone, and Kubernetes has not removed the claim. Check that the garbage collector runs")
	case claimstate.ResizePending(claim), now.IsCollected(), volume.Succeeded() && claim.Exists():
		return claimstate.Diagnose(claim, facts.Evidence)
	}
	found := cmp.Or(populatorError(now, facts), whatIsLacking(now, facts), unreadySource(volume, facts.origin))
	bound, problem := volume.Condition("Bound"), volume.WorkerProblem(facts.Evidence)
	isPaused, last := volume.Phase() == cdi.PhasePaused, LastCheckpoint(volume)
	switch {
	case found.Cause != "":
		return found
	case bound.Reason == "ErrExceededQuota":
		return wait.NotYet("cdi_blocked", "CDI cannot start the %s: a quota refuses its claim (%s)", volume.Work(), bound.Message)
	case isPaused && IsFinal(volume) && cdi.HasCopied(claim, last) && !cdi.ReachedFinalCheckpoint(claim):
		return wait.NotYet("import_unfinished", "CDI copied the checkpoint %s before it was called final, and stays paused. Add one more checkpoint", last)
	case isPaused:
		return wait.NotYet("import_unfinished", "CDI is still paused, and has not taken up the checkpoint %s", last)
	case !claim.Exists():
		return cmp.Or(cdi.SourceInUse(facts.Evidence), whyNoClaim(volume, facts))
	case problem.Cause != "" && !cdi.WorkerStarted(claim):
		return problem
	}
	return whyClaimIsUnfilled(now, facts)
}

func whyClaimIsUnfilled(now State, facts evidence) wait.Verdict {
	var found wait.Verdict
	switch claim := now.Claim; {
	case claim.Pending() && !cdi.UsesPopulator(claim):
		found = claimstate.Diagnose(claim, facts.Evidence)
	case cdi.AwaitsFilling(claim):
		found = cdi.WhyUnfilled(claim, facts.Evidence)
	default:
		return cmp.Or(cdi.SourceInUse(facts.Evidence), unfinished(now.Volume, facts))
	}
	// Without populators, only the DataVolume has the percentage.
	if atWork := unfinished(now.Volume, facts); found.Cause == atWork.Cause && now.Volume.Progress() != "" && !cdi.UsesPopulator(now.Claim) {
		return atWork
	}
	return found
}

// whatIsLacking finds something that the DataVolume needs and that nothing is about to supply. Otherwise it returns the zero Verdict.
func whatIsLacking(now State, facts evidence) wait.Verdict {
	ready, class, source := now.Volume.Condition("Ready"), facts.StorageClass, facts.origin
	invalid := ready.Reason == "ErrClaimNotValid"
	awaitsClass := invalid || now.Claim.Exists() && now.Claim.Pending() && now.Claim.Spec.VolumeName == "" && now.Claim.Provisioner() == ""
	switch {
	case now.Volume.Phase() == "" && facts.Latest("ErrResourceExists").Reason != "" && now.HasForeignClaim():
		return wait.NotYet("claim_exists", "%s", ForeignClaim(now.Claim))
	case source.dataSourceMissing:
		return wait.NotYet("data_source_missing", "its DataSource %s does not exist", source.dataSource)
	case awaitsClass && class.Name != "" && class.Exists != nil && !*class.Exists:
		return wait.NotYet("class_missing", "its StorageClass %q does not exist", class.Name)
	case invalid:
		return whyClaimIsInvalid(ready.Message, class)
	case source.volume.Exists(), source.exists():
		// The source is there, or is being made.
	case source.read && (ready.Reason == "CloneWithoutSource" || now.Claim.Exists() && !cdi.WorkerStarted(now.Claim)):
		return wait.NotYet("clone_source_missing", "%s does not exist", source.describe())
	case ready.Reason == "CloneWithoutSource":
		return wait.NotYet("clone_source_missing", "CDI cannot find what to copy for its %s: %s", nameSource(now.Volume), ready.Message)
	}
	return invalidClone(now, facts)
}

// whyClaimIsInvalid rewords CDI, which speaks of an access mode also when it is the class that is missing.
func whyClaimIsInvalid(said string, class pvc.ClassFacts) wait.Verdict {
	noClass := strings.Contains(said, "no storageClass")
	switch {
	case noClass && class.Found():
		// It has just been made.
		return wait.Verdict{}
	case noClass && class.Name == "":
		return wait.NotYet("class_missing", "it names no StorageClass, and the cluster has no default one. Name a class, or give its access modes (CDI said: %s)", said)
	case noClass:
		return wait.NotYet("class_missing", "CDI does not find its StorageClass %q (CDI said: %s)", class.Name, said)
	case strings.Contains(said, "accessMode"):
		return wait.NotYet("access_mode_missing", "it has no access mode, and the StorageProfile of its class offers none (CDI said: %s). "+
			"Complete the profile, or delete the disk and make it with access_modes", said)
	}
	return wait.NotYet("claim_invalid", "CDI cannot make its claim: %s", said)
}

func unreadySource(clone cdi.DataVolume, source origin) wait.Verdict {
	said := clone.Condition("Ready").Message
	switch {
	case source.snapshot.Exists() && !source.snapshot.Get("status.readyToUse").Bool():
		return wait.NotYet("clone_source_unfilled", "%s is a snapshot that is not ready: %s", source.describe(),
			cmp.Or(source.snapshot.Text("status.error.message"), "the CSI driver has not finished it"))
	case cdi.AwaitsSnapshot(said):
		return wait.NotYet("clone_source_unfilled", "its snapshot is not ready (CDI said: %s)", said)
	case source.dataSourceEmpty:
		return wait.NotYet("clone_source_unfilled", "its DataSource %s names no claim or snapshot yet", source.dataSource)
	case source.volume.Exists() && !source.claim.Exists():
		return wait.NotYet("clone_source_unfilled", "%s has no claim yet; its DataVolume is %s", source.describe(), source.volume.State())
	case cdi.AwaitsFilling(source.claim):
		return wait.NotYet("clone_source_unfilled", "%s is not filled: %s", source.describe(), claimstate.WhySourceIsEmpty(source.claim, source.facts).Message)
	}
	return wait.Verdict{}
}

func whyNoClaim(volume cdi.DataVolume, facts evidence) wait.Verdict {
	if volume.Reconciled() {
		return unfinished(volume, facts)
	}
	const advice = "CDI has not taken up its DataVolume. Check that CDI is installed and running"
	if dataSource := facts.origin.dataSource; dataSource.Name != "" {
		return wait.NotYet("cdi_silent", advice+", and that the DataSource %s is ready", dataSource)
	}
	return wait.NotYet("cdi_silent", advice)
}

func unfinished(volume cdi.DataVolume, facts evidence) wait.Verdict {
	state := volume.State()
	if said := volume.Condition("Ready").Message; said != "" {
		state += " (" + said + ")"
	}
	if facts.ClaimPhase == "" {
		state += ", and it has no claim"
	}
	return cdi.WithWorkerMessage(wait.NotYet(string(volume.Work())+"_unfinished", "CDI's %s is %s", volume.Work(), state), facts.Evidence)
}
