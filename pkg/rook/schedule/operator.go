package schedule

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
	"settle/pkg/rook"
)

// ParsePlacement reads a placement in the CephCluster.
func ParsePlacement(placement kube.Object) Placement { return *kube.Decode[Placement](placement) }

// Operator holds the settings by which Rook's operator chooses nodes.
type Operator struct {
	allDaemons, osds                 Placement
	scheduleAlways, onlyOSDPlacement bool
}

// OperatorOf reads them from the CephCluster.
func OperatorOf(cluster rook.Cluster) Operator {
	return Operator{
		allDaemons: ParsePlacement(cluster.Part("spec.placement.all")), osds: ParsePlacement(cluster.Part("spec.placement.osd")),
		scheduleAlways:   cluster.Get("spec.storage.scheduleAlways").Bool(),
		onlyOSDPlacement: cluster.Get("spec.storage.onlyApplyOSDPlacement").Bool(),
	}
}

// WhySkips says why the operator passes over a node when it makes and updates OSDs, or is "". It completes "the node ...".
// The operator's rules are not the scheduler's: no toleration excuses a cordon, and PreferNoSchedule counts.
func (o Operator) WhySkips(node *Node) string {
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

// Allows reports whether the pod of a set's OSD may run on a node, once any outage or maintenance is over.
// topology is the label and value, such as a zone, to which a portable OSD is bound, or "".
func (o Operator) Allows(node *Node, set Placement, topology string) bool {
	pod := set
	if !o.onlyOSDPlacement {
		pod = o.allDaemons.joinedBy(set)
	}
	if key, value, bound := strings.Cut(topology, "="); bound {
		pod = pod.joinedBy(requiring([]corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}},
		}}}))
	}
	lasting := func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !strings.HasPrefix(taint.Key, "node.kubernetes.io/")
	}
	return pod.affinityAllows(node) && !slices.ContainsFunc(untolerated(node, pod), lasting)
}

// AllowsOwnDisks is Allows for an OSD on one of the node's own disks.
func (o Operator) AllowsOwnDisks(node *Node) bool { return o.Allows(node, o.osds, "") }

// DescribeJoin says what a set's placement is judged together with. It continues a sentence, or is "".
func (o Operator) DescribeJoin() string {
	switch {
	case len(o.allDaemons.terms())+len(o.allDaemons.Tolerations) == 0:
		return ""
	case o.onlyOSDPlacement:
		return "; under onlyApplyOSDPlacement, spec.placement.all does not apply"
	}
	return "; Rook joins it with spec.placement.all"
}

// joinedBy lays a later placement over this one as Rook does. Only the first terms of the two affinities are joined:
// the later one keeps its other terms, and this one loses them.
func (p Placement) joinedBy(later Placement) Placement {
	terms := slices.Concat(p.terms(), later.terms())
	if len(p.terms()) > 0 && len(later.terms()) > 0 {
		first := p.terms()[0]
		terms = slices.Clone(later.terms())
		terms[0].MatchExpressions = slices.Concat(first.MatchExpressions, terms[0].MatchExpressions)
		terms[0].MatchFields = slices.Concat(first.MatchFields, terms[0].MatchFields)
	}
	joined := requiring(terms)
	joined.Tolerations = slices.Concat(p.Tolerations, later.Tolerations)
	return joined
}

func requiring(terms []corev1.NodeSelectorTerm) Placement {
	required := &corev1.NodeSelector{NodeSelectorTerms: terms}
	return Placement{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
}
