package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

// ParsePlacement reads a placement in the CephCluster.
func ParsePlacement(placement gjson.Result) Placement {
	return *kube.Decode[Placement](kube.Object{Result: placement})
}

// Operator holds the settings by which Rook's operator chooses nodes.
type Operator struct {
	allDaemons, osds Placement
	scheduleAlways   bool
}

// OperatorOf reads them from the CephCluster.
func OperatorOf(cluster rook.Cluster) Operator {
	return Operator{
		allDaemons: ParsePlacement(cluster.Get("spec.placement.all")), osds: ParsePlacement(cluster.Get("spec.placement.osd")),
		scheduleAlways: cluster.Get("spec.storage.scheduleAlways").Bool(),
	}
}

// WhySkips says why the operator passes over a node when it makes and updates OSDs, or is "". It completes "the node ...".
// The operator's rules are not the scheduler's: no toleration excuses a cordon, and PreferNoSchedule counts.
func (o Operator) WhySkips(node *corev1.Node) string {
	placement := o.allDaemons
	if o.osds.NodeAffinity != nil {
		placement = o.osds
	}
	switch {
	case node.Spec.Unschedulable && !o.scheduleAlways:
		return "is cordoned"
	case notReady(node) && !o.scheduleAlways:
		return "is not ready"
	case !placement.affinityAllows(node):
		return "is outside the nodeAffinity in spec.placement"
	}
	for _, taint := range untolerated(node, o.allDaemons, o.osds) {
		// This taint only repeats the Ready condition, and lags behind it.
		if taint.Key != corev1.TaintNodeNotReady {
			return fmt.Sprintf("has the taint %s, which spec.placement does not tolerate", taint.ToString())
		}
	}
	return ""
}

// Allows reports whether a device set's placement lets its OSDs run on a node, once any outage or maintenance is over.
func (o Operator) Allows(node *corev1.Node, set Placement) bool {
	lasting := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	return set.affinityAllows(node) && !slices.ContainsFunc(untolerated(node, set, o.allDaemons), lasting)
}
