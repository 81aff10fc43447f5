package claim

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settle/pkg/internal/watch"
	"settle/pkg/kube"
	"settle/pkg/kube/internal/cdi"
)

// watchWorkers follows CDI's pods when the claim had restarts before this wait, since only a pod knows whether they are its own.
// If pods may not be read, the crashes that this wait sees still count.
func (w *waiter) watchWorkers(ctx context.Context) {
	if !cdi.AwaitsFilling(w.claim) || !w.seen.cdi.HasEarlierRestarts() {
		return
	}
	for _, pod := range cdi.WorkerPods(w.claim) {
		w.watchOnce(ctx, kube.Query{Ref: pod}, func(update kube.Update) { w.seen.cdi.NotePod(pod, watch.Current(update)) })
	}
}

// watchCloneEvents follows the events of an unfinished clone, in which CDI may refuse it.
func (w *waiter) watchCloneEvents(ctx context.Context) {
	if cdi.WorkOf(w.claim) != cdi.Clone || !cdi.AwaitsFilling(w.claim) {
		return
	}
	w.watchOnce(ctx, kube.EventsOf(w.claim.JSON), func(update kube.Update) {
		// An earlier refusal is over once a worker has started, and growing the claim may have answered it.
		outdated := update.Kind == kube.Listed && (cdi.WorkerStarted(w.claim) || w.seen.resizing)
		if outdated || update.Kind == kube.Deleted {
			return
		}
		for _, event := range watch.Objects(update) {
			w.seen.cdi.NoteEvent(kube.Decode[corev1.Event](event))
		}
	})
}

// relatedWatch is something that is watched on behalf of the claim with that UID.
type relatedWatch struct {
	ref      kube.Ref
	claimUID types.UID
}

// watchOnce starts a watch, unless this wait has it already.
// A refusal ends only this watch: the diagnosis names the permissions that are missing.
func (w *waiter) watchOnce(ctx context.Context, query kube.Query, handle func(kube.Update)) {
	key := relatedWatch{query.Ref, w.claim.UID}
	if !slices.Contains(w.watching, key) {
		w.watching = append(w.watching, key)
		w.loop.FollowOptional(ctx, query, handle)
	}
}
