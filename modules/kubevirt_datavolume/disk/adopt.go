package disk

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
)

// IsAdopted reports a claim that the DataVolume has taken as it was, and so has not filled.
func (d State) IsAdopted() bool { return d.Volume.Exists() && d.Volume.HasAdopted(d.Claim) }

// planAdoption plans a DataVolume for a claim that exists. CDI would take that claim without a look at it.
func planAdoption(wanted cdi.DataVolume, claim pvc.Claim) (Edits, error) {
	if !wanted.Annotation(cdi.AllowAdoption).Exists() && claim.IsTrue(cdi.AllowAdoption) {
		// CDI reads the annotation only on the DataVolume.
		target := wanted.Tree()
		setMetadata(target, VolumeFrom(tree{"metadata": tree{"annotations": tree{cdi.AllowAdoption: "true"}}}))
		wanted = VolumeFrom(target)
	}
	if !wanted.MayAdopt() || metav1.GetControllerOfNoCopy(&claim.ObjectMeta) != nil {
		return Edits{}, pvc.Refuse("claim_exists", ForeignClaim(claim))
	}
	problems := differences("storage.", claimSpec(claim), claimSpec(ClaimOf(wanted)))
	if size := SizeOf(wanted); size.Bytes > roomIn(claim) {
		problems = append(problems, fmt.Sprintf("its size is %s, where the task asks for %s", claim.Request(), size))
	}
	if len(problems) > 0 {
		return Edits{}, pvc.Refuse("claim_mismatch", fmt.Errorf("the claim %s/%s was not adopted, because CDI would take it as it is, and %s. "+
			"Ask for what the claim has, or use another name", claim.Namespace, claim.Name, strings.Join(problems, "; ")))
	}
	return planCreate(wanted)
}

// ForeignClaim words a claim that has the name and is no part of the disk.
func ForeignClaim(claim pvc.Claim) error {
	owner, wayOut := "", fmt.Sprintf(`, or take it as it is with the annotation %s: "true"`, cdi.AllowAdoption)
	if controller := metav1.GetControllerOfNoCopy(&claim.ObjectMeta); controller != nil {
		owner, wayOut = fmt.Sprintf(" (its controller is the %s %s)", controller.Kind, controller.Name), ""
	}
	return fmt.Errorf("the claim %s/%s already exists, and no DataVolume of that name manages it%s. "+
		"Use another name, or manage that claim with kubevirt_pvc%s", claim.Namespace, claim.Name, owner, wayOut)
}
