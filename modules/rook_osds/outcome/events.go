package outcome

import (
	"context"
	"slices"
	"time"

	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/pass"
)

// The status alone does not always tell how a pass ended. This file asks the operator's events.

const (
	// eventDelay is how long a failure waits for its event, which follows within milliseconds unless Kubernetes drops it.
	eventDelay = 2 * time.Second
	// eventPause comes before the first look for that event.
	eventPause = 40 * time.Millisecond
	// The pauses between looks at the events grow from the first to the longest, while the status stands still.
	firstLookPause, longestLookPause = 2 * time.Second, 10 * time.Second
)

// judgeFailure decides whether the failure that has just been seen ends the wait. If it stays in doubt, the operator's retry will tell.
func (w *waiter) judgeFailure(ctx context.Context) {
	failure := *w.unjudged
	w.unjudged = nil
	switch failure.Weigh(w.awaitEvent(ctx, failure)) {
	case pass.Cancelled:
		w.passes.Discount(failure.Cluster)
	case pass.Latest:
		w.see(failure.Cluster.Object)
		w.failed, w.failure, w.outdated = true, failure.Cluster.Reconcile().Message, true
	}
}

// awaitEvent reads the operator's events until one confirms the failure, for eventDelay at most.
func (w *waiter) awaitEvent(ctx context.Context, failure pass.Failure) (events []kube.Event) {
	ctx, cancel := context.WithTimeout(ctx, eventDelay)
	defer cancel()
	for pause := eventPause; clock.Sleep(ctx, pause) == nil; pause *= 2 {
		if found, err := pass.Events(ctx, w.client); err == nil {
			events = found
		}
		if failure.ConfirmedBy(events) {
			break
		}
	}
	return events
}

// ReadEarlierEvents lets a wait tell new events from old ones, whatever the clocks say. It reads only if a pass is due.
func (f *Follower) ReadEarlierEvents(ctx context.Context) (err error) {
	if f.waits() && (f.Planned || f.reconcile().State != rook.Ready) {
		f.earlierEvents, err = pass.Events(ctx, f.client)
	}
	return err
}

// lookAtEvents asks, now and then, whether a pass has ended although the status stands still.
func (w *waiter) lookAtEvents(ctx context.Context) {
	quiet := w.passes.Quiet(time.Now())
	if quiet < firstLookPause || time.Since(w.lookedAt) < min(max(quiet/2, firstLookPause), longestLookPause) {
		return
	}
	w.checkLostReady(ctx)
	if event, found := w.unreportedFailure(ctx); found && !slices.Contains(w.earlierEvents, event) {
		w.passes.NoteUnreported(event.Message)
		w.failed, w.failure, w.outdated = true, event.Message, true
	}
}

// unreportedFailure looks for a pass that failed before it wrote a condition. It too leaves an outage to the watches.
func (w *waiter) unreportedFailure(ctx context.Context) (event kube.Event, found bool) {
	if w.failed || !w.passes.MayHaveFailedUnreported() {
		return kube.Event{}, false
	}
	events, _ := pass.Events(ctx, w.client)
	w.lookedAt = time.Now()
	return pass.Unreported(w.Cluster, events)
}

// checkLostReady leaves an outage to the watches, which outlast it.
func (w *waiter) checkLostReady(ctx context.Context) {
	if !w.passes.MayHaveLostReady() {
		return
	}
	reconcile, _ := pass.Reconcile(ctx, w.client, w.Cluster)
	w.lookedAt = time.Now()
	if reconcile.State == rook.Ready {
		w.passes.NoteLostReady()
		w.outdated = true
		w.run.Warn("The operator finished its pass, but its last status write was lost. The CephCluster shows Progressing until the next pass, or a restart of the operator.")
	}
}
