package osds

import (
	"context"
	"slices"
	"strings"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/wait"
)

// The status alone does not always tell how a pass ended. This file asks the operator's events.

const (
	// eventDelay is how long a failure waits for its event, which follows within milliseconds unless Kubernetes drops it.
	eventDelay = 2 * time.Second
	// The pauses between looks for a lost Ready grow from the first to the longest, while the status stands still.
	firstLookPause, longestLookPause = 2 * time.Second, 10 * time.Second
)

// reportedFailure is a failure that the status has shown during the wait.
type reportedFailure struct {
	cluster rook.Cluster
	source  failureSource
}

// confirmedBy reports whether a ReconcileFailed event repeats the failure. The event may hold only its start.
func (f reportedFailure) confirmedBy(events []kube.Event) bool {
	firstLine, _, _ := strings.Cut(f.cluster.Reconcile().Message, "\n")
	start := strings.TrimSpace(firstLine[:min(len(firstLine), 200)])
	return slices.ContainsFunc(f.cluster.EventsSinceCondition(events), func(event kube.Event) bool {
		return event.Reason == "ReconcileFailed" && strings.Contains(event.Message, start)
	})
}

// weigh says who wrote the failure. A true one is followed by ReconcileFailed, and a cancelled pass's by ReconcileSucceeded.
func (f reportedFailure) weigh(events []kube.Event) failureSource {
	succeeded := func(event kube.Event) bool { return event.Reason == "ReconcileSucceeded" }
	switch {
	case f.confirmedBy(events):
		return latestPass
	case slices.ContainsFunc(f.cluster.EventsSinceCondition(events), succeeded):
		return cancelledPass
	}
	return f.source
}

// judgeFailure decides whether the failure that has just been seen ends the wait. If it stays in doubt, the operator's retry will tell.
func (w *waiter) judgeFailure(ctx context.Context) {
	failure := *w.unjudged
	w.unjudged = nil
	ctx, cancel := context.WithTimeout(ctx, eventDelay)
	defer cancel()
	var events []kube.Event
	var backoff wait.Backoff
	for !failure.confirmedBy(events) && backoff.Sleep(ctx) == nil {
		if found, err := w.site.PassEvents(ctx); err == nil {
			events = found
		}
	}
	switch failure.weigh(events) {
	case cancelledPass:
		w.passes.discount(failure.cluster)
	case latestPass:
		w.see(failure.cluster.Object)
		w.failed, w.failure, w.outdated = true, failure.cluster.Reconcile().Message, true
	}
}

// lookForLostReady asks, now and then, whether a pass that has gone quiet at the OSDs has in fact ended.
func (w *waiter) lookForLostReady(ctx context.Context) {
	quiet := time.Since(w.passes.since)
	if quiet < firstLookPause || time.Since(w.lookedAt) < min(max(quiet/2, firstLookPause), longestLookPause) {
		return
	}
	w.checkLostReady(ctx)
}

// checkLostReady leaves an outage to the watches, which ride it out.
func (w *waiter) checkLostReady(ctx context.Context) {
	if !w.passes.mayHaveLostReady() {
		return
	}
	reconcile, _ := w.site.Reconcile(ctx, w.cluster)
	w.lookedAt = time.Now()
	if reconcile.State == rook.Ready {
		w.passes.readyLost, w.outdated = true, true
		w.run.Warn("The operator finished its pass, but its last status write was lost. The CephCluster shows Progressing until the next pass, or a restart of the operator.")
	}
}
