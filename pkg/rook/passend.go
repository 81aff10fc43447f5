package rook

import (
	"context"
	"slices"
	"strings"
	"time"

	"settle/pkg/kube"
)

// StatusMapLabels selects the ConfigMaps through which prepare jobs report.
const StatusMapLabels = "app=rook-ceph-osd,status=provisioning"

// successAge is how long the status must have stood still after a ReconcileSucceeded event. A pass that still runs,
// and has nothing to wait for, names its next OSD sooner.
const successAge = 5 * time.Second

// AtOSDs reports whether the status shows a pass in its last part, where it creates and updates OSDs.
func (c Cluster) AtOSDs() bool {
	message := c.Condition().Get("message").String()
	return c.Condition().Get("status").String() == "True" && (message == "Configuring Ceph OSDs" || strings.HasPrefix(message, "Processing OSD"))
}

// EventsSinceCondition keeps the events that are no older than the Progressing condition. One clock stamps both.
func (c Cluster) EventsSinceCondition(events []kube.Event) []kube.Event {
	written := c.Condition().Get("lastHeartbeatTime").Time()
	return slices.DeleteFunc(slices.Clone(events), func(event kube.Event) bool { return eventTime(event).Before(written) })
}

func eventTime(event kube.Event) time.Time {
	at, _ := time.Parse(time.RFC3339, event.Time)
	return at
}

// PassEvents reads how the operator's passes ended, oldest first. It is empty if the user may not list events.
func (s *Site) PassEvents(ctx context.Context) ([]kube.Event, error) {
	list, err := s.Kube.List(ctx, kube.Query{
		Ref: kube.Events.In(s.Ref.Namespace), Fields: map[string]string{"involvedObject.kind": "CephCluster", "involvedObject.name": s.Ref.Name},
	})
	if kube.IsForbidden(err) {
		return nil, nil
	}
	return passEvents(list.Items), err
}

func passEvents(objects []kube.Object) []kube.Event {
	return slices.DeleteFunc(kube.SummarizeEvents(objects), func(event kube.Event) bool { return !strings.HasPrefix(event.Reason, "Reconcile") })
}

// Reconcile is Cluster.Reconcile, except that it recognises a pass that succeeded and whose last status write was
// lost. The operator does not repeat a write that meets a conflict, so Progressing then stays until its next pass.
// It makes requests only while the cluster is AtOSDs. Without the rights for them it goes by the status alone.
func (s *Site) Reconcile(ctx context.Context, cluster Cluster) (Reconcile, error) {
	reconcile := cluster.Reconcile()
	lost, err := s.readyWasLost(ctx, cluster)
	if lost {
		reconcile.State, reconcile.Message = Ready, ""
	}
	if kube.IsForbidden(err) {
		return reconcile, nil
	}
	return reconcile, err
}

func (s *Site) readyWasLost(ctx context.Context, cluster Cluster) (bool, error) {
	if !cluster.AtOSDs() {
		return false, nil
	}
	events, err := s.PassEvents(ctx)
	if err != nil || !cluster.successAnnounced(events, time.Now()) {
		return false, err
	}
	statusMaps, err := s.Kube.List(ctx, s.Select(ConfigMaps, StatusMapLabels))
	if err != nil {
		return false, err
	}
	osds, _, err := s.OSDs(ctx)
	if err != nil || !cluster.osdWorkDone(osds, len(statusMaps.Items)) {
		return false, err
	}
	// The evidence is about this status only if the status has not moved meanwhile.
	latest, err := s.Kube.List(ctx, kube.Query{Ref: s.Ref})
	if err != nil || len(latest.Items) == 0 {
		return false, err
	}
	now := Cluster{latest.Items[0]}
	return now.Condition().Raw == cluster.Condition().Raw && now.Reconcile() == cluster.Reconcile(), nil
}

// successAnnounced is no proof by itself, since a cancelled pass announces success too.
func (c Cluster) successAnnounced(events []kube.Event, now time.Time) bool {
	events = c.EventsSinceCondition(events)
	if !c.AtOSDs() || len(events) == 0 {
		return false
	}
	last := events[len(events)-1]
	return last.Reason == "ReconcileSucceeded" && now.Sub(eventTime(last)) >= successAge
}

// osdWorkDone looks for what only a pass without errors leaves: it waits for each OSD that it updates,
// sweeps all status maps, and counts the OSDs into the status.
func (c Cluster) osdWorkDone(osds []OSD, statusMaps int) bool {
	counted := 0
	for _, count := range c.Get("status.storage.osd.storeType").Map() {
		counted += int(count.Int())
	}
	rollingOut := slices.ContainsFunc(osds, func(osd OSD) bool { return !osd.RolledOut && osd.SetAside() == "" })
	return statusMaps == 0 && counted == len(osds) && !rollingOut && c.Text("status.version.image") == c.Text("spec.cephVersion.image")
}

// LostStatusHint continues a message that says that the operator is still busy. It is "" if no lost write could explain that.
func (c Cluster) LostStatusHint() string {
	if !c.AtOSDs() {
		return ""
	}
	return ". If the operator's log shows that the pass has ended, its last status write was lost; restart the operator's pod, and its next pass will mend the status"
}
