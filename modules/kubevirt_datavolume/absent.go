package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/pvc"
	"settle/pkg/phrase"
)

func (j *job) ensureAbsent(ctx context.Context) error {
	err := retryConflicts(ctx, func() error {
		if err := j.observe(ctx); err != nil {
			return err
		}
		j.result.Diff = jsontree.Change{}
		switch {
		case j.isLeaving():
		case j.volume.Exists():
			return j.delete(ctx, j.volumeRef, j.volume.Object, j.keepVolume)
		case j.isCollected():
			return j.delete(ctx, j.claimRef, j.claim.JSON, j.keepClaim)
		case j.claim.Exists():
			j.run.Warn("The claim of that name was left alone, since no DataVolume of that name manages it.")
		}
		return nil
	})
	isThere := j.volume.Exists() || j.isLeaving() || j.isCollected()
	switch {
	case err != nil:
		return err
	case isThere && (j.run.CheckMode || !j.options.Wait):
		j.result.Outcome = notWaited
		return nil
	case isThere:
		if err := j.awaitGone(ctx); err != nil {
			return err
		}
	}
	j.result.Outcome = deleted
	return nil
}

// delete removes the DataVolume, whose claim follows it, or a claim that has outlived its DataVolume.
func (j *job) delete(ctx context.Context, ref kube.Ref, object kube.Object, keep func(kube.Object)) error {
	virtualMachine := virtualMachineOf(object)
	if !j.options.Force {
		if err := j.checkUnused(ctx, virtualMachine); err != nil {
			return err
		}
	}
	if virtualMachine != "" {
		j.run.Warn("The VirtualMachine %s controls this disk, so KubeVirt may make it again from its template.", virtualMachine)
	}
	before := object.Tree()
	delete(jsontree.Branch(before, "metadata"), "managedFields")
	j.result.Diff = jsontree.Change{Before: before, After: tree{}}
	return j.explain(write{op: opDelete}, j.run.Apply(ctx, pvc.Deletion(j.client, opDelete, ref, object.UID(), keep)))
}

// virtualMachineOf names the VirtualMachine that controls a DataVolume or a claim, if one does.
func virtualMachineOf(object kube.Object) string {
	owner := metav1.GetControllerOfNoCopy(kube.Decode[metav1.PartialObjectMetadata](object))
	if owner == nil || owner.Kind != "VirtualMachine" {
		return ""
	}
	return owner.Name
}

// checkUnused refuses to delete a disk that something depends on. controller is its VirtualMachine, if it has one.
func (j *job) checkUnused(ctx context.Context, controller string) error {
	needs, err := j.findNeeds(ctx)
	if controller != "" {
		needs = append([]string{"the VirtualMachine " + controller + " controls it"}, needs...)
	}
	switch {
	case len(needs) > 0:
		return pvc.Refuse("disk_in_use", fmt.Errorf("the disk was not deleted, because %s. To delete it all the same, give force: true",
			strings.Join(needs, ", and ")))
	case errors.Is(err, errMayNotListPods), errors.Is(err, dependents.ErrMayNotListVMs):
		return pvc.Refuse("permission_missing", fmt.Errorf("the disk was not deleted, because %w. Grant that, or give force: true", err))
	}
	return requestFailed(err)
}

var errMayNotListPods = errors.New("this user may not list pods to see whether one uses it")

// findNeeds returns what it has found even if it cannot look everywhere.
func (j *job) findNeeds(ctx context.Context) ([]string, error) {
	if j.isBlocked() {
		// The claim is someone else's, and stays.
		return nil, nil
	}
	var pods []string
	all, _, err := kube.List(ctx, j.client, kube.Query{Ref: kube.Pods.In(j.claimRef.Namespace)}, kube.Decode[corev1.Pod])
	for _, pod := range all {
		switch {
		case !pvc.Mounts(pod, j.claimRef.Name) || cdi.Fills(pod, j.claim):
		case !pvc.HasEnded(pod):
			pods = append(pods, pod.Name)
		case pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil:
			// Kubernetes keeps the claim for it until someone deletes it.
			pods = append(pods, fmt.Sprintf("%s (%s)", pod.Name, pod.Status.Phase))
		}
	}
	if kube.IsForbidden(err) {
		return nil, errMayNotListPods
	}
	if err != nil {
		return nil, err
	}
	needs, err := dependents.Find(ctx, j.client, j.claimRef, j.claim)
	if len(pods) > 0 {
		needs = append(needs, "these pods use it: "+phrase.List(pods))
	}
	return needs, err
}
