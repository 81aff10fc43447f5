package datavolume

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// State is what has the name. Either part may not exist.
type State struct {
	Volume cdi.DataVolume
	Claim  pvc.Claim
}

// IsCollected reports a finished claim that has outlived its DataVolume.
func (d State) IsCollected() bool {
	return !d.Volume.Exists() && cdi.IsCollected(d.Claim) && !cdi.BelongsToDataVolume(d.Claim) && !d.Claim.Terminating()
}

// IsPresent reports a disk that exists and is to stay.
func (d State) IsPresent() bool {
	return d.Volume.Exists() && !d.Volume.Terminating() || d.IsCollected()
}

// IsLeaving reports a disk whose deletion has begun. Kubernetes removes a claim soon after the DataVolume that owns it.
func (d State) IsLeaving() bool {
	return d.Volume.Terminating() || !d.Volume.Exists() && (d.Claim.Terminating() || cdi.BelongsToDataVolume(d.Claim))
}

// HasForeignClaim reports a claim that CDI will not use for the DataVolume.
func (d State) HasForeignClaim() bool {
	return d.Claim.Exists() && !cdi.BelongsToDataVolume(d.Claim) && !cdi.IsCollected(d.Claim) && !d.Volume.MayAdopt()
}

// IsBlocked reports a DataVolume that has not started, because someone else's claim has its name.
func (d State) IsBlocked() bool {
	return d.Volume.Exists() && d.Volume.Phase() == "" && d.HasForeignClaim() && !cdi.MadeForDataVolume(d.Claim)
}

// IsAdopted reports a claim that the DataVolume has taken as it was, and so has not filled.
func (d State) IsAdopted() bool { return d.Volume.Exists() && d.Volume.HasAdopted(d.Claim) }

// ForeignClaim words a claim that has the name and is no part of the disk.
func ForeignClaim(claim pvc.Claim) error {
	owner, wayOut := "", fmt.Sprintf(`, or take it as it is with the annotation %s: "true"`, cdi.AllowAdoption)
	if controller := metav1.GetControllerOfNoCopy(&claim.ObjectMeta); controller != nil {
		owner, wayOut = fmt.Sprintf(" (its controller is the %s %s)", controller.Kind, controller.Name), ""
	}
	return fmt.Errorf("the claim %s/%s already exists, and no DataVolume of that name manages it%s. "+
		"Use another name, or manage that claim with kubevirt_pvc%s", claim.Namespace, claim.Name, owner, wayOut)
}

// SourcesOf lists the kinds of source that a DataVolume names, with source_ref as one of them.
func SourcesOf(volume cdi.DataVolume) []string {
	kinds := slices.Sorted(maps.Keys(volume.Get("spec.source").Map()))
	if volume.Get("spec.sourceRef").Exists() {
		kinds = append(kinds, "source_ref")
	}
	return kinds
}

// SourceOf is a DataVolume's one source. Its kind is "" if there is none.
func SourceOf(volume cdi.DataVolume) (kind string, settings kube.Object) {
	kinds := SourcesOf(volume)
	switch {
	case len(kinds) == 0:
		return "", kube.Object{}
	case kinds[0] == "source_ref":
		return kinds[0], volume.Part("spec.sourceRef")
	}
	return kinds[0], kube.Object{Result: volume.Get("spec.source").Map()[kinds[0]]}
}

// ClaimOf is the claim that a DataVolume describes, before CDI has filled in anything.
func ClaimOf(volume cdi.DataVolume) pvc.Claim {
	return pvc.ClaimOf(kube.ObjectOf(jsontree.Tree{"spec": volume.Storage().Tree()}))
}

// SizeOf is the size that a DataVolume asks for.
func SizeOf(volume cdi.DataVolume) kube.Amount { return ClaimOf(volume).Request() }

// ReferenceIn reads a name and a namespace, which defaults to that of the DataVolume.
func ReferenceIn(settings kube.Object, volume cdi.DataVolume) kube.Ref {
	return kube.Ref{Namespace: cmp.Or(settings.Text("namespace"), volume.Text("metadata.namespace")), Name: settings.Text("name")}
}

// LastCheckpoint is "" for a DataVolume that has none.
func LastCheckpoint(volume cdi.DataVolume) string {
	return volume.Text("spec.checkpoints|@reverse|0.current")
}

// IsFinal reports whether its last checkpoint ends the import.
func IsFinal(volume cdi.DataVolume) bool { return volume.Get("spec.finalCheckpoint").Bool() }
