package kubevirtdatavolume

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/phrase"
)

// findUnused gives the writer that deletes the DataVolume, whose claim follows it, or a claim that has outlived
// its DataVolume. It is nil if there is nothing to delete.
func (j *job) findUnused(ctx context.Context) (*kube.Writer, error) {
	if err := j.Observe(ctx); err != nil {
		return nil, err
	}
	j.result.Diff = jsontree.Change{}
	ref, object, keep := j.VolumeRef, j.Volume.Object, j.KeepVolume
	switch {
	case j.IsCollected():
		ref, object, keep = j.ClaimRef, j.Claim.JSON, j.KeepClaim
	case j.Claim.Exists() && !j.remains():
		j.Run.Warn("The claim of that name was left alone, since no DataVolume of that name manages it.")
	}
	if !j.IsPresent() {
		return nil, nil
	}
	virtualMachine := object.ControlledBy("VirtualMachine")
	if !j.options.Force {
		needs, err := j.findNeeds(ctx)
		if virtualMachine != "" {
			needs = slices.Insert(needs, 0, "the VirtualMachine "+virtualMachine+" controls it")
		}
		if err := cmp.Or(j.RefuseDeletion(err, needs...), datavolume.RequestFailed(err)); err != nil {
			return nil, err
		}
	}
	if virtualMachine != "" {
		j.Run.Warn("The VirtualMachine %s controls this disk, so KubeVirt may make it again from its template.", virtualMachine)
	}
	j.result.Diff = jsontree.Change{Before: diskjob.InDiff(object), After: tree{}}
	return new(j.writer(diskjob.Edit{Op: diskjob.OpDelete}, ref, object, keep)), nil
}

func (j *job) remains() bool { return j.IsPresent() || j.IsLeaving() }

// findNeeds returns what it has found even if it cannot look everywhere.
func (j *job) findNeeds(ctx context.Context) ([]string, error) {
	if j.IsBlocked() {
		// The claim is someone else's, and stays.
		return nil, nil
	}
	var pods []string
	all, _, err := kube.List(ctx, j.Client, kube.Query{Ref: kube.Pods.In(j.ClaimRef.Namespace)}, kube.Decode[pvc.Pod])
	for _, pod := range all {
		switch {
		case !pod.Mounts(j.ClaimRef.Name) || cdi.Fills(pod, j.Claim):
		case !pod.HasEnded():
			pods = append(pods, pod.Name)
		case pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil:
			// Kubernetes keeps the claim for it until someone deletes it.
			pods = append(pods, fmt.Sprintf("%s (%s)", pod.Name, pod.Status.Phase))
		}
	}
	if kube.IsForbidden(err) {
		return nil, diskjob.ErrMayNotListPods
	}
	if err != nil {
		return nil, err
	}
	needs, err := dependents.Find(ctx, j.Client, j.ClaimRef, j.Claim)
	if len(pods) > 0 {
		needs = append(needs, "these pods use it: "+phrase.List(pods))
	}
	return needs, err
}
