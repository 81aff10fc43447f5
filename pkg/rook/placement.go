package rook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
)

// WhySkips says why the operator passes over a node when it makes and updates OSDs, or is "". It completes "the node ...".
// The operator's rules are not the scheduler's: no toleration excuses a cordon, and PreferNoSchedule counts.
func (c Cluster) WhySkips(node kube.Object) string {
	all, own := c.Get("spec.placement.all"), c.Get("spec.placement.osd")
	affinity := all
	if own.Get("nodeAffinity").IsObject() {
		affinity = own
	}
	always, ready := c.Get("spec.storage.scheduleAlways").Bool(), node.Get(`status.conditions.#(type=="Ready").status`)
	switch {
	case node.Get("spec.unschedulable").Bool() && !always:
		return "is cordoned"
	case ready.Exists() && ready.String() != "True" && !always:
		return "is not ready"
	case !meetsAffinity(node, affinity):
		return "is outside the nodeAffinity in spec.placement"
	}
	for _, found := range untolerated(node, all, own) {
		// This taint only repeats the Ready condition, and lags behind it.
		if found.key != "node.kubernetes.io/not-ready" {
			return fmt.Sprintf("has the taint %s, which spec.placement does not tolerate", found)
		}
	}
	return ""
}

// Allows reports whether a device set's placement lets its OSDs run on a node, once any outage or maintenance is over.
func (c Cluster) Allows(node kube.Object, placement gjson.Result) bool {
	lasting := func(t taint) bool {
		return t.effect != "PreferNoSchedule" && !strings.HasPrefix(t.key, "node.kubernetes.io/")
	}
	return meetsAffinity(node, placement) && !slices.ContainsFunc(untolerated(node, placement, c.Get("spec.placement.all")), lasting)
}

func meetsAffinity(node kube.Object, placement gjson.Result) bool {
	terms := placement.Get("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms").Array()
	return len(terms) == 0 || slices.ContainsFunc(terms, func(term gjson.Result) bool { return meetsTerm(node, term) })
}

func untolerated(node kube.Object, placements ...gjson.Result) (taints []taint) {
	for _, entry := range node.Get("spec.taints").Array() {
		found := taint{entry.Get("key").String(), entry.Get("value").String(), entry.Get("effect").String()}
		if !slices.ContainsFunc(placements, func(placement gjson.Result) bool { return tolerated(found, placement.Get("tolerations").Array()) }) {
			taints = append(taints, found)
		}
	}
	return taints
}
