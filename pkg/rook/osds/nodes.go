package osds

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/labels"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// kubeNode is what matters of a Node. It shares no memory with the Node's long text.
type kubeNode struct {
	name               string
	labels             labels.Set
	taints             []taint
	cordoned, notReady bool
}

func parseNode(object kube.Object) kubeNode {
	ready := object.Get(`status.conditions.#(type=="Ready").status`)
	node := kubeNode{
		name: strings.Clone(object.Name()), labels: labels.Set{},
		cordoned: object.Get("spec.unschedulable").Bool(), notReady: ready.Exists() && ready.String() != "True",
	}
	for key, value := range object.Get("metadata.labels").Map() {
		node.labels[strings.Clone(key)] = strings.Clone(value.String())
	}
	for _, item := range object.Get("spec.taints").Array() {
		text := func(key string) string { return strings.Clone(item.Get(key).String()) }
		// This taint only repeats the Ready condition, and lags behind it.
		if text("key") != "node.kubernetes.io/not-ready" {
			node.taints = append(node.taints, taint{text("key"), text("value"), text("effect")})
		}
	}
	return node
}

// readNodes leaves have.nodes nil if the user may not list nodes.
func (have *inventory) readNodes(ctx context.Context, site *rook.Site, cluster rook.Cluster) error {
	nodes, _, err := kube.Digest(ctx, site.Kube, kube.Query{Ref: kube.Nodes.In("")}, parseNode)
	if kube.IsForbidden(err) {
		return nil
	}
	if err == nil {
		have.nodes = newNodeList(nodes, rook.HostLabel(have.osds), cluster)
	}
	return err
}

// nodeList holds the Kubernetes nodes, and what decides which of them the operator uses.
type nodeList struct {
	all []kubeNode
	// hosts holds each node's hostname label, by its name.
	hosts   map[string]string
	cluster rook.Cluster
}

func newNodeList(nodes []kubeNode, hostLabel string, cluster rook.Cluster) *nodeList {
	list := &nodeList{all: nodes, hosts: map[string]string{}, cluster: cluster}
	for _, node := range nodes {
		list.hosts[node.name] = node.labels[hostLabel]
	}
	return list
}

// named finds the nodes that a name in the spec may mean. The operator can be set to know nodes by any label,
// and only an OSD shows which, so at last any label will do.
func (list nodeList) named(name string) []kubeNode {
	if at := slices.IndexFunc(list.all, func(node kubeNode) bool { return node.name == name || list.hosts[node.name] == name }); at >= 0 {
		return list.all[at : at+1]
	}
	return slices.DeleteFunc(slices.Clone(list.all), func(node kubeNode) bool { return !slices.Contains(slices.Collect(maps.Values(node.labels)), name) })
}

// whySkipped says why the operator passes over a node without a word, or is "".
func (list nodeList) whySkipped(name string) string {
	reason := "does not exist"
	for _, node := range list.named(name) {
		if reason = node.whySkipped(list.cluster); reason == "" {
			break
		}
	}
	return reason
}

func (node kubeNode) whySkipped(cluster rook.Cluster) string {
	all, own := cluster.Get("spec.placement.all"), cluster.Get("spec.placement.osd")
	affinity := all
	if own.Get("nodeAffinity").IsObject() {
		affinity = own
	}
	always := cluster.Get("spec.storage.scheduleAlways").Bool()
	switch {
	case node.cordoned && !always:
		return "is cordoned"
	case node.notReady && !always:
		return "is not ready"
	case !meetsAffinity(affinity, node.labels):
		return "is outside the nodeAffinity in spec.placement"
	}
	// Unlike the scheduler, the operator also honours PreferNoSchedule.
	for _, taint := range node.taints {
		if !taint.toleratedBy(all, own) {
			return fmt.Sprintf("has the taint %s:%s, which spec.placement does not tolerate", taint.key, taint.effect)
		}
	}
	return ""
}

// onSkippedNode reports whether an OSD on a node's own disk is known to be out of the operator's reach.
func (have inventory) onSkippedNode(osd rook.OSD) bool {
	return have.nodes != nil && osd.Claim == "" && have.nodes.whySkipped(osd.Host) != ""
}

func (have inventory) downWithItsNode(osd rook.OSD) bool {
	return !osd.RolledOut && have.onSkippedNode(osd)
}

// listedNodes are the names under nodes, unless the operator ignores them.
func (s storage) listedNodes() []string {
	if s.Get("useAllNodes").Bool() {
		return nil
	}
	return s.names(nodesKey)
}

// addedNodes are those that the plan brings into use.
func (p plan) addedNodes(have inventory) []string {
	before := p.before.listedNodes()
	return slices.DeleteFunc(p.after.listedNodes(), func(name string) bool { return slices.Contains(before, name) || have.hasOSDOn(name) })
}

// needsNodes reports whether there is anything to check against the nodes.
func (p plan) needsNodes() bool {
	return len(p.after.listedNodes()) > 0 || slices.ContainsFunc(p.after.items(setsKey), p.movesSet)
}

func (p plan) movesSet(set kube.Object) bool {
	old, existed := p.before.set(set.Text("name"))
	return existed && !same("placement", subtree(old, "placement"), subtree(set, "placement"))
}

// skippedNodes refuses a new node that the operator would pass over. An older one may only be under maintenance.
func (p plan) skippedNodes(have inventory) (problems, warnings []string) {
	if have.nodes == nil {
		return nil, nil
	}
	added := p.addedNodes(have)
	for _, name := range p.after.listedNodes() {
		switch reason := have.nodes.whySkipped(name); {
		case reason == "":
		case slices.Contains(added, name):
			problems = append(problems, fmt.Sprintf("node %q %s, so the operator would make no OSD on it", name, reason))
		default:
			warnings = append(warnings, fmt.Sprintf("Node %q %s, so the operator neither makes nor updates OSDs on it.", name, reason))
		}
	}
	return problems, warnings
}

// strandedOSDs refuses a set's new placement if it leaves an OSD no node to restart on.
func (p plan) strandedOSDs(have inventory) (problems []string) {
	for _, set := range p.after.items(setsKey) {
		if have.nodes == nil || !p.movesSet(set) {
			continue
		}
		old, _ := p.before.set(set.Text("name"))
		var stranded []int
		for _, osd := range have.osds {
			if osd.Set == set.Text("name") && have.nodes.canRun(osd, old.Get("placement")) && !have.nodes.canRun(osd, set.Get("placement")) {
				stranded = append(stranded, osd.ID)
			}
		}
		if len(stranded) > 0 {
			problems = append(problems, fmt.Sprintf("device set %q: the new placement allows no node on which %s can run", set.Text("name"), phrase.List(ceph.Names(stranded))))
		}
	}
	return problems
}

func (list nodeList) canRun(osd rook.OSD, placement gjson.Result) bool {
	candidates := list.all
	if osd.Host != "" {
		candidates = list.named(osd.Host)
	}
	repels := func(t taint) bool {
		// Kubernetes's own taints, such as a cordon's, come and go.
		lasting := t.effect != "PreferNoSchedule" && !strings.HasPrefix(t.key, "node.kubernetes.io/")
		return lasting && !t.toleratedBy(placement, list.cluster.Get("spec.placement.all"))
	}
	return slices.ContainsFunc(candidates, func(node kubeNode) bool {
		return meetsAffinity(placement, node.labels) && !slices.ContainsFunc(node.taints, repels)
	})
}
