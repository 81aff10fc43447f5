package cdi

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/pvc"
	"settle/pkg/pattern"
)

// SourceOf is the claim that a clone request names.
func SourceOf(clone pvc.Claim) kube.Ref {
	namespace, name, _ := strings.Cut(clone.Annotations[CloneRequest], "/")
	return kube.Claims.In(namespace).Named(name)
}

// CheckClone refuses a clone that CDI would leave unfinished for ever, without even an event.
func CheckClone(claim pvc.Claim) error {
	source := SourceOf(claim)
	sameNamespace := source.Namespace == claim.Namespace
	hasToken := claim.Has(cloneToken) || claim.Has(extendedCloneToken)
	switch {
	case !claim.Has(CloneRequest):
		return nil
	case claim.Has(UploadTarget):
		return errors.New("a claim cannot be both a clone and an upload target")
	case pvc.CheckNames(source.Namespace, source.Name) != nil:
		return fmt.Errorf("the clone's source %q is not NAMESPACE/NAME, in lower-case letters, digits and -", claim.Annotations[CloneRequest])
	case sameNamespace && source.Name == claim.Name:
		return errors.New("a claim cannot be a clone of itself")
	case !sameNamespace && !hasToken:
		return fmt.Errorf("a clone of %s can never finish: across namespaces CDI needs a clone token, which it issues only to a DataVolume. "+
			"Use a DataVolume, or clone within one namespace", source)
	}
	return nil
}

// TakesStorageProfile reports whether CDI's webhook gives the claim its access modes, and adds room for a file system.
func TakesStorageProfile(claim pvc.Claim) bool {
	return claim.Labels[storageProfileLabel] == "true"
}

// FitDependsOnOverhead reports whether CheckCloneFits needs more than the zero Table.
func FitDependsOnOverhead(clone, source pvc.Claim) bool {
	return source.Exists() && (clone.VolumeMode() != source.VolumeMode() || willBeEnlarged(clone))
}

func willBeEnlarged(claim pvc.Claim) bool {
	return TakesStorageProfile(claim) && claim.UID == "" && claim.VolumeMode() == corev1.PersistentVolumeFilesystem
}

// CheckCloneFits refuses what CDI would refuse only after the claim is made. A source that does not exist fits.
func CheckCloneFits(clone, source pvc.Claim, overheads overhead.Table) error {
	name, size, sourceSize := SourceOf(clone), clone.Request(), source.Request()
	sameMode := clone.VolumeMode() == source.VolumeMode()
	needed := bytesForClone(clone, source, overheads)
	if willBeEnlarged(clone) {
		needed = overheads.Of(clone).LeastFor(needed)
	}
	switch {
	case !source.Exists():
		return nil
	case ContentTypeOf(clone) != ContentTypeOf(source):
		return fmt.Errorf("the clone has the content type %s, and its source %s has %s. Give content_type: %[3]s", ContentTypeOf(clone), name, ContentTypeOf(source))
	case !sameMode && ContentTypeOf(source) == "archive":
		return fmt.Errorf("the clone of an archive needs the volume_mode of its source %s, which is %s", name, source.VolumeMode())
	case size.Bytes >= needed || clone.Has(PermissiveClone):
		return nil
	case !sameMode && source.VolumeMode() == corev1.PersistentVolumeBlock:
		return fmt.Errorf("a file system of %s has no room for its Block source %s of %s. Give a size of at least %dMi, or volume_mode: Block",
			size, name, sourceSize, (needed-1)/pvc.Mebibyte+1)
	}
	return fmt.Errorf("the clone's size %s is smaller than its source %s, which asks for %s", size, name, sourceSize)
}

// bytesForClone is the smallest request that holds the source's image in the clone's volume mode.
func bytesForClone(clone, source pvc.Claim, overheads overhead.Table) int64 {
	size := source.Request().Bytes
	switch clone.VolumeMode() {
	case source.VolumeMode():
		return size
	case corev1.PersistentVolumeBlock:
		return overheads.Of(source).Remove(size)
	}
	return overheads.Of(clone).Add(size)
}

// ContentTypeOf is kubevirt or archive.
func ContentTypeOf(claim pvc.Claim) string {
	return cmp.Or(claim.Annotations[ContentType], "kubevirt")
}

// StartsClone reports whether writing target lets CDI begin to copy.
func StartsClone(observed, target pvc.Claim) bool {
	bindsNow := target.Has(ImmediateBinding) && !observed.Has(ImmediateBinding)
	return target.Has(CloneRequest) && !filled(target) && (!observed.Exists() || bindsNow && !WorkerStarted(observed))
}

// HoldsData reports whether a claim is worth copying. CDI itself asks that only of a claim that a DataVolume owns.
func HoldsData(source pvc.Claim) bool {
	return source.Bound() && !source.Terminating() && !AwaitsFilling(source)
}

// RefuseEmptySource is for a task that does not wait for a source that lacks its data. Check mode only warns, since
// an earlier task may make and fill it.
func RefuseEmptySource(run *ansible.Run, ref kube.Ref, source pvc.Claim) error {
	cause, problem := "clone_source_unfilled", fmt.Errorf("the source %s is not filled, so CDI may copy an empty disk", ref)
	if !source.Exists() {
		cause, problem = "clone_source_missing", fmt.Errorf("the source %s does not exist, and CDI may copy it before it is filled", ref)
	}
	if run.CheckMode {
		run.WarnUnvalidated(problem)
		return nil
	}
	return pvc.Refuse(cause, fmt.Errorf("%w. To wait for it, give wait: true", problem))
}

// Snapshots are the VolumeSnapshots that CDI clones from, or by way of.
var Snapshots = kube.Resource{API: "apis/snapshot.storage.k8s.io/v1", Plural: "volumesnapshots"}

// TemporarySnapshot addresses the snapshot that CDI takes of a clone's source, while the clone waits for it.
func TemporarySnapshot(claim pvc.Claim) (ref kube.Ref, awaited bool) {
	ref = Snapshots.In(cmp.Or(claim.Annotations[sourceNamespace], claim.Namespace)).Named("tmp-snapshot-" + string(claim.UID))
	return ref, claim.Annotations[clonePhase] == "Snapshot"
}

// AwaitsSnapshot reports whether CDI's refusal of a clone only says that the snapshotter has not finished.
func AwaitsSnapshot(said string) bool {
	return unfinishedSnapshot().MatchString(said)
}

var unfinishedSnapshot = pattern.Lazy(`(?i)has no restore ?size|no status on source snapshot yet|volumeSnapshotContent name not found`)

// clonePhases says what the phases of CDI's clone populator mean.
var clonePhases = map[string]string{
	"Snapshot":      "it waits for a temporary snapshot of the source",
	"SnapshotClone": "the CSI driver makes a volume from a snapshot",
	"CSIClone":      "the CSI driver copies the source",
	"HostClone":     "two pods copy the source over the network",
	"PrepClaim":     "the new volume is bound and grown to its size",
	"Rebind":        "the filled volume is moved to the claim",
}

// describeWork is State for a reader who does not know CDI's phases.
func describeWork(claim pvc.Claim, facts pvc.Evidence) string {
	meaning := clonePhases[claim.Annotations[clonePhase]]
	if meaning == "" {
		return State(claim)
	}
	state := "in the phase " + State(claim) + ", in which " + meaning
	if ref, awaited := TemporarySnapshot(claim); awaited && facts.SnapshotError != "" {
		state += ". The VolumeSnapshot " + ref.String() + " has the error: " + facts.SnapshotError
	}
	return state
}
