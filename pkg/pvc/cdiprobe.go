package pvc

import (
	"context"
	"slices"

	"settle/pkg/kube"
)

// probeWorkers watches CDI's pods when the claim had restarts before this wait, since only a pod knows whether they are its own.
// If pods may not be read, the crashes that this wait sees still count.
func (w *waiter) probeWorkers(ctx context.Context) {
	if !awaitsFilling(w.claim) || w.seen.crashes.inherited == 0 {
		return
	}
	for _, pod := range workerPods(w.claim) {
		w.followAside(ctx, kube.Query{Ref: pod}, func(update kube.Update) {
			var live kube.Object
			if objects := objectsOf(update); len(objects) > 0 && update.Kind != kube.Deleted {
				live = objects[0]
			}
			w.seen.crashes.notePod(pod, live)
		})
	}
}

// probeCloneRefusal watches for the event that is CDI's only word on a clone that does not fit its source.
func (w *waiter) probeCloneRefusal(ctx context.Context) {
	if workOf(w.claim) != cloneWork || filled(w.claim) {
		return
	}
	w.followAside(ctx, kube.EventsOf(w.claim), func(update kube.Update) {
		// An earlier refusal is over once a worker has started, and growing the claim may have answered it.
		if update.Kind == kube.Listed && (workerStarted(w.claim) || w.seen.resizing) || update.Kind == kube.Deleted {
			return
		}
		for _, event := range objectsOf(update) {
			if event.Text("reason") == "ErrIncompatiblePVC" {
				w.seen.cloneRefusal = event.Text("message")
			}
		}
	})
}

// followAside starts to follow a collection's objects, unless this wait does so already. apply runs in the wait's loop.
// A refusal ends only this watch: the diagnosis names the permissions that are missing.
func (w *waiter) followAside(ctx context.Context, query kube.Query, apply func(kube.Update)) {
	key := followed{query.Ref, w.claim.UID()}
	if slices.Contains(w.following, key) {
		return
	}
	w.following = append(w.following, key)
	w.run.Go(func() {
		_ = w.client.Follow(ctx, query, "", func(update kube.Update) {
			if update.Kind != kube.Interrupted && update.Kind != kube.Resumed {
				w.post(ctx, func() { apply(update) })
			}
		})
	})
}

// followed is something that is watched on behalf of the claim with that UID.
type followed struct {
	ref      kube.Ref
	claimUID string
}

func objectsOf(update kube.Update) []kube.Object {
	if update.Object.Exists() {
		return []kube.Object{update.Object}
	}
	return update.Items
}
