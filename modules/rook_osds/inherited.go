package rookosds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

// A node's OSDs take their resources and their device class from several places.

// nodeResources takes requests, and limits, whole from the node or else from the cluster.
func nodeResources(cluster rook.Cluster, node kube.Object) tree {
	resources := tree{}
	for _, key := range []string{"requests", "limits"} {
		amounts := node.Part("resources." + key).Tree()
		if len(amounts) == 0 {
			amounts = cluster.Part("spec.resources.osd." + key).Tree()
		}
		resources[key] = amounts
	}
	return resources
}

// classResources take the place of all others. They are nil if the class has none.
func classResources(cluster rook.Cluster, class string) any {
	return cluster.Part("spec.resources").Tree()["osd-"+class]
}

// inheritedResourceProblems lists the nodes whose own requests or limits do not fit what they inherit.
func (p *proposal) inheritedResourceProblems(spec storagespec.Spec) (problems []string) {
	items := spec.ListedItems()
	for _, name := range spec.ListedNodes() {
		node := items[name]
		ownRequests, ownLimits := len(node.Part("resources.requests").Tree()) > 0, len(node.Part("resources.limits").Tree()) > 0
		if ownRequests == ownLimits {
			continue
		}
		found := storagespec.LimitProblems(kube.ObjectOf(tree{"resources": nodeResources(p.cluster, node)}))
		unserved := func(class string) bool { return classResources(p.cluster, class) == nil }
		if len(found) > 0 && slices.ContainsFunc(p.classesOn(spec, node), unserved) {
			problems = append(problems, fmt.Sprintf("node %q: with what it inherits from spec.resources.osd, %s; give it both requests and limits",
				name, strings.Join(found, ", and ")))
		}
	}
	return problems
}

// classesOn lists the classes of a node's OSDs, or with none the class that it is configured with.
func (p *proposal) classesOn(spec storagespec.Spec, node kube.Object) []string {
	name := node.Text("name")
	classes := lists.Map(p.have.OSDsOn(name), func(osd rook.OSD) string { return p.class(spec, osd) })
	if len(classes) == 0 {
		return []string{cmp.Or(configuredClass(spec, node), p.labelledClass(name))}
	}
	return classes
}

func configuredClass(spec storagespec.Spec, node kube.Object) string {
	class, _ := spec.NodeConfig(node)["deviceClass"].(string)
	return class
}

func (p *proposal) labelledClass(name string) string {
	if p.have.Nodes == nil || p.have.Nodes.ByName[name] == nil {
		return ""
	}
	return p.have.Nodes.ByName[name].Labels[inventory.ClassLabel]
}

// class is that of an OSD after a pass over the spec.
func (p *proposal) class(spec storagespec.Spec, osd rook.OSD) string {
	if !spec.Get("allowDeviceClassUpdate").Bool() {
		return osd.Class
	}
	if osd.Claim != "" {
		return cmp.Or(dataTemplate(spec.Item(storagespec.SetsKey, osd.Set)).Annotation("crushDeviceClass").String(), osd.Class)
	}
	node, ofDevice, ofLabel := p.nodeItem(spec, osd.Host), "", ""
	if !osd.WrittenBefore("1.19.6") {
		for _, device := range spec.Devices(node) {
			if holds(device, osd) {
				ofDevice = cmp.Or(ofDevice, device.Text("config.deviceClass"))
			}
		}
	}
	if !osd.WrittenBefore("1.19.7") {
		ofLabel = p.labelledClass(osd.Host)
	}
	return cmp.Or(ofDevice, configuredClass(spec, node), ofLabel, osd.Class)
}

// holds compares paths as text, as Rook does. It follows no link.
func holds(device kube.Object, osd rook.OSD) bool {
	sameName := strings.TrimPrefix(device.Text("name"), "/dev/") == strings.TrimPrefix(osd.BlockPath, "/dev/")
	return osd.BlockPath != "" && (sameName || device.Text("fullpath") == osd.BlockPath)
}

// classConflicts has the configured class of each node in use that has the label too, by the node's name.
func (p *proposal) classConflicts(spec storagespec.Spec) map[string]string {
	conflicts := map[string]string{}
	if p.have.Nodes == nil {
		return conflicts
	}
	for _, node := range p.have.Nodes.All {
		if node.Labels[inventory.ClassLabel] == "" {
			continue
		}
		item := p.nodeItem(spec, p.have.Nodes.Hosts[node.Name])
		inUse := item.Exists() || spec.Get("useAllNodes").Bool() && p.have.Nodes.Operator.WhySkips(node) == ""
		if class := configuredClass(spec, item); inUse && class != "" {
			conflicts[node.Name] = class
		}
	}
	return conflicts
}

// checkClasses only warns of a conflict that the spec has already, since older releases ignore the label.
func (p *proposal) checkClasses() {
	before, after := p.classConflicts(p.before), p.classConflicts(p.after)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		finding := fmt.Sprintf("%q has the label %s=%s and the deviceClass %q from its config or from storage.config. "+
			"Rook 1.19.7 and later neither make nor update OSDs on a node with both; remove one", name, inventory.ClassLabel, p.labelledClass(name), after[name])
		if before[name] == after[name] {
			p.warn("Node %s.", finding)
		} else {
			p.refuse("node %s", finding)
		}
	}
}
