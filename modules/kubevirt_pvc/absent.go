package kubevirtpvc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// findUnused gives the writer that deletes the claim, or nil if that is gone or going.
func (j *job) findUnused(ctx context.Context) (*kube.Writer, error) {
	if err := j.readUnused(ctx); err != nil || j.claim.JSON.Absence() != "" {
		return nil, err
	}
	j.result.Diff = jsontree.Diff(diskjob.InDiff(j.claim.JSON), tree{})
	return new(j.writer(diskjob.OpDelete, j.claim)), nil
}

// readUnused reads the claim, and returns once nothing needs it. A deletion cannot be taken back, so the pods
// are waited for before it and not after.
func (j *job) readUnused(ctx context.Context) (err error) {
	for {
		if j.claim, err = j.ReadClaim(ctx, j.ref); err != nil {
			return err
		}
		j.result.Method, j.result.Diff = diskjob.OpDelete, jsontree.Change{}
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
		pods, listedAt, err := kube.List(ctx, j.Client, kube.Query{Ref: kube.Pods.In(j.ref.Namespace)}, kube.Decode[pvc.Pod])
		users := lists.Keep(pods, j.isUser)
		switch {
		case kube.IsForbidden(err) && j.claim.Pending():
			// It holds no data.
			return nil
		case kube.IsForbidden(err):
			return j.RefuseDeletion(diskjob.ErrMayNotListPods)
		case err != nil || len(users) == 0:
			return err
		case !j.Waits:
			return j.RefuseDeletion(nil, fmt.Sprintf("these pods use it: %s. To wait for them, give wait: true", namesOf(users)))
		case j.Run.CheckMode:
			j.Run.Warn("A real run would first wait until these pods are gone, and fail if they stay: %s.", namesOf(users))
			return nil
		}
		if err := j.awaitUnused(ctx, users, listedAt); err != nil {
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

func namesOf(pods []*pvc.Pod) string {
	return phrase.List(slices.Sorted(slices.Values(lists.Map(pods, (*pvc.Pod).GetName))))
}

// isUser reports a pod that stands in the way of the claim's deletion.
func (j *job) isUser(pod *pvc.Pod) bool {
	scheduled := pod.Spec.NodeName != ""
	switch {
	case !pod.Mounts(j.ref.Name) || cdi.Fills(pod, j.claim):
		return false
	case pod.HasEnded() || pod.DeletionTimestamp != nil:
		// It no longer needs the data, but Kubernetes keeps the claim for it, which would outlast a wait.
		return scheduled && j.Waits
	}
	// A claim that does not bind is deleted so that its pod can have a better one.
	return scheduled || !j.claim.Pending()
}

// awaitUnused returns when the last user has gone, or someone else has deleted the claim. It watches the pods from listedAt.
func (j *job) awaitUnused(ctx context.Context, users []*pvc.Pod, listedAt string) error {
	w := j.ClaimWait(" was not deleted, because it did not become free", j.ref, "", &j.claim,
		func(pvc.Claim, pvc.Evidence) wait.Verdict {
			return wait.NotYet("disk_in_use", "these pods use it: %s. Delete them first. %s", namesOf(users), j.DeleteAnyway())
		})
	w.Summary = func() string { return "in use by " + namesOf(users) }
	see := func(update kube.Update) {
		if update.Kind == kube.Listed {
			users = nil
		}
		for _, pod := range lists.Map(watch.Objects(update), kube.Decode[pvc.Pod]) {
			users = slices.DeleteFunc(users, func(user *pvc.Pod) bool { return user.Name == pod.Name })
			if update.Kind != kube.Deleted && j.isUser(pod) {
				users = append(users, pod)
			}
		}
	}
	pods := kube.Query{Ref: kube.Pods.In(j.ref.Namespace)}
	w.AlsoFollow = func(ctx context.Context) { w.Loop.Watch(ctx, pods, listedAt, see) }
	return w.UntilTrue(ctx, func() bool { return len(users) == 0 || w.Gone || j.claim.Terminating() })
}
