package kubevirtpvc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/pvc"
)

const deleteAnyway = "To delete it all the same, give delete_in_use: true"

func (j *job) ensureAbsent(ctx context.Context) error {
	err := retryConflicts(ctx, func() error {
		if err := j.observeUnused(ctx); err != nil || !j.needsDeleting() {
			return err
		}
		before := j.claim.JSON.Tree()
		delete(jsontree.Branch(before, "metadata"), "managedFields")
		j.result.Diff = jsontree.Diff(before, tree{})
		return j.delete(ctx)
	})
	switch {
	case err != nil:
		return err
	case j.claim.Exists() && (j.run.CheckMode || !j.options.Wait):
		j.result.Outcome = notWaited
		return nil
	case j.claim.Exists():
		if err := j.awaitGone(ctx); err != nil {
			return err
		}
	}
	j.result.Outcome = deleted
	return nil
}

func (j *job) needsDeleting() bool { return j.claim.Exists() && !j.claim.Terminating() }

// observeUnused reads the claim, and returns once nothing needs it. A deletion cannot be taken back, so the pods
// are waited for before it and not after.
func (j *job) observeUnused(ctx context.Context) error {
	for {
		if err := j.observe(ctx); err != nil {
			return err
		}
		j.result.Method, j.result.Diff = opDelete, jsontree.Change{}
		if !j.needsDeleting() {
			return nil
		}
		if err := j.checkController(ctx); err != nil || j.options.DeleteInUse {
			return err
		}
		if err := j.checkDependents(ctx); err != nil {
			return err
		}
		users, err := j.findUsers(ctx)
		switch {
		case kube.IsForbidden(err) && j.claim.Pending():
			// It holds no data.
			return nil
		case kube.IsForbidden(err):
			return pvc.Refuse("permission_missing", errors.New("the claim was not deleted, because this user may not list pods "+
				"to see whether one uses it. Grant that, or give delete_in_use: true"))
		case err != nil || len(users.pods) == 0:
			return err
		case !j.options.Wait:
			return pvc.Refuse("disk_in_use", fmt.Errorf("the claim was not deleted, because these pods use it: %s. "+
				"To wait for them, give wait: true. %s", users, deleteAnyway))
		case j.run.CheckMode:
			j.run.Warn("A real run would first wait until these pods are gone, and fail if they stay: %s.", users)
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
	object, err := j.client.Get(ctx, resource.In(j.ref.Namespace).Named(owner.Name))
	switch {
	case err == nil && (object.UID() != string(owner.UID) || object.Terminating()):
		return nil
	case j.options.DeleteInUse:
		j.run.Warn("The %s %s controls this claim, so it may be made again and filled anew.", owner.Kind, owner.Name)
		return nil
	}
	return pvc.Refuse("disk_in_use", fmt.Errorf("the claim was not deleted, because the %[1]s %[2]s controls it and would make it "+
		"again without its data. To remove the disk, delete the %[1]s. %[3]s", owner.Kind, owner.Name, deleteAnyway))
}

// checkDependents refuses at once, since a VM or a clone does not go by itself as a pod may.
func (j *job) checkDependents(ctx context.Context) error {
	needs, err := dependents.Find(ctx, j.client, j.ref, j.claim)
	switch {
	case errors.Is(err, dependents.ErrMayNotListVMs):
		return pvc.Refuse("permission_missing", fmt.Errorf("the claim was not deleted, because %w. Grant that, or give delete_in_use: true", err))
	case len(needs) > 0:
		return pvc.Refuse("disk_in_use", fmt.Errorf("the claim was not deleted, because %s. %s", strings.Join(needs, ", and "), deleteAnyway))
	}
	return err
}
