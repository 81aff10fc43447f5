package rookosds

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/rook"
)

// The spec and the task may each call a node by its name or by its hostname label.

// learnNodeNames reads pods, but only if hostname labels leave an OSD outside one of the specs.
func (have *inventory) learnNodeNames(ctx context.Context, client *rook.Client, specs ...storage.Spec) error {
	leavesOut := func(spec storage.Spec) bool {
		covered := have.coverage(spec)
		return slices.ContainsFunc(have.osds, func(osd rook.OSD) bool { return !covered(osd) })
	}
	if !slices.ContainsFunc(specs, leavesOut) {
		return nil
	}
	return have.readNodeNames(ctx, client)
}

// readNodeNames goes by the pods of OSDs and prepare jobs, which are pinned by the label and show the name.
func (have *inventory) readNodeNames(ctx context.Context, client *rook.Client) error {
	if have.nodeNames != nil {
		return nil
	}
	pods, err := client.Pods(ctx, osdAndPreparePods)
	if err != nil {
		return err
	}
	have.nodeNames = map[string]string{}
	for _, pod := range pods {
		if pod.Host != "" && pod.Node != "" && (pod.Live || have.nodeNames[pod.Host] == "") {
			have.nodeNames[pod.Host] = pod.Node
		}
	}
	return nil
}

func (have inventory) isHost(name string, osd rook.OSD) bool {
	return name != "" && osd.Host != "" &&
		(name == osd.Host || name == have.nodeNames[osd.Host] || have.nodes != nil && have.nodes.hosts[name] == osd.Host)
}

func (have inventory) sameNode(a, b string) bool {
	return have.isHost(a, rook.OSD{Host: b}) || have.isHost(b, rook.OSD{Host: a})
}

// mayUseOtherNames reports whether a node of the task may be in the spec, or in the task, under its other name.
func (o *options) mayUseOtherNames(spec storage.Spec) bool {
	listed := spec.Names(storage.NodesKey)
	return len(listed)+len(o.Nodes) > 1 && slices.ContainsFunc(o.Nodes, func(node storageNode) bool { return !slices.Contains(listed, node.Name) })
}

// adoptNodeNames calls each node of the task as the spec does. The task may still remove an item by its
// exact name and give the node under its other one.
func (o *options) adoptNodeNames(spec storage.Spec, have inventory) error {
	listed, given := spec.Names(storage.NodesKey), o.nodes()
	inTask := func(name string, absent bool) bool {
		return slices.ContainsFunc(given, func(node item) bool { return node.name == name && node.absent == absent })
	}
	adopted := map[string]string{}
	for i, node := range given {
		at := slices.IndexFunc(listed, func(name string) bool { return have.sameNode(name, node.name) && !inTask(name, !node.absent) })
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
func (have inventory) nodesListedTwice(spec storage.Spec) (problems []string) {
	first := map[string]string{}
	for _, name := range spec.ListedNodes() {
		node := cmp.Or(have.nodeNames[name], name)
		if have.nodes != nil && have.nodes.byName[name] != nil {
			node = have.nodes.byName[name].Name
		}
		if first[node] = cmp.Or(first[node], name); first[node] != name {
			problems = append(problems, fmt.Sprintf("node %q is listed again as %q, which Rook ignores; give that name state: absent", first[node], name))
		}
	}
	return problems
}
