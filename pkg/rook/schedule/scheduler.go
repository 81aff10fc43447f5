// Package schedule says whether a node takes an OSD: by the scheduler's rules, and by the operator's, which differ.
package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"settle/pkg/kube"
)

// Node has only what placement goes by, since a cluster may have thousands of nodes. Read it with kube.Decode.
type Node struct {
	nodeMetadata `json:"metadata"`
	Spec         corev1.NodeSpec `json:"spec"`
	Status       struct {
		Conditions []corev1.NodeCondition `json:"conditions"`
	} `json:"status"`
}

type nodeMetadata struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels"`
}

// Placement is where a pod may run. Its JSON is that of a placement in the CephCluster.
type Placement struct {
	NodeSelector map[string]string    `json:"-"`
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity"`
	Tolerations  []corev1.Toleration  `json:"tolerations"`
}

// PlacementOf is what the scheduler reads of a pod's spec.
func PlacementOf(podSpec kube.Object) Placement {
	placement := ParsePlacement(podSpec.Part("affinity"))
	placement.Tolerations = ParsePlacement(podSpec).Tolerations
	placement.NodeSelector = *kube.Decode[map[string]string](podSpec.Part("nodeSelector"))
	return placement
}

// Obstacle says why a node would not run a new pod with this placement, or is "". It completes "the node ...".
func (p Placement) Obstacle(node *Node) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	if node.Spec.Unschedulable && !p.tolerates(cordon) {
		return "is cordoned"
	}
	if notReady(node) {
		return "is not ready"
	}
	for _, taint := range untolerated(node, p) {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule {
			return "has the taint " + taint.ToString()
		}
	}
	for key, wanted := range p.NodeSelector {
		if value, labelled := node.Labels[key]; !labelled || value != wanted {
			return "lacks the label " + key + "=" + wanted
		}
	}
	if !p.affinityAllows(node) {
		return "is outside the placement's node affinity"
	}
	return ""
}

// notReady is false for a node that has reported nothing yet.
func notReady(node *Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status != corev1.ConditionTrue
	})
}

// untolerated lists the node's taints that none of the placements tolerates.
func untolerated(node *Node, placements ...Placement) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return slices.ContainsFunc(placements, func(placement Placement) bool { return placement.tolerates(taint) })
	})
}

func (p Placement) tolerates(taint corev1.Taint) bool {
	return slices.ContainsFunc(p.Tolerations, func(toleration corev1.Toleration) bool {
		keyFits := toleration.Key == "" || toleration.Key == taint.Key
		effectFits := toleration.Effect == "" || toleration.Effect == taint.Effect
		valueFits := toleration.Operator == corev1.TolerationOpExists || toleration.Value == taint.Value
		return keyFits && effectFits && valueFits
	})
}

// terms are those of the required node affinity. A node must meet one.
func (p Placement) terms() []corev1.NodeSelectorTerm {
	if p.NodeAffinity == nil || p.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return p.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

func (p Placement) affinityAllows(node *Node) bool {
	terms := p.terms()
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		return meetsAll(node.Labels, term.MatchExpressions) && meetsAll(labels.Set{"metadata.name": node.Name}, term.MatchFields)
	})
}

var selectorOperators = map[corev1.NodeSelectorOperator]selection.Operator{
	corev1.NodeSelectorOpIn: selection.In, corev1.NodeSelectorOpNotIn: selection.NotIn,
	corev1.NodeSelectorOpExists: selection.Exists, corev1.NodeSelectorOpDoesNotExist: selection.DoesNotExist,
	corev1.NodeSelectorOpGt: selection.GreaterThan, corev1.NodeSelectorOpLt: selection.LessThan,
}

// meetsAll passes over an expression that it cannot read, so that it never blames a node without proof.
func meetsAll(set labels.Set, expressions []corev1.NodeSelectorRequirement) bool {
	for _, expression := range expressions {
		requirement, err := labels.NewRequirement(expression.Key, selectorOperators[expression.Operator], expression.Values)
		if err == nil && !requirement.Matches(set) {
			return false
		}
	}
	return true
}
