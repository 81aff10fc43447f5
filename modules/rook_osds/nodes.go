package rookosds

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/schedule"
)

// readNodes leaves have.nodes nil if the user may not list nodes.
func (have *inventory) readNodes(ctx context.Context, client *rook.Client, cluster rook.Cluster) error {
	nodes, _, err := kube.List(ctx, client.Kube, kube.Query{Ref: kube.Nodes.In(""), Unpaged: true}, kube.Decode[schedule.Node])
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
	all []*schedule.Node
	// byName has each node under its name and under its hostname label, and hosts that label by the node's name.
	byName   map[string]*schedule.Node
	hosts    map[string]string
	operator schedule.Operator
}

func newNodeList(nodes []*schedule.Node, hostLabel string, cluster rook.Cluster) *nodeList {
	list := &nodeList{all: nodes, byName: map[string]*schedule.Node{}, hosts: map[string]string{}, operator: schedule.OperatorOf(cluster)}
	for _, node := range nodes {
		host := cmp.Or(node.Labels[hostLabel], node.Name)
		list.byName[node.Name], list.byName[host], list.hosts[node.Name] = node, node, host
	}
	return list
}

// named finds the nodes that a name in the spec may mean. The operator can be set to know nodes by any label,
// and only an OSD shows which. So if neither a name nor a hostname fits, any label with that value does.
func (list nodeList) named(name string) []*schedule.Node {
	if node, found := list.byName[name]; found {
		return []*schedule.Node{node}
	}
	return slices.DeleteFunc(slices.Clone(list.all), func(node *schedule.Node) bool {
		return !slices.Contains(slices.Collect(maps.Values(node.Labels)), name)
	})
}

// whySkipped says why the operator passes over a node without a word, or is "".
func (list nodeList) whySkipped(name string) string {
	reason := "does not exist"
	for _, node := range list.named(name) {
		reason = list.operator.WhySkips(node)
		if reason == "" {
			break
		}
	}
	return reason
}

// onSkippedNode reports whether an OSD on a node's own disk is known to be out of the operator's reach.
func (have inventory) onSkippedNode(osd rook.OSD) bool {
	return have.nodes != nil && osd.Claim == "" && have.nodes.whySkipped(osd.Host) != ""
}

func (have inventory) downWithItsNode(osd rook.OSD) bool {
	return !osd.RolledOut && have.onSkippedNode(osd)
}

// hasLocalOSDDown reports whether an OSD may be down with its node.
func (have inventory) hasLocalOSDDown() bool {
	return slices.ContainsFunc(have.osds, func(osd rook.OSD) bool { return osd.Claim == "" && !osd.RolledOut && osd.SetAside() == "" })
}

// addedNodes are those that the plan brings into use.
func (p plan) addedNodes(have inventory) []string {
	before := p.before.ListedNodes()
	return slices.DeleteFunc(p.after.ListedNodes(), func(name string) bool { return slices.Contains(before, name) || have.hasOSDOn(name) })
}

// needsNodes reports whether there is anything to check against the nodes.
func (p plan) needsNodes(have inventory) bool {
	allNodes := p.after.Get("useAllNodes").Bool()
	return len(p.after.ListedNodes()) > 0 || allNodes && (len(p.changes) > 0 || have.hasLocalOSDDown()) ||
		slices.ContainsFunc(p.after.Items(storage.SetsKey), p.movesSet)
}

func (p plan) movesSet(set kube.Object) bool {
	old, existed := p.before.Set(set.Text("name"))
	return existed && !storage.Rules.Same("placement", storage.Subtree(old, "placement"), storage.Subtree(set, "placement"))
}

// skippedNodes refuses a new node that the operator would pass over. An older one may only be under maintenance.
func (p plan) skippedNodes(have inventory) (problems, warnings []string) {
	if have.nodes == nil {
		return nil, nil
	}
	added := p.addedNodes(have)
	names := p.after.ListedNodes()
	for _, osd := range have.osds {
		if p.after.Get("useAllNodes").Bool() && have.downWithItsNode(osd) && !slices.Contains(names, osd.Host) {
			names = append(names, osd.Host)
		}
	}
	for _, name := range names {
		switch reason := have.nodes.whySkipped(name); {
		case reason == "" && slices.Contains(added, name) && !slices.ContainsFunc(have.nodes.named(name), have.nodes.operator.AllowsOwnDisks):
			problems = append(problems, fmt.Sprintf("spec.placement.osd would let no OSD run on node %q%s", name, have.nodes.operator.DescribeJoin()))
		case reason == "", slices.Contains(p.missingNodes, name):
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
	for _, set := range p.after.Items(storage.SetsKey) {
		if have.nodes == nil || !p.movesSet(set) {
			continue
		}
		old, _ := p.before.Set(set.Text("name"))
		before, after := schedule.ParsePlacement(old.Get("placement")), schedule.ParsePlacement(set.Get("placement"))
		var stranded []int
		var bonds []string
		for _, osd := range have.osds {
			if osd.Set == set.Text("name") && have.nodes.canRun(osd, before) && !have.nodes.canRun(osd, after) {
				stranded = append(stranded, osd.ID)
				if osd.Topology != "" && !slices.Contains(bonds, osd.Topology) {
					bonds = append(bonds, osd.Topology)
				}
			}
		}
		if len(stranded) == 0 {
			continue
		}
		problem := fmt.Sprintf("device set %q: the new placement allows no node on which %s can run%s",
			set.Text("name"), phrase.List(ceph.Names(stranded)), have.nodes.operator.DescribeJoin())
		if len(bonds) > 0 {
			problem += "; a portable OSD stays where it was made, in " + phrase.List(bonds)
		}
		problems = append(problems, problem)
	}
	return problems
}

// checkMovesAreVerified refuses a new placement that strandedOSDs could not check.
func (p plan) checkMovesAreVerified(options *options, have inventory) error {
	if have.nodes != nil || options.AllowUncheckedNodes {
		return nil
	}
	for _, set := range p.after.Items(storage.SetsKey) {
		if name := set.Text("name"); p.movesSet(set) && len(have.ofSet(name)) > 0 {
			return ansible.Diagnose(fmt.Errorf("nothing was written, because this user may not list nodes to see whether the OSDs of "+
				"device set %q can run under the new placement. Grant that, or give allow_unchecked_nodes: true", name), "permission_missing", nil)
		}
	}
	return nil
}

func (list nodeList) canRun(osd rook.OSD, placement schedule.Placement) bool {
	candidates := list.all
	if osd.Host != "" {
		candidates = list.named(osd.Host)
	}
	return slices.ContainsFunc(candidates, func(node *schedule.Node) bool { return list.operator.Allows(node, placement, osd.Topology) })
}
