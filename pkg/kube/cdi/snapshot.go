package cdi

import (
	"cmp"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/pattern"
)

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
