package kubevirtdatavolume

import (
	"errors"

	"settle/pkg/jsontree"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/pvc"
)

// The names of the writes.
const (
	opCreate     = "create"
	opPatch      = "patch"
	opPatchClaim = "patch_claim"
	opResize     = "resize"
	opDelete     = "delete"
)

// disk is what has the name. Either part may not exist.
type disk struct {
	volume cdi.DataVolume
	claim  pvc.Claim
}

// isCollected reports a finished claim that has outlived its DataVolume.
func (d disk) isCollected() bool {
	return !d.volume.Exists() && cdi.IsCollected(d.claim) && !cdi.BelongsToDataVolume(d.claim) && !d.claim.Terminating()
}

// isPresent reports a disk that exists and is to stay.
func (d disk) isPresent() bool {
	return d.volume.Exists() && !d.volume.Terminating() || d.isCollected()
}

// isLeaving reports a disk whose deletion has begun. Kubernetes removes a claim soon after the DataVolume that owns it.
func (d disk) isLeaving() bool {
	return d.volume.Terminating() || !d.volume.Exists() && (d.claim.Terminating() || cdi.BelongsToDataVolume(d.claim))
}

// hasForeignClaim reports a claim that CDI will not use for the DataVolume.
func (d disk) hasForeignClaim() bool {
	return d.claim.Exists() && !cdi.BelongsToDataVolume(d.claim) && !cdi.IsCollected(d.claim) && !d.volume.MayAdopt()
}

// isBlocked reports a DataVolume that has not started, because someone else's claim has its name.
func (d disk) isBlocked() bool {
	return d.volume.Exists() && d.volume.Phase() == "" && d.hasForeignClaim() && !cdi.MadeForDataVolume(d.claim)
}

// write is the change to one object. It is not needed if its change is empty.
type write struct {
	op     string
	target tree
	change jsontree.Change
}

type plan struct {
	volume, claim write
	// appends says that the DataVolume gets a new checkpoint.
	appends  bool
	warnings []string
}

// planPresent is pure.
func planPresent(wanted cdi.DataVolume, seen disk, overheads overhead.Table) (plan, error) {
	switch {
	case seen.volume.Exists(), seen.isCollected():
		return planUpdate(wanted, seen, overheads)
	case seen.claim.Exists():
		return planAdoption(wanted, seen.claim)
	}
	return planCreate(wanted)
}

func planCreate(wanted cdi.DataVolume) (plan, error) {
	if err := checkComplete(wanted); err != nil {
		return plan{}, pvc.Refuse("spec_incomplete", err)
	}
	target := jsontree.WithoutNulls(wanted.Tree())
	checkpoints, err := mergeCheckpoints(cdi.DataVolume{}, wanted)
	if len(checkpoints) > 0 {
		jsontree.Branch(target, "spec")["checkpoints"] = checkpoints
	} else if isFinal(wanted) {
		err = errors.Join(err, errors.New("final_checkpoint needs checkpoints"))
	}
	return plan{volume: write{opCreate, target, jsontree.Change{Before: tree{}, After: target}}}, pvc.Refuse("spec_incomplete", err)
}

func planUpdate(wanted cdi.DataVolume, seen disk, overheads overhead.Table) (plan, error) {
	if seen.isBlocked() {
		// The claim is someone else's, so it is neither compared nor changed. The wait reports it.
		seen.claim = pvc.Claim{}
	}
	p := plan{volume: write{op: opPatch, target: seen.volume.Tree()}, claim: write{op: opPatchClaim, target: seen.claim.JSON.Tree()}}
	if err := checkSame(wanted, seen); err != nil {
		return p, pvc.Refuse("spec_immutable", err)
	}
	if seen.volume.Exists() {
		setMetadata(p.volume.target, wanted)
		p.passOnImmediateBinding(wanted, seen.claim)
		if err := p.addCheckpoints(jsontree.Branch(p.volume.target, "spec"), wanted, seen); err != nil {
			return p, pvc.Refuse("spec_immutable", err)
		}
	} else {
		setMetadata(p.claim.target, wanted)
	}
	if err := p.grow(wanted, seen, overheads); err != nil {
		return p, pvc.Refuse("resize_impossible", err)
	}
	p.volume.change = jsontree.Diff(seen.volume.Tree(), p.volume.target)
	p.claim.change = jsontree.Diff(seen.claim.JSON.Tree(), p.claim.target)
	return p, nil
}

func setMetadata(target tree, wanted cdi.DataVolume) {
	metadata := jsontree.Branch(target, "metadata")
	for _, kind := range []string{"labels", "annotations"} {
		if given := jsontree.Branch(wanted.Tree(), "metadata", kind); len(given) > 0 {
			metadata[kind] = overlay(jsontree.Branch(metadata, kind), given)
		}
	}
}

// passOnImmediateBinding sets the annotation on the claim too. CDI reads it there, and copies it only to a new claim.
func (p *plan) passOnImmediateBinding(wanted cdi.DataVolume, claim pvc.Claim) {
	value := wanted.Annotation(cdi.ImmediateBinding)
	if !value.Exists() || !claim.Exists() || !claim.Pending() || claim.Has(cdi.ImmediateBinding) == (value.Value() != nil) {
		return
	}
	p.claim.target = overlay(p.claim.target, tree{"metadata": tree{"annotations": tree{cdi.ImmediateBinding: value.Value()}}})
}

// diff joins the changes to both objects.
func (p plan) diff() jsontree.Change {
	if p.claim.change.Empty() {
		return p.volume.change
	}
	return jsontree.Change{
		Before: overlay(p.volume.change.Before, tree{"claim": p.claim.change.Before}),
		After:  overlay(p.volume.change.After, tree{"claim": p.claim.change.After}),
	}
}
