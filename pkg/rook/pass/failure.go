package pass

import (
	"slices"
	"strings"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

// Failure is a failure that the status has shown during the wait.
type Failure struct {
	Cluster rook.Cluster
	// Source is who wrote it, as far as the statuses show.
	Source Source
}

// ConfirmedBy reports whether a ReconcileFailed event repeats the failure. The event may hold only its start.
func (f Failure) ConfirmedBy(events []kube.Event) bool {
	firstLine, _, _ := strings.Cut(f.Cluster.Reconcile().Message, "\n")
	start := strings.TrimSpace(firstLine[:min(len(firstLine), 200)])
	return slices.ContainsFunc(eventsSinceCondition(f.Cluster, events), func(event kube.Event) bool {
		return event.Reason == "ReconcileFailed" && strings.Contains(event.Message, start)
	})
}

// Weigh says who wrote the failure. A true one is followed by ReconcileFailed, and a cancelled pass's by ReconcileSucceeded.
func (f Failure) Weigh(events []kube.Event) Source {
	succeeded := func(event kube.Event) bool { return event.Reason == "ReconcileSucceeded" }
	switch {
	case f.ConfirmedBy(events):
		return Latest
	case slices.ContainsFunc(eventsSinceCondition(f.Cluster, events), succeeded):
		return Cancelled
	}
	return f.Source
}

// Unreported finds the event of a pass that failed before it wrote a condition, if no pass has ended since.
func Unreported(cluster rook.Cluster, events []kube.Event) (event kube.Event, found bool) {
	events = eventsSinceCondition(cluster, events)
	if len(events) == 0 {
		return kube.Event{}, false
	}
	last := events[len(events)-1]
	inStatus := cluster.Reconcile().State == rook.Failed && Failure{Cluster: cluster}.ConfirmedBy([]kube.Event{last})
	// A retry may write its first step within the second of the failure.
	retried := stepOf(cluster) != stepNone && eventTime(last).Sub(cluster.Condition().Get("lastHeartbeatTime").Time()) < time.Second
	return last, last.Reason == "ReconcileFailed" && !inStatus && !retried && !rook.Interrupted(last.Message)
}

// Source is the pass that wrote a failure.
type Source int

// The sources of a failure.
const (
	NoFailure Source = iota
	Latest
	MaybeCancelled
	Cancelled
)
