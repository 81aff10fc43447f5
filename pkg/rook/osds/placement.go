package osds

import (
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

const requiredTermsPath = "nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms"

var selectorOperators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan,
}

type taint struct{ key, value, effect string }

// meetsAffinity reports whether a node's labels meet any of a placement's required terms. Like Rook, it reads no matchFields.
func meetsAffinity(placement gjson.Result, nodeLabels labels.Set) bool {
	fails := func(expression gjson.Result) bool {
		var values []string
		for _, value := range expression.Get("values").Array() {
			values = append(values, value.String())
		}
		requirement, err := labels.NewRequirement(expression.Get("key").String(), selectorOperators[expression.Get("operator").String()], values)
		return err != nil || !requirement.Matches(nodeLabels)
	}
	terms := placement.Get(requiredTermsPath).Array()
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term gjson.Result) bool {
		return !slices.ContainsFunc(term.Get("matchExpressions").Array(), fails)
	})
}

// toleratedBy reports whether any of the placements has a toleration for the taint.
func (t taint) toleratedBy(placements ...gjson.Result) bool {
	for _, placement := range placements {
		for _, toleration := range placement.Get("tolerations").Array() {
			key, effect := toleration.Get("key").String(), toleration.Get("effect").String()
			anyValue := toleration.Get("operator").String() == "Exists"
			if (key == "" || key == t.key) && (effect == "" || effect == t.effect) && (anyValue || toleration.Get("value").String() == t.value) {
				return true
			}
		}
	}
	return false
}
