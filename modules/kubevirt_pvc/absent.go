package kubevirtpvc

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
)

// findUnused gives the writer that deletes the claim, or nil if that is gone or going.
func (j *job) findUnused(ctx context.Context) (*kube.Writer, error) {
	if err := j.readUnused(ctx); err != nil || j.claim.JSON.Absence() != "" {
		return nil, err
	}
	j.result.Diff = jsontree.Diff(diskjob.InDiff(j.claim.JSON), tree{})
	return new(j.writer(opDelete, j.claim)), nil
}

// readUnused reads the claim, and returns once nothing needs it. A deletion cannot be taken back, so the pods
// are waited for before it and not after.
func (j *job) readUnused(ctx context.Context) (err error) {
	for {
		if j.claim, err = j.ReadClaim(ctx, j.ref); err != nil {
			return err
		}
		j.result.Method, j.result.Diff = opDelete, jsontree.Change{}
		if j.claim.JSON.Absence() != "" {
			return nil
		}
		if err := j.checkController(ctx); err != nil || j.options.DeleteInUse {
			return err
		}
		// A VM or a clone does not go by itself as a pod may, so these refuse at once.
		if needs, err := dependents.Find(ctx, j.Client, j.ref, j.claim); err != nil || len(needs) > 0 {
			return cmp.Or(j.RefuseDeletion(err, needs...), err)
		}
		users, err := j.findUsers(ctx)
		switch {
		case kube.IsForbidden(err) && j.claim.Pending():
			// It holds no data.
			return nil
		case kube.IsForbidden(err):
			return j.RefuseDeletion(diskjob.ErrMayNotListPods)
		case err != nil || len(users.pods) == 0:
			return err
		case !j.Waits:
			return j.RefuseDeletion(nil, fmt.Sprintf("these pods use it: %s. To wait for them, give wait: true", users))
		case j.Run.CheckMode:
			j.Run.Warn("A real run would first wait until these pods are gone, and fail if they stay: %s.", users)
			return nil
		}
		if err := j.awaitUnused(ctx, users); err != nil {
			return err
		}
	}
}

// checkController refuses to delete a claim that its owner would make again, without its data.
func (j *job) checkController(ctx context.Context) error {
	owner := metav1.GetControllerOfNoCopy(&j.claim.ObjectMeta)
	if owner == nil || owner.Kind != "DataVolume" && owner.Kind != "VirtualMachine" {
		return nil
	}
	resource := kube.Resource{API: "apis/" + owner.APIVersion, Plural: strings.ToLower(owner.Kind) + "s"}
	// An owner that cannot be read counts as there.
	object, err := j.Client.Get(ctx, resource.In(j.ref.Namespace).Named(owner.Name))
	switch {
	case err == nil && (object.UID() != string(owner.UID) || object.Terminating()):
		return nil
	case j.options.DeleteInUse:
		j.Run.Warn("The %s %s controls this claim, so it may be made again and filled anew.", owner.Kind, owner.Name)
		return nil
	}
	return j.RefuseDeletion(nil, fmt.Sprintf("the %[1]s %[2]s controls it and would make it again without its data. "+
		"To remove the disk, delete the %[1]s", owner.Kind, owner.Name))
}
