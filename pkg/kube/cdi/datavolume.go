package cdi

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/wait"
)

// APIVersion is that of CDI's resources.
const APIVersion = group + "/v1beta1"

// CDI's resources.
var (
	DataVolumes = kube.Resource{API: "apis/" + APIVersion, Plural: "datavolumes"}
	DataSources = kube.Resource{API: "apis/" + APIVersion, Plural: "datasources"}
)

// The phases of a DataVolume that mean more than "at work".
const (
	PhasePending              = "Pending"
	PhaseWaitForFirstConsumer = "WaitForFirstConsumer"
	PhasePendingPopulation    = "PendingPopulation"
	PhaseUploadReady          = "UploadReady"
	PhasePaused               = "Paused"
	PhaseSucceeded            = "Succeeded"
	PhaseFailed               = "Failed"
)

// DataVolume is one as it was read or planned. The zero value does not exist.
type DataVolume struct{ kube.Object }

// Condition is one of a DataVolume's: Bound, Ready or Running.
type Condition struct {
	True            bool
	Reason, Message string
}

// Condition is zero if the DataVolume has none of that type.
func (v DataVolume) Condition(kind string) Condition {
	found := v.Get(`status.conditions.#(type=="` + kind + `")`)
	return Condition{found.Get("status").Str == "True", found.Get("reason").Str, found.Get("message").Str}
}

// Phase is empty until CDI has made the claim, and sometimes for a moment after that.
func (v DataVolume) Phase() string { return v.Text("status.phase") }

// Succeeded reports whether CDI calls its work done. With populators that comes before the claim is bound.
func (v DataVolume) Succeeded() bool { return v.Phase() == PhaseSucceeded && v.Condition("Ready").True }

// Reconciled reports whether CDI has written any status.
func (v DataVolume) Reconciled() bool {
	return v.Phase() != "" || v.Get("status.conditions.0").Exists()
}

// Restarts is the highest count that any of its workers has reached.
func (v DataVolume) Restarts() int64 { return v.Get("status.restartCount").Int() }

// Progress is a percentage such as 12.5%, or "" if CDI gives none.
func (v DataVolume) Progress() string {
	if progress := v.Text("status.progress"); strings.HasSuffix(progress, "%") {
		return progress
	}
	return ""
}

// State words how far the work has got, as in "ImportInProgress 12.5%".
func (v DataVolume) State() string {
	return strings.TrimSpace(cmp.Or(v.Phase(), v.Condition("Ready").Reason, "not started") + " " + v.Progress())
}

// Work is Import also for a blank disk, and for one that another populator fills.
func (v DataVolume) Work() Work {
	switch {
	case v.Get("spec.sourceRef").Exists(), v.Get("spec.source.pvc").Exists(), v.Get("spec.source.snapshot").Exists():
		return Clone
	case v.Get("spec.source.upload").Exists():
		return Upload
	}
	return Import
}

// Storage is the part of the spec that describes the claim, in either of its forms.
func (v DataVolume) Storage() kube.Object {
	if older := v.Part("spec.pvc"); older.Exists() {
		return older
	}
	return v.Part("spec.storage")
}

// worker reads the condition Running. For a clone it may join the reasons of both pods, and the worse one counts.
func (v DataVolume) worker() workerReport {
	running := v.Condition("Running")
	report := workerReport{message: running.Message}
	if running.True {
		return report
	}
	for reason := range strings.SplitSeq(running.Reason, " and ") {
		if status := statusOf(reason, running.Message, v.Work()); status > report.status {
			report.status, report.reason = status, reason
		}
	}
	return report
}

// Failure finds the phase Failed, and otherwise returns the zero Verdict.
// A pod that CDI could not make may show as Failed too, and CDI tries that again.
func (v DataVolume) Failure(claim pvc.Claim) wait.Verdict {
	if v.Phase() != PhaseFailed || v.worker().status == workerRefused {
		return wait.Verdict{}
	}
	failure := wait.Never(string(v.Work())+"_failed", "CDI's %s failed", v.Work())
	if said := cmp.Or(claim.Annotations[cloneError], v.Condition("Ready").Message); said != "" {
		failure.Message += ": " + said
	}
	return failure
}

// WorkerProblem says what keeps the worker from running, as far as the DataVolume tells. The claim may tell more.
func (v DataVolume) WorkerProblem(facts pvc.Evidence) wait.Verdict {
	switch report := v.worker(); report.status {
	case workerRefused, workerMisconfigured:
		return refusal(v.Work(), report.reason, report.message, facts)
	case workerLacksImage:
		return cannotPull(report)
	}
	return wait.Verdict{}
}

// LacksImage reports whether the kubelet cannot pull the worker's image.
func (v DataVolume) LacksImage() bool { return v.worker().status == workerLacksImage }

