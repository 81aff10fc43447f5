package rooklab

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
)

const (
	// ZoneLabel is the one topology label that the operator knows.
	ZoneLabel = "topology.kubernetes.io/zone"

	required = "requiredDuringSchedulingIgnoredDuringExecution"
)

// placement is the part of a pod's spec that says where an OSD may run. topology is a label and its value, or "".
func placement(cluster, settings kube.Object, topology string) lab.Args {
	var layers []gjson.Result
	if !cluster.Get("spec.storage.onlyApplyOSDPlacement").Bool() {
		layers = append(layers, cluster.Get("spec.placement.all"))
	}
	if settings.Get("count").Exists() {
		layers = append(layers, settings.Get("placement"))
	} else {
		layers = append(layers, cluster.Get("spec.placement.osd"))
	}
	if key, value, found := strings.Cut(topology, "="); found {
		layers = append(layers, kube.ObjectOf(Requiring(key, value)).Result)
	}
	var tolerations, terms []any
	for _, layer := range layers {
		tolerations = append(tolerations, items(layer.Get("tolerations"))...)
		terms = joinTerms(terms, items(layer.Get("nodeAffinity."+required+".nodeSelectorTerms")))
	}
	pod := lab.Args{"tolerations": tolerations}
	if len(terms) > 0 {
		pod["affinity"] = lab.Args{"nodeAffinity": lab.Args{required: lab.Args{"nodeSelectorTerms": terms}}}
	}
	return pod
}

// joinTerms joins the first term of each. The later layer keeps its other terms, and the earlier one loses them.
func joinTerms(earlier, later []any) []any {
	if len(earlier) == 0 || len(later) == 0 {
		return slices.Concat(earlier, later)
	}
	expressions := func(term any) []any { return items(kube.ObjectOf(term).Get("matchExpressions")) }
	later[0] = lab.Args{"matchExpressions": slices.Concat(expressions(earlier[0]), expressions(later[0]))}
	return later
}

func items(list gjson.Result) []any {
	values, _ := list.Value().([]any)
	return values
}

// Requiring is a placement that allows only the nodes whose label has one of the values.
func Requiring(label string, values ...string) lab.Args {
	term := lab.Args{"matchExpressions": []lab.Args{{"key": label, "operator": "In", "values": values}}}
	return lab.Args{"nodeAffinity": lab.Args{required: lab.Args{"nodeSelectorTerms": []lab.Args{term}}}}
}

// usable is the operator's own test of a node. Unlike a pod's placement, it lets the affinity of OSDs replace that of all.
func usable(cluster, node kube.Object) bool {
	all, osds := cluster.Get("spec.placement.all"), cluster.Get("spec.placement.osd")
	available := isReady(node) && admits(node, slices.Concat(all.Get("tolerations").Array(), osds.Get("tolerations").Array()))
	return (available || cluster.Get("spec.storage.scheduleAlways").Bool()) &&
		meetsAffinity(node, firstOf(osds.Get("nodeAffinity"), all.Get("nodeAffinity")))
}

// topology is the zone of the node on which a portable set's prepare job runs, or "".
func (p *pass) topology(set gjson.Result) string {
	affinity := kube.ObjectOf(placement(p.cluster, kube.Object{Result: set}, "")).Get("affinity.nodeAffinity")
	for _, node := range p.nodes() {
		if zone := node.Label(ZoneLabel); zone.Exists() && meetsAffinity(node, affinity) {
			return ZoneLabel + "=" + zone.String()
		}
	}
	return ""
}
