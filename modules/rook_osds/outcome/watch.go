package outcome

import (
	"fmt"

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
	previous := w.Cluster.Reconcile()
	if latest.Get("metadata.generation").Int() < previous.Generation {
		// After a lost reply the watch starts before our patch.
		return
	}
	if source := w.see(latest); source != pass.NoFailure {
		w.unjudged = &pass.Failure{Cluster: w.Cluster, Source: source}
	}
	now := w.Cluster.Reconcile()
	w.outdated = w.outdated || now != previous
	var id int
	if _, err := fmt.Sscanf(now.Message, "Processing OSD %d", &id); err == nil {
		w.processed[id] = true
	} else if now.State != rook.Failed {
		clear(w.processed)
	}
	switch {
	case w.Cluster.Terminating():
		w.loop.Broken = w.fail("cluster_deleted", "the CephCluster %s is being deleted", w.client.Ref)
	case now.Generation > previous.Generation && !w.MetBy(w.Cluster):
		w.loop.Broken = w.fail("spec_overwritten", "someone changed spec.storage during the wait, so that it no longer holds what this task asks for; "+
			"if Helm or a GitOps tool owns the CephCluster, make the change there")
	}
}
