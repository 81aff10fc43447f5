package rooklab

import (
	"fmt"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"settle/pkg/kube"
	"settle/pkg/web"
	"settle/tests/lab"
)

const controllerName = "rook-ceph-cluster-controller"

var newEvents = kube.Resource{API: "apis/events.k8s.io/v1", Plural: "events"}

// emit records an event of the CephCluster. A repeat only raises the count of the first.
func (o *StandIn) emit(cluster kube.Object, kind, reason, message string) {
	o.emitting.Lock()
	defer o.emitting.Unlock()
	s, key := o.site, reason+" "+message
	earlier := o.events[key]
	count := max(earlier.Get("count").Int(), earlier.Get("series.count").Int(), 1) + 1
	event := lab.Args{
		"kind": "Event", "type": kind, "reason": reason,
		"metadata": lab.Args{"name": fmt.Sprintf("%s.%x", cluster.Name(), time.Now().UnixNano())},
	}
	about := lab.Args{
		"apiVersion": "ceph.rook.io/v1", "kind": "CephCluster", "namespace": s.Namespace, "name": cluster.Name(), "uid": cluster.UID(),
	}
	resource, repeat := kube.Events, lab.Args{"count": count, "lastTimestamp": now()}
	first := lab.Args{
		"apiVersion": "v1", "involvedObject": about, "message": message, "source": lab.Args{"component": controllerName},
		"count": 1, "firstTimestamp": now(), "lastTimestamp": now(),
	}
	if o.behaviour == Current {
		resource, repeat = newEvents, lab.Args{"series": lab.Args{"count": count, "lastObservedTime": metav1.NowMicro()}}
		first = lab.Args{
			"apiVersion": "events.k8s.io/v1", "regarding": about, "note": message, "action": reason,
			"reportingController": controllerName, "reportingInstance": controllerName, "eventTime": metav1.NowMicro(),
		}
	}
	if earlier.Exists() {
		o.events[key], _ = s.Client.Patch(s.ctx, resource.In(s.Namespace).Named(earlier.Name()), kube.MergePatch, repeat)
	}
	// It is new, or the earlier one has been deleted.
	if !o.events[key].Exists() {
		created, err := s.Client.Create(s.ctx, resource.In(s.Namespace), event.With(first))
		// The API server rejects a note of over 1,024 characters, and Rook does not shorten its text.
		if web.Status(err) != http.StatusUnprocessableEntity {
			s.note(created, err)
		}
		o.events[key] = created
	}
}

// emitSuccess is also what a pass says that was cancelled or skipped.
func (o *StandIn) emitSuccess(cluster kube.Object) {
	o.emit(cluster, "Normal", "ReconcileSucceeded", fmt.Sprintf("successfully configured CephCluster %q", o.site.Ref))
}

func (o *StandIn) emitFailure(cluster kube.Object, failure string) {
	o.emit(cluster, "Warning", "ReconcileFailed",
		fmt.Sprintf("failed to reconcile CephCluster %q. failed to reconcile cluster %q: %s", o.site.Ref, cluster.Name(), failure))
}
