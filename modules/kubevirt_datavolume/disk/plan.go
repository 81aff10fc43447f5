// Package disk compares the DataVolume that a task wants with what has its name, and plans the edits. It makes no request.
package disk

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
)

// The writes to a DataVolume's claim.
const (
	OpPatchClaim = "patch_claim"
	OpResize     = "resize"
)

// Edits are what a task has to write.
type Edits struct {
	Volume, Claim diskjob.Edit
	// Appends says that the DataVolume gets a new checkpoint.
	Appends  bool
	Warnings []string
}

// Plan is pure.
func Plan(wanted cdi.DataVolume, seen datavolume.State, overheads overhead.Table) (Edits, error) {
	switch {
	case seen.Volume.Exists(), seen.IsCollected():
		return planUpdate(wanted, seen, overheads)
	case seen.Claim.Exists():
		return planAdoption(wanted, seen.Claim)
	}
	return planCreate(wanted)
}

func planCreate(wanted cdi.DataVolume) (Edits, error) {
	if err := CheckComplete(wanted); err != nil {
		return Edits{}, pvc.Refuse("spec_incomplete", err)
	}
	target := jsontree.WithoutNulls(wanted.Tree())
	checkpoints, err := mergeCheckpoints(cdi.DataVolume{}, wanted)
	if len(checkpoints) > 0 {
		jsontree.Branch(target, "spec")["checkpoints"] = checkpoints
	} else if datavolume.IsFinal(wanted) {
		err = errors.Join(err, errors.New("final_checkpoint needs checkpoints"))
	}
	return Edits{Volume: diskjob.Edit{Op: diskjob.OpCreate, Target: target, Change: jsontree.Change{Before: tree{}, After: target}}}, pvc.Refuse("spec_incomplete", err)
}

func planUpdate(wanted cdi.DataVolume, seen datavolume.State, overheads overhead.Table) (Edits, error) {
	if seen.IsBlocked() {
		// The claim is someone else's, so it is neither compared nor changed. The wait reports it.
		seen.Claim = pvc.Claim{}
	}
	p := Edits{
		Volume: diskjob.Edit{Op: diskjob.OpPatch, Target: seen.Volume.Tree()},
		Claim:  diskjob.Edit{Op: OpPatchClaim, Target: seen.Claim.JSON.Tree()},
	}
	if err := checkSame(wanted, seen); err != nil {
		return p, pvc.Refuse("spec_immutable", err)
	}
	if seen.Volume.Exists() {
		setMetadata(p.Volume.Target, wanted)
		p.passOnImmediateBinding(wanted, seen.Claim)
		if err := p.addCheckpoints(jsontree.Branch(p.Volume.Target, "spec"), wanted, seen); err != nil {
			return p, pvc.Refuse("spec_immutable", err)
		}
	} else {
		setMetadata(p.Claim.Target, wanted)
	}
	if err := p.grow(wanted, seen, overheads); err != nil {
		return p, pvc.Refuse("resize_impossible", err)
	}
	p.Volume.Change = jsontree.Diff(seen.Volume.Tree(), p.Volume.Target)
	p.Claim.Change = jsontree.Diff(seen.Claim.JSON.Tree(), p.Claim.Target)
	return p, nil
}

func setMetadata(target tree, wanted cdi.DataVolume) {
	metadata := jsontree.Branch(target, "metadata")
	for _, kind := range []string{"labels", "annotations"} {
		if given := jsontree.Branch(wanted.Tree(), "metadata", kind); len(given) > 0 {
			metadata[kind] = jsontree.Merge(jsontree.Branch(metadata, kind), given)
		}
	}
}

// passOnImmediateBinding sets the annotation on the claim too. CDI reads it there, and copies it only to a new claim.
func (p *Edits) passOnImmediateBinding(wanted cdi.DataVolume, claim pvc.Claim) {
	value := wanted.Annotation(cdi.ImmediateBinding)
	if !value.Exists() || !claim.Exists() || !claim.Pending() || claim.Has(cdi.ImmediateBinding) == (value.Value() != nil) {
		return
	}
	p.Claim.Target = jsontree.Merge(p.Claim.Target, tree{"metadata": tree{"annotations": tree{cdi.ImmediateBinding: value.Value()}}})
}

// Diff joins the changes to both objects.
func (p Edits) Diff() jsontree.Change {
	if p.Claim.Change.Empty() {
		return p.Volume.Change
	}
	return jsontree.Change{
		Before: jsontree.Merge(p.Volume.Change.Before, tree{"claim": p.Claim.Change.Before}),
		After:  jsontree.Merge(p.Volume.Change.After, tree{"claim": p.Claim.Change.After}),
	}
}

// planAdoption plans a DataVolume for a claim that exists. CDI would take that claim without a look at it.
func planAdoption(wanted cdi.DataVolume, claim pvc.Claim) (Edits, error) {
	if !wanted.Annotation(cdi.AllowAdoption).Exists() && claim.IsTrue(cdi.AllowAdoption) {
		// CDI reads the annotation only on the DataVolume.
		target := wanted.Tree()
		setMetadata(target, VolumeFrom(tree{"metadata": tree{"annotations": tree{cdi.AllowAdoption: "true"}}}))
		wanted = VolumeFrom(target)
	}
	if !wanted.MayAdopt() || metav1.GetControllerOfNoCopy(&claim.ObjectMeta) != nil {
		return Edits{}, pvc.Refuse("claim_exists", datavolume.ForeignClaim(claim))
	}
	problems := differences("storage.", claimSpec(claim), claimSpec(datavolume.ClaimOf(wanted)))
	if size := datavolume.SizeOf(wanted); size.Bytes > roomIn(claim) {
		problems = append(problems, fmt.Sprintf("its size is %s, where the task asks for %s", claim.Request(), size))
	}
	if len(problems) > 0 {
		return Edits{}, pvc.Refuse("claim_mismatch", fmt.Errorf("the claim %s/%s was not adopted, because CDI would take it as it is, and %s. "+
			"Ask for what the claim has, or use another name", claim.Namespace, claim.Name, strings.Join(problems, "; ")))
	}
	return planCreate(wanted)
}
