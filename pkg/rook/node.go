package rook

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"settle/pkg/kube"
)

// NodeObstacle says why a node would not run a new pod, or is "". It completes "the node ...".
// podSpec needs only its nodeSelector, tolerations and affinity.nodeAffinity.
func NodeObstacle(node kube.Object, podSpec gjson.Result) string {
	tolerations := podSpec.Get("tolerations").Array()
	if node.Get("spec.unschedulable").Bool() && !tolerated(taint{"node.kubernetes.io/unschedulable", "", "NoSchedule"}, tolerations) {
		return "is cordoned"
	}
	if ready := node.Get(`status.conditions.#(type=="Ready")`); ready.Exists() && ready.Get("status").String() != "True" {
		return "is not ready"
	}
	for _, entry := range node.Get("spec.taints").Array() {
		found := taint{entry.Get("key").String(), entry.Get("value").String(), entry.Get("effect").String()}
		if found.effect != "PreferNoSchedule" && !tolerated(found, tolerations) {
			return "has the taint " + found.String()
		}
	}
	for key, value := range podSpec.Get("nodeSelector").Map() {
		if label := node.Label(key); !label.Exists() || label.String() != value.String() {
			return "lacks the label " + key + "=" + value.String()
		}
	}
	terms := podSpec.Get("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").Array()
	if len(terms) > 0 && !slices.ContainsFunc(terms, func(term gjson.Result) bool { return meetsTerm(node, term) }) {
		return "is outside the placement's node affinity"
	}
	return ""
}

type taint struct{ key, value, effect string }

// String is as kubectl writes it.
func (t taint) String() string { return strings.TrimSuffix(t.key+"="+t.value, "=") + ":" + t.effect }

func tolerated(t taint, tolerations []gjson.Result) bool {
	return slices.ContainsFunc(tolerations, func(toleration gjson.Result) bool {
		key, effect := toleration.Get("key").String(), toleration.Get("effect").String()
		valueFits := toleration.Get("operator").String() == "Exists" || toleration.Get("value").String() == t.value
		return (key == "" || key == t.key) && (effect == "" || effect == t.effect) && valueFits
	})
}

func meetsTerm(node kube.Object, term gjson.Result) bool {
	nodeLabels := labels.Set{}
	for key, value := range node.Get("metadata.labels").Map() {
		nodeLabels[key] = value.String()
	}
	return meetsAll(nodeLabels, term.Get("matchExpressions")) && meetsAll(labels.Set{"metadata.name": node.Name()}, term.Get("matchFields"))
}

var selectorOperators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan,
}

// meetsAll passes over an expression that it cannot read, so that it never blames a node without proof.
func meetsAll(set labels.Set, expressions gjson.Result) bool {
	for _, expression := range expressions.Array() {
		var values []string
		for _, value := range expression.Get("values").Array() {
			values = append(values, value.String())
		}
		requirement, err := labels.NewRequirement(expression.Get("key").String(), selectorOperators[expression.Get("operator").String()], values)
		if err == nil && !requirement.Matches(set) {
			return false
		}
	}
	return true
}
