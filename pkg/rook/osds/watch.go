package osds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

// follow hands a watch's updates to handle, on the wait's own goroutine, until ctx ends.
func (w *waiter) follow(ctx context.Context, query kube.Query, since string, handle func(kube.Update)) {
	post := func(apply func()) {
		select {
		case w.news <- func() {
			if ctx.Err() == nil {
				apply()
			}
		}:
		case <-ctx.Done():
		}
	}
	w.run.Go(func() {
		err := w.site.Kube.Follow(ctx, query, since, func(update kube.Update) {
			post(func() {
				if update.Kind == kube.Interrupted {
					return
				}
				if update.Kind != kube.Resumed {
					handle(update)
				}
				w.noteSighting()
			})
		})
		post(func() { w.broken = fmt.Errorf("cannot watch %s: %w", query.Plural, err) })
	})
}

func (w *waiter) updateCluster(update kube.Update) {
	switch update.Kind {
	case kube.Deleted:
		w.takeCluster(kube.Object{})
	case kube.Listed:
		w.takeCluster(onlyItem(update.Items))
		w.passes.missed()
		w.outdated = true
	default:
		w.takeCluster(update.Object)
	}
}

func onlyItem(items []kube.Object) kube.Object {
	if len(items) == 0 {
		return kube.Object{}
	}
	return items[0]
}

// updateStatusMap keeps the reports of a failed pass from being overwritten by the operator's retry.
func (w *waiter) updateStatusMap(update kube.Update) {
	if !w.failed || !w.maps[update.Object.Name()].gone {
		w.maps.update(update)
	}
}

func (w *waiter) takeCluster(sight kube.Object) {
	if w.failed {
		// The outcome is that of the failed pass, although the operator retries at once.
		return
	}
	if err := w.site.Gone(sight); err != nil {
		w.broken, w.outdated = err, true
		return
	}
	previous := w.cluster.Reconcile()
	if sight.Get("metadata.generation").Int() < previous.Generation {
		// After a lost reply the watch starts before our patch.
		return
	}
	if source := w.see(sight); source != noFailure {
		w.unjudged = &reportedFailure{w.cluster, source}
	}
	now := w.cluster.Reconcile()
	w.outdated = w.outdated || now != previous
	var id int
	if _, err := fmt.Sscanf(now.Message, "Processing OSD %d", &id); err == nil {
		w.processed[id] = true
	} else if now.State != rook.Failed {
		clear(w.processed)
	}
	switch {
	case w.cluster.Terminating():
		w.broken = w.fail("cluster_deleted", "the CephCluster %s is being deleted", w.site.Ref)
	case now.Generation > previous.Generation && len(merge(w.options, storageOf(w.cluster)).changes) > 0:
		w.broken = w.fail("spec_overwritten", "someone changed spec.storage during the wait, so that it no longer holds what this task asks for; "+
			"if Helm or a GitOps tool owns the CephCluster, make the change there")
	}
}

func (w *waiter) followInventory(ctx context.Context) {
	if w.stopInventory != nil {
		return
	}
	ctx, w.stopInventory = context.WithCancel(ctx)
	w.follow(ctx, w.site.Select(rook.Deployments, rook.OSDLabels()), w.have.osdsVersion, func(update kube.Update) {
		w.have.osds = mirror(w.have.osds, update, rook.ParseOSD, func(a, b rook.OSD) int { return cmp.Compare(a.ID, b.ID) })
	})
	w.follow(ctx, w.site.ClaimQuery(), w.have.claimsVersion, func(update kube.Update) {
		w.have.claims = mirror(w.have.claims, update, rook.ParseClaim, func(a, b rook.Claim) int { return cmp.Compare(a.Name, b.Name) })
	})
}

func (w *waiter) unfollowInventory() {
	if w.stopInventory != nil {
		w.stopInventory()
		w.stopInventory = nil
	}
}

// mirror applies an update to a list that compare keeps in order.
func mirror[V any](values []V, update kube.Update, parse func(kube.Object) V, compare func(a, b V) int) []V {
	if update.Kind == kube.Listed {
		values = nil
		for _, item := range update.Items {
			values = append(values, parse(item))
		}
	} else {
		value := parse(update.Object)
		values = slices.DeleteFunc(values, func(known V) bool { return compare(known, value) == 0 })
		if update.Kind == kube.Changed {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, compare)
	return values
}
