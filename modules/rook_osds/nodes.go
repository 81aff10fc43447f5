package rookosds

import (
	"cmp"
	"fmt"
	"slices"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
	"settle/pkg/rook/schedule"
)

// addedNodes are those that the plan brings into use.
func (p *proposal) addedNodes() []string {
	before := p.before.ListedNodes()
	return slices.DeleteFunc(p.after.ListedNodes(), func(name string) bool { return slices.Contains(before, name) || p.have.HasOSDOn(name) })
}

// needsNodes reports whether there is anything to check against the nodes.
func (p *proposal) needsNodes() bool {
	allNodes := p.after.Get("useAllNodes").Bool()
	return len(p.after.ListedNodes()) > 0 || allNodes && (len(p.changes) > 0 || p.have.HasLocalOSDDown()) ||
		len(p.movedSets()) > 0
}

// movedSets are those whose placement the plan changes.
func (p *proposal) movedSets() (moved []setChange) {
	for _, set := range p.after.Items(storagespec.SetsKey) {
		old := p.before.Item(storagespec.SetsKey, set.Text("name"))
		if old.Exists() && !storagespec.Rules.Same("placement", old.Part("placement").Tree(), set.Part("placement").Tree()) {
			moved = append(moved, p.changeOf(old, set))
		}
	}
	return moved
}

// checkSkippedNodes refuses a new node that the operator would pass over. An older one may only be under maintenance.
func (p *proposal) checkSkippedNodes() {
	if p.have.Nodes == nil {
		return
	}
	added := p.addedNodes()
	names := p.after.ListedNodes()
	for _, osd := range p.have.OSDs {
		if p.after.Get("useAllNodes").Bool() && p.have.DownWithItsNode(osd) && !slices.Contains(names, osd.Host) {
			names = append(names, osd.Host)
		}
	}
	for _, name := range names {
		switch reason := p.have.Nodes.WhySkipped(name); {
		case reason == "" && slices.Contains(added, name) && !slices.ContainsFunc(p.have.Nodes.Named(name), p.have.Nodes.Operator.AllowsOwnDisks):
			p.refuse("spec.placement.osd would let no OSD run on node %q%s", name, p.have.Nodes.Operator.DescribeJoin())
		case reason == "", slices.Contains(p.missingNodes, name):
		case slices.Contains(added, name):
			p.refuse("node %q %s, so the operator would make no OSD on it", name, reason)
		default:
			p.warn("Node %q %s, so the operator neither makes nor updates OSDs on it.", name, reason)
		}
	}
}

// checkStrandedOSDs refuses a set's new placement if it leaves an OSD no node to restart on.
func (p *proposal) checkStrandedOSDs() {
	if p.have.Nodes == nil {
		return
	}
	for _, c := range p.movedSets() {
		before, after := schedule.ParsePlacement(c.old.Part("placement")), schedule.ParsePlacement(c.set.Part("placement"))
		stranded := lists.Keep(p.have.OSDs, func(osd rook.OSD) bool {
			return osd.Set == c.name && p.have.Nodes.CanRun(osd, before) && !p.have.Nodes.CanRun(osd, after)
		})
		if len(stranded) == 0 {
			continue
		}
		problem := fmt.Sprintf("device set %q: the new placement allows no node on which %s can run%s",
			c.name, ceph.Listed(rook.IDs(stranded)), p.have.Nodes.Operator.DescribeJoin())
		bound := lists.Keep(stranded, func(osd rook.OSD) bool { return osd.Topology != "" })
		if _, bonds := lists.Group(bound, func(osd rook.OSD) string { return osd.Topology }); len(bonds) > 0 {
			problem += "; a portable OSD stays where it was made, in " + phrase.List(bonds)
		}
		p.refuse("%s", problem)
	}
}

// checkMovesAreVerified refuses a new placement that checkStrandedOSDs could not check.
func (p *proposal) checkMovesAreVerified() error {
	if p.have.Nodes != nil || p.options.AllowUncheckedNodes {
		return nil
	}
	for _, c := range p.movedSets() {
		if len(c.osds) > 0 {
			return ansible.Diagnose(fmt.Errorf("nothing was written, because this user may not list nodes to see whether the OSDs of "+
				"device set %q can run under the new placement. Grant that, or give allow_unchecked_nodes: true", c.name), "permission_missing", nil)
		}
	}
	return nil
}

// mayUseOtherNames reports whether a node of the task may be in the spec, or in the task, under its other name.
// Each may call a node by its name or by its hostname label.
func (o *options) mayUseOtherNames(spec storagespec.Spec) bool {
	listed := spec.Names(storagespec.NodesKey)
	return len(listed)+len(o.Nodes) > 1 && slices.ContainsFunc(o.Nodes, func(node storageNode) bool { return !slices.Contains(listed, node.Name) })
}

// adoptNodeNames calls each node of the task as the spec does. The task may still remove an item by its
// exact name and give the node under its other one.
func (o *options) adoptNodeNames(spec storagespec.Spec, have inventory.Inventory) error {
	listed, given := spec.Names(storagespec.NodesKey), o.nodes()
	inTask := func(name string, absent bool) bool {
		return slices.ContainsFunc(given, func(node item) bool { return node.name == name && node.absent == absent })
	}
	adopted := map[string]string{}
	for i, node := range given {
		at := slices.IndexFunc(listed, func(name string) bool { return have.SameNode(name, node.name) && !inTask(name, !node.absent) })
		if at < 0 || node.absent && slices.Contains(listed, node.name) {
			continue
		}
		if other := adopted[listed[at]]; other != "" {
			return fmt.Errorf("nothing was written, because %q and %q under nodes are the same node; give it once", other, node.name)
		}
		o.Nodes[i].Name, adopted[listed[at]] = listed[at], node.name
	}
	return nil
}

// nodesListedTwice finds what Rook takes without a word: it uses the first item alone.
func (p *proposal) nodesListedTwice(spec storagespec.Spec) (problems []string) {
	first := map[string]string{}
	for _, name := range spec.ListedNodes() {
		node := cmp.Or(p.have.NodeNames[name], name)
		if p.have.Nodes != nil && p.have.Nodes.ByName[name] != nil {
			node = p.have.Nodes.ByName[name].Name
		}
		if first[node] = cmp.Or(first[node], name); first[node] != name {
			problems = append(problems, fmt.Sprintf("node %q is listed again as %q, which Rook ignores; give that name state: absent", first[node], name))
		}
	}
	return problems
}
