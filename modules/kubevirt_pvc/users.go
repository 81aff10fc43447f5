package kubevirtpvc

import (
	"context"
	"maps"
	"slices"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
	"settle/pkg/phrase"
	"settle/pkg/wait"
)

// users are the pods that stand in the way of a claim's deletion.
type users struct {
	pods map[string]bool
	// listedAt is the resourceVersion from which to watch them.
	listedAt string
}

func (u users) String() string { return phrase.Abridge(slices.Sorted(maps.Keys(u.pods)), ", ", 10) }

func (j *job) podQuery() kube.Query { return kube.Query{Ref: kube.Pods.In(j.ref.Namespace)} }

func (j *job) findUsers(ctx context.Context) (found users, err error) {
	found.pods = map[string]bool{}
	pods, listedAt, err := kube.List(ctx, j.Client, j.podQuery(), kube.Decode[pvc.Pod])
	found.listedAt = listedAt
	for _, pod := range pods {
		if j.isUser(pod) {
			found.pods[pod.Name] = true
		}
	}
	return found, err
}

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

// awaitUnused returns when the last user has gone, or someone else has deleted the claim.
func (j *job) awaitUnused(ctx context.Context, found users) error {
	w := j.newWaiter(" was not deleted, because it did not become free", "",
		func(pvc.Claim, pvc.Evidence) wait.Verdict {
			return wait.NotYet("disk_in_use", "these pods use it: %s. Delete them first. %s", found, j.DeleteAnyway())
		})
	w.Summary = func() string { return "in use by " + found.String() }
	see := func(update kube.Update) {
		if update.Kind == kube.Listed {
			clear(found.pods)
		}
		for _, object := range watch.Objects(update) {
			pod := kube.Decode[pvc.Pod](object)
			delete(found.pods, pod.Name)
			if update.Kind != kube.Deleted && j.isUser(pod) {
				found.pods[pod.Name] = true
			}
		}
	}
	w.AlsoFollow = func(ctx context.Context) { w.Loop.Watch(ctx, j.podQuery(), found.listedAt, see) }
	return w.UntilTrue(ctx, func() bool { return len(found.pods) == 0 || w.gone || w.claim.Terminating() })
}
