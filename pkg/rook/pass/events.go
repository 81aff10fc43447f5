package pass

import (
	"context"
	"slices"
	"strings"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

// successAge is how long the status must have stood still after a ReconcileSucceeded event. A pass that still runs,
// and has nothing to wait for, names its next OSD sooner.
const successAge = 5 * time.Second

// AtOSDs reports whether the status shows a pass in its last part, where it creates and updates OSDs.
func AtOSDs(cluster rook.Cluster) bool {
	message := cluster.Condition().Get("message").String()
	return cluster.Condition().Get("status").String() == "True" && (message == "Configuring Ceph OSDs" || strings.HasPrefix(message, "Processing OSD"))
}

// eventsSinceCondition keeps the events that are no older than the Progressing condition. One clock stamps both.
func eventsSinceCondition(cluster rook.Cluster, events []kube.Event) []kube.Event {
	written := cluster.Condition().Get("lastHeartbeatTime").Time()
	return slices.DeleteFunc(slices.Clone(events), func(event kube.Event) bool { return eventTime(event).Before(written) })
}

func eventTime(event kube.Event) time.Time {
	at, _ := time.Parse(time.RFC3339, event.Time)
	return at
}

// Events reads how the operator's passes ended, oldest first. It is empty if the user may not list events.
func Events(ctx context.Context, client *rook.Client) ([]kube.Event, error) {
	list, _, err := kube.List(ctx, client.Kube, kube.Query{
		Ref: kube.Events.In(client.Ref.Namespace), Fields: map[string]string{"involvedObject.kind": "CephCluster", "involvedObject.name": client.Ref.Name},
	}, kube.Whole)
	if kube.IsForbidden(err) {
		return nil, nil
	}
	return passEvents(list), err
}

func passEvents(objects []kube.Object) []kube.Event {
	return slices.DeleteFunc(kube.SummarizeEvents(objects), func(event kube.Event) bool { return !strings.HasPrefix(event.Reason, "Reconcile") })
}

// Reconcile is Cluster.Reconcile, except that it recognises a pass that succeeded and whose last status write was
// lost. The operator does not repeat a write that meets a conflict, so Progressing then stays until its next pass.
// It also recognises a pass that failed before its first status write. It makes requests only while the cluster is
// AtOSDs or its generation is not taken up. Without the rights for them it goes by the status alone.
func Reconcile(ctx context.Context, client *rook.Client, cluster rook.Cluster) (rook.Reconcile, error) {
	reconcile := cluster.Reconcile()
	if reconcile.State == rook.NotObserved {
		events, err := Events(ctx, client)
		if event, found := Unreported(cluster, events); found {
			reconcile.State, reconcile.Message = rook.Failed, event.Message
		}
		return reconcile, err
	}
	lost, err := readyWasLost(ctx, client, cluster)
	if lost {
		reconcile.State, reconcile.Message = rook.Ready, ""
	}
	if kube.IsForbidden(err) {
		return reconcile, nil
	}
	return reconcile, err
}

func readyWasLost(ctx context.Context, client *rook.Client, cluster rook.Cluster) (bool, error) {
	if !AtOSDs(cluster) || cluster.PendingMigrations() > 0 {
		return false, nil
	}
	events, err := Events(ctx, client)
	if err != nil || !successAnnounced(cluster, events, time.Now()) {
		return false, err
	}
	statusMaps, _, err := kube.List(ctx, client.Kube, client.StatusMapQuery(), kube.Whole)
	if err != nil {
		return false, err
	}
	osds, _, err := client.OSDDeployments(ctx)
	if err != nil || !osdWorkDone(cluster, osds, len(statusMaps)) {
		return false, err
	}
	// The evidence is about this status only if the status has not moved meanwhile.
	latest, err := client.First(ctx, kube.Query{Ref: client.Ref})
	now := rook.Cluster{Object: latest}
	return latest.Exists() && now.SameStatus(cluster), err
}

// successAnnounced is no proof by itself, since a cancelled pass announces success too.
func successAnnounced(cluster rook.Cluster, events []kube.Event, now time.Time) bool {
	events = eventsSinceCondition(cluster, events)
	if !AtOSDs(cluster) || len(events) == 0 {
		return false
	}
	last := events[len(events)-1]
	return last.Reason == "ReconcileSucceeded" && now.Sub(eventTime(last)) >= successAge
}

// osdWorkDone looks for what only a pass without errors leaves: it waits for each OSD that it updates,
// sweeps all status maps, and counts their Deployments into the status.
func osdWorkDone(cluster rook.Cluster, osds []rook.OSD, statusMaps int) bool {
	counted := 0
	for _, count := range cluster.Get("status.storage.osd.storeType").Map() {
		counted += int(count.Int())
	}
	rollingOut := slices.ContainsFunc(osds, func(osd rook.OSD) bool { return !osd.RolledOut && osd.SetAside() == "" })
	return statusMaps == 0 && counted == len(osds) && !rollingOut && cluster.Text("status.version.image") == cluster.Text("spec.cephVersion.image")
}

// LostStatusHint continues a message that says that the operator is still busy. It is "" if no lost write could explain that.
func LostStatusHint(cluster rook.Cluster) string {
	if !AtOSDs(cluster) {
		return ""
	}
	return ". If the operator's log shows that the pass has ended, its last status write was lost; restart the operator's pod, and its next pass will mend the status"
}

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
