package datavolume

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/internal/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
	"settle/pkg/kube/internal/storage"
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
	claim  storage.Claim
}

// isCollected reports a finished claim that has outlived its DataVolume.
func (d disk) isCollected() bool {
	return !d.volume.Exists() && cdi.IsCollected(d.claim) && !cdi.BelongsToDataVolume(d.claim) && !d.claim.Terminating()
}

// isLeaving reports a disk whose deletion has begun. Kubernetes removes a claim soon after the DataVolume that owns it.
func (d disk) isLeaving() bool {
	return d.volume.Terminating() || !d.volume.Exists() && (d.claim.Terminating() || cdi.BelongsToDataVolume(d.claim))
}

// hasForeignClaim reports a claim that CDI will not use for the DataVolume.
func (d disk) hasForeignClaim(volume cdi.DataVolume) bool {
	return d.claim.Exists() && !cdi.BelongsToDataVolume(d.claim) && !cdi.IsCollected(d.claim) && !volume.MayAdopt(d.claim)
}

// isBlocked reports a DataVolume that has not started, because someone else's claim has its name.
func (d disk) isBlocked() bool {
	return d.volume.Exists() && d.volume.Phase() == "" && d.hasForeignClaim(d.volume) && !cdi.MadeForDataVolume(d.claim)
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
func planPresent(wanted cdi.DataVolume, seen disk) (plan, error) {
	switch {
	case seen.volume.Exists(), seen.isCollected():
		return planUpdate(wanted, seen)
	case seen.hasForeignClaim(wanted):
		return plan{}, storage.Refuse("claim_exists", errors.New(foreignClaim(seen.claim)))
	}
	return planCreate(wanted)
}

func foreignClaim(claim storage.Claim) string {
	owner := ""
	if controller := metav1.GetControllerOfNoCopy(&claim.ObjectMeta); controller != nil {
		owner = fmt.Sprintf(" (its controller is the %s %s)", controller.Kind, controller.Name)
	}
	return fmt.Sprintf("the claim %s/%s already exists, and no DataVolume of that name manages it%s. "+
		"Use another name, or manage that claim with kubevirt_pvc", claim.Namespace, claim.Name, owner)
}

func planCreate(wanted cdi.DataVolume) (plan, error) {
	if err := checkComplete(wanted); err != nil {
		return plan{}, storage.Refuse("spec_incomplete", err)
	}
	target := jsontree.WithoutNulls(wanted.Tree())
	checkpoints, err := mergeCheckpoints(cdi.DataVolume{}, wanted)
	if len(checkpoints) > 0 {
		jsontree.Branch(target, "spec")["checkpoints"] = checkpoints
	} else if isFinal(wanted) {
		err = errors.Join(err, errors.New("final_checkpoint needs checkpoints"))
	}
	return plan{volume: write{opCreate, target, jsontree.Change{Before: tree{}, After: target}}}, storage.Refuse("spec_incomplete", err)
}

func planUpdate(wanted cdi.DataVolume, seen disk) (plan, error) {
	if seen.isBlocked() {
		// The claim is someone else's, so it is neither compared nor changed. The wait reports it.
		seen.claim = storage.Claim{}
	}
	p := plan{volume: write{op: opPatch, target: seen.volume.Tree()}, claim: write{op: opPatchClaim, target: seen.claim.JSON.Tree()}}
	if err := checkSame(wanted, seen); err != nil {
		return p, storage.Refuse("spec_immutable", err)
	}
	if seen.volume.Exists() {
		setMetadata(p.volume.target, wanted)
		p.passOnImmediateBinding(wanted, seen.claim)
		if err := p.addCheckpoints(jsontree.Branch(p.volume.target, "spec"), wanted, seen); err != nil {
			return p, storage.Refuse("spec_immutable", err)
		}
	} else {
		setMetadata(p.claim.target, wanted)
	}
	if err := p.grow(sizeOf(wanted), seen); err != nil {
		return p, storage.Refuse("resize_impossible", err)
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
func (p *plan) passOnImmediateBinding(wanted cdi.DataVolume, claim storage.Claim) {
	value := wanted.Annotation(cdi.ImmediateBinding)
	if !value.Exists() || !claim.Exists() || !claim.Pending() || claim.Has(cdi.ImmediateBinding) == (value.Value() != nil) {
		return
	}
	p.claim.target = overlay(p.claim.target, tree{"metadata": tree{"annotations": tree{cdi.ImmediateBinding: value.Value()}}})
}

// grow raises the claim's request, since a DataVolume keeps the size that it was made with.
// A size that the disk has outgrown is no change, so the task that made it can run again.
func (p *plan) grow(size storage.Amount, seen disk) error {
	made, request := sizeOf(seen.volume), seen.claim.Request()
	needed := size.Bytes
	// With the form storage, CDI adds room for a file system, unless it is set up not to.
	hasOverhead := !seen.volume.Get("spec.pvc").Exists() && seen.claim.VolumeMode() == corev1.PersistentVolumeFilesystem && request.Bytes != made.Bytes
	if hasOverhead {
		needed = cdi.WithOverhead(size.Bytes)
	}
	switch {
	case !size.Given(), size.Bytes == made.Bytes, size.Bytes == request.Bytes:
		return nil
	case size.Bytes < made.Bytes:
		return fmt.Errorf("a disk cannot shrink: it was made with the size %s, and the task asks for %s", made, size)
	case needed <= request.Bytes, !made.Given() && size.Bytes <= request.Bytes:
		return nil
	case !seen.claim.Bound():
		return fmt.Errorf("the disk cannot grow to %s until its claim is bound, and its DataVolume is %s", size, seen.volume.State())
	}
	p.claim.op = opResize
	if needed != size.Bytes {
		size.Text = strconv.FormatInt(needed, 10)
	}
	jsontree.Branch(p.claim.target, "spec", "resources", "requests")["storage"] = size.Text
	return nil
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

// virtualMachineOf names the VirtualMachine that controls a DataVolume or a claim, if one does.
func virtualMachineOf(object kube.Object) string {
	owner := metav1.GetControllerOfNoCopy(kube.Decode[metav1.PartialObjectMetadata](object))
	if owner == nil || owner.Kind != "VirtualMachine" {
		return ""
	}
	return owner.Name
}

// usesDisk leaves out a pod that has ended, and the worker that fills this disk. One that copies it for a clone counts.
func usesDisk(pod *corev1.Pod, name string, claim storage.Claim) bool {
	return storage.Mounts(pod, name) && !storage.HasEnded(pod) && !cdi.Fills(pod, claim)
}

// checkUnused refuses to delete a disk that something depends on.
func checkUnused(virtualMachine string, pods []string) error {
	var users []string
	if virtualMachine != "" {
		users = append(users, "the VirtualMachine "+virtualMachine+" controls it")
	}
	if len(pods) > 0 {
		users = append(users, "these pods use it: "+strings.Join(pods, ", "))
	}
	if len(users) == 0 {
		return nil
	}
	return storage.Refuse("disk_in_use", fmt.Errorf("the disk was not deleted, because %s. To delete it all the same, give force: true", strings.Join(users, ", and ")))
}
