package rookosds

import (
	"cmp"
	"fmt"
	"slices"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
)

// The spec and the task may each call a node by its name or by its hostname label.

// mayUseOtherNames reports whether a node of the task may be in the spec, or in the task, under its other name.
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
