package rookosds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/kube"
	"settle/pkg/kube/watch"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

func (w *waiter) updateCluster(update kube.Update) {
	w.takeCluster(watch.Current(update))
	if update.Kind == kube.Listed {
		w.passes.Missed()
		w.outdated = true
	}
}

// updateStatusMap keeps the reports of a failed pass from being overwritten by the operator's retry.
func (w *waiter) updateStatusMap(update kube.Update) {
	if !w.failed || !w.maps[update.Object.Name()].Gone {
		w.maps.Update(update)
	}
}

func (w *waiter) takeCluster(latest kube.Object) {
	if w.failed {
		// The outcome is that of the failed pass, although the operator retries at once.
		return
	}
	if err := w.client.Gone(latest); err != nil {
		w.loop.Broken, w.outdated = err, true
		return
	}
	previous := w.cluster.Reconcile()
	if latest.Get("metadata.generation").Int() < previous.Generation {
		// After a lost reply the watch starts before our patch.
		return
	}
	if source := w.see(latest); source != pass.NoFailure {
		w.unjudged = &pass.Failure{Cluster: w.cluster, Source: source}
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
		w.loop.Broken = w.fail("cluster_deleted", "the CephCluster %s is being deleted", w.client.Ref)
	case now.Generation > previous.Generation && len(merge(w.options, storage.Of(w.cluster)).changes) > 0:
		w.loop.Broken = w.fail("spec_overwritten", "someone changed spec.storage during the wait, so that it no longer holds what this task asks for; "+
			"if Helm or a GitOps tool owns the CephCluster, make the change there")
	}
}

func (w *waiter) followInventory(ctx context.Context) {
	if w.stopInventory != nil {
		return
	}
	ctx, w.stopInventory = context.WithCancel(ctx)
	w.loop.Watch(ctx, w.client.Select(rook.Deployments, rook.OSDLabels()), w.have.osdsVersion, func(update kube.Update) {
		byUID := func(a, b rook.OSD) int { return cmp.Compare(a.UID, b.UID) }
		w.have.deployments = applyUpdate(w.have.deployments, update, rook.ParseOSD, byUID)
		w.have.osds = rook.Distinct(w.have.deployments)
	})
	w.loop.Watch(ctx, w.client.ClaimQuery(), w.have.claimsVersion, func(update kube.Update) {
		w.have.claims = applyUpdate(w.have.claims, update, rook.ParseClaim, func(a, b rook.Claim) int { return cmp.Compare(a.Name, b.Name) })
	})
}

func (w *waiter) unfollowInventory() {
	if w.stopInventory != nil {
		w.stopInventory()
		w.stopInventory = nil
	}
}

// applyUpdate brings up to date a list that compare keeps in order.
func applyUpdate[V any](values []V, update kube.Update, parse func(kube.Object) V, compare func(a, b V) int) []V {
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