// MaskSecrets masks its URL's secrets, its headers and its clone tokens.
func (v DataVolume) MaskSecrets(run *ansible.Run) {
	for _, source := range v.Get("spec.source").Map() {
		run.AddURL(source.Get("url").String())
	}
	for _, secret := range append(v.Get("spec.source.http.extraHeaders").Array(), v.Annotation(cloneToken), v.Annotation(extendedCloneToken)) {
		run.AddSecret(secret.Str)
	}
}

// IsCollected reports whether the claim says that a DataVolume of its name has filled it.
// CDI marks it so before it removes a finished DataVolume, and so does a restore from a backup.
func IsCollected(claim pvc.Claim) bool {
	return claim.Exists() && claim.Annotations[populatedFor] == claim.Name
}

// BelongsToDataVolume reports whether a DataVolume of the claim's name controls it.
func BelongsToDataVolume(claim pvc.Claim) bool {
	return claim.Exists() && DataVolumeOf(claim) == claim.Name
}

// MadeForDataVolume reports whether CDI made the claim, whoever owns it now.
func MadeForDataVolume(claim pvc.Claim) bool { return claim.Has(createdFor) }

// MayAdopt reports whether the DataVolume allows CDI to take a claim of its name as it is.
func (v DataVolume) MayAdopt() bool { return v.Annotation(AllowAdoption).Bool() }

// HasAdopted reports a claim that CDI takes as it is, by the DataVolume's leave or by its gate DataVolumeClaimAdoption.
func (v DataVolume) HasAdopted(claim pvc.Claim) bool {
	if !claim.Exists() || MadeForDataVolume(claim) && claim.Annotations[createdFor] == v.UID() {
		return false
	}
	// Older releases do not mark the claims that they make, so the lack of a mark is not enough.
	asksForNothing := WorkOf(claim) == NoWork && claim.Spec.DataSourceRef == nil && !IsCollected(claim)
	cameFirst := claim.CreationTimestamp.Time.Before(v.Get("metadata.creationTimestamp").Time())
	return v.MayAdopt() || v.Succeeded() && asksForNothing && (cameFirst || claim.Pending())
}

// ContentType is kubevirt or archive.
func (v DataVolume) ContentType() string { return cmp.Or(v.Text("spec.contentType"), "kubevirt") }

// WorkerIsDue reports whether the claim still waits for its worker to succeed, whatever its DataVolume says.
func WorkerIsDue(claim pvc.Claim) bool {
	return AwaitsFilling(claim) && workerPhaseOf(claim) != corev1.PodSucceeded
}

// CloneError is what the clone's populator last met, until a try succeeds.
// A conflict with another writer is left out, and so is a snapshot that is not ready yet.
func CloneError(claim pvc.Claim) string {
	said := claim.Annotations[cloneError]
	if !AwaitsFilling(claim) || strings.Contains(said, "the object has been modified") || AwaitsSnapshot(said) {
		return ""
	}
	return said
}

// IsPreallocated reports whether CDI was asked to allocate the whole disk.
func IsPreallocated(claim pvc.Claim) bool { return claim.IsTrue(preallocationRequested) }

// TracksCheckpoints reports whether the claim records which checkpoints are copied. With populators the staging claim does.
func TracksCheckpoints(claim pvc.Claim) bool {
	return claim.Has(currentCheckpoint) && !UsesPopulator(claim)
}

// HasCopied reports whether a claim that TracksCheckpoints holds that one.
func HasCopied(claim pvc.Claim, checkpoint string) bool {
	return claim.Has(copiedCheckpointPrefix + checkpoint)
}

// HasStarted reports whether a claim that TracksCheckpoints is being given that one, or holds it.
func HasStarted(claim pvc.Claim, checkpoint string) bool {
	return claim.Annotations[currentCheckpoint] == checkpoint || HasCopied(claim, checkpoint)
}

// ReachedFinalCheckpoint reports whether CDI has begun the last copy of a warm import.
func ReachedFinalCheckpoint(claim pvc.Claim) bool {
	return claim.IsTrue(finalCheckpoint) || claim.Has(checkpointsDone)
}

// RecordedSource is what a claim still shows of its DataVolume's source. With populators it shows nothing, and kind is "".
func RecordedSource(claim pvc.Claim) (kind string, settings kube.Object) {
	switch source := claim.Annotations[ImportSource]; {
	case source == "none":
		return "blank", kube.Object{}
	case source != "" && claim.Has(ImportEndpoint):
		return source, kube.ObjectOf(map[string]string{"url": claim.Annotations[ImportEndpoint]})
	default:
		return source, kube.Object{}
	}
}

// Percentage is that of a DataVolume. It is "" while the worker is in trouble, since the last figure stays then.
func (v DataVolume) Percentage() string {
	running := v.Condition("Running")
	if !strings.HasSuffix(v.Phase(), "InProgress") || v.Terminating() || !running.True && running.Reason != "" {
		return ""
	}
	return wholePercent(v.Work(), v.Progress())
}
