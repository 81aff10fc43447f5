package claimstate

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
)

// Wait is a wait that can also follow what bears on a claim: its class, CDI's pods and its events.
type Wait struct {
	watch.Wait
	watching    []relatedWatch
	probedClass string
}

// WatchWorkers follows CDI's pods when the claim had restarts before this wait, since only a pod knows whether they are its own.
// If pods may not be read, the crashes that this wait sees still count.
func (w *Wait) WatchWorkers(ctx context.Context, claim pvc.Claim, seen *History) {
	if !cdi.AwaitsFilling(claim) || !seen.CDI.HasEarlierRestarts() {
		return
	}
	for _, pod := range cdi.WorkerPods(claim) {
		w.WatchOnce(ctx, claim, kube.Query{Ref: pod}, func(update kube.Update) { seen.CDI.NotePod(pod, watch.Current(update)) })
	}
}

// WatchCloneEvents follows the events of an unfinished clone, in which CDI may refuse it.
func (w *Wait) WatchCloneEvents(ctx context.Context, claim pvc.Claim, seen *History) {
	if cdi.WorkOf(claim) != cdi.Clone || !cdi.AwaitsFilling(claim) {
		return
	}
	w.WatchOnce(ctx, claim, kube.EventsOf(claim.JSON), func(update kube.Update) {
		// An earlier refusal is over once a worker has started, and growing the claim may have answered it.
		outdated := update.Kind == kube.Listed && (cdi.WorkerStarted(claim) || seen.Resizing)
		if outdated || update.Kind == kube.Deleted {
			return
		}
		for _, event := range watch.Objects(update) {
			seen.CDI.NoteEvent(kube.Decode[corev1.Event](event))
		}
	})
}

// relatedWatch is something that is watched on behalf of the claim with that UID.
type relatedWatch struct {
	ref      kube.Ref
	claimUID types.UID
}

// WatchOnce starts a watch on behalf of a claim, unless this wait has it already.
// A refusal ends only this watch: the diagnosis names the permissions that are missing.
func (w *Wait) WatchOnce(ctx context.Context, claim pvc.Claim, query kube.Query, handle func(kube.Update)) (started bool) {
	key := relatedWatch{query.Ref, claim.UID}
	if slices.Contains(w.watching, key) {
		return false
	}
	w.watching = append(w.watching, key)
	w.Loop.WatchOptional(ctx, query, handle)
	return true
}
