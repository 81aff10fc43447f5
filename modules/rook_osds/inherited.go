package rookosds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/modules/rook_osds/storage"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

// A node's OSDs take their resources and their device class from several places.

// classLabel on a Kubernetes node gives its OSDs a device class, since Rook 1.19.7.
const classLabel = "osd.rook.io/device-class"

// nodeResources takes requests, and limits, whole from the node or else from the cluster.
func nodeResources(cluster rook.Cluster, node kube.Object) tree {
	resources := tree{}
	for _, key := range []string{"requests", "limits"} {
		amounts := storage.Subtree(node, "resources."+key)
		if len(amounts) == 0 {
			amounts = storage.Subtree(cluster.Object, "spec.resources.osd."+key)
		}
		resources[key] = amounts
	}
	return resources
}

// classResources take the place of all others. They are nil if the class has none.
func classResources(cluster rook.Cluster, class string) any {
	return storage.Subtree(cluster.Object, "spec.resources")["osd-"+class]
}

// inheritedResourceProblems lists the nodes whose own requests or limits do not fit what they inherit.
func (have inventory) inheritedResourceProblems(cluster rook.Cluster, spec storage.Spec) (problems []string) {
	items := spec.ListedItems()
	for _, name := range spec.ListedNodes() {
		node := items[name]
		ownRequests, ownLimits := len(storage.Subtree(node, "resources.requests")) > 0, len(storage.Subtree(node, "resources.limits")) > 0
		if ownRequests == ownLimits {
			continue
		}
		found := storage.LimitProblems(kube.ObjectOf(tree{"resources": nodeResources(cluster, node)}))
		unserved := func(class string) bool { return classResources(cluster, class) == nil }
		if len(found) > 0 && slices.ContainsFunc(have.classesOn(spec, node), unserved) {
			problems = append(problems, fmt.Sprintf("node %q: with what it inherits from spec.resources.osd, %s; give it both requests and limits",
				name, strings.Join(found, ", and ")))
		}
	}
	return problems
}

// classesOn lists the classes of a node's OSDs, or with none the class that it is configured with.
func (have inventory) classesOn(spec storage.Spec, node kube.Object) (classes []string) {
	name := node.Text("name")
	for _, osd := range have.osdsOn(name) {
		classes = append(classes, have.class(spec, osd))
	}
	if len(classes) == 0 {
		return []string{cmp.Or(configuredClass(spec, node), have.labelledClass(name))}
	}
	return classes
}

func configuredClass(spec storage.Spec, node kube.Object) string {
	class, _ := spec.NodeConfig(node)["deviceClass"].(string)
	return class
}

func (have inventory) labelledClass(name string) string {
	if have.nodes == nil || have.nodes.byName[name] == nil {
		return ""
	}
	return have.nodes.byName[name].Labels[classLabel]
}

// class is that of an OSD after a pass over the spec.
func (have inventory) class(spec storage.Spec, osd rook.OSD) string {
	if !spec.Get("allowDeviceClassUpdate").Bool() {
		return osd.Class
	}
	if osd.Claim != "" {
		set, _ := spec.Set(osd.Set)
		return cmp.Or(dataTemplate(set).Annotation("crushDeviceClass").String(), osd.Class)
	}
	node, ofDevice, ofLabel := have.nodeItem(spec, osd), "", ""
	if !osd.WrittenBefore("1.19.6") {
		for _, device := range spec.Devices(node) {
			if holds(device, osd) {
				ofDevice = cmp.Or(ofDevice, device.Text("config.deviceClass"))
			}
		}
	}
	if !osd.WrittenBefore("1.19.7") {
		ofLabel = have.labelledClass(osd.Host)
	}
	return cmp.Or(ofDevice, configuredClass(spec, node), ofLabel, osd.Class)
}

// holds compares paths as text, as Rook does. It follows no link.
func holds(device kube.Object, osd rook.OSD) bool {
	sameName := strings.TrimPrefix(device.Text("name"), "/dev/") == strings.TrimPrefix(osd.BlockPath, "/dev/")
	return osd.BlockPath != "" && (sameName || device.Text("fullpath") == osd.BlockPath)
}

// classConflicts has the configured class of each node in use that has the label too, by the node's name.
func (have inventory) classConflicts(spec storage.Spec) map[string]string {
	conflicts := map[string]string{}
	if have.nodes == nil {
		return conflicts
	}
	for _, node := range have.nodes.all {
		if node.Labels[classLabel] == "" {
			continue
		}
		item := have.nodeItem(spec, rook.OSD{Host: have.nodes.hosts[node.Name]})
		inUse := item.Exists() || spec.Get("useAllNodes").Bool() && have.nodes.operator.WhySkips(node) == ""
		if class := configuredClass(spec, item); inUse && class != "" {
			conflicts[node.Name] = class
		}
	}
	return conflicts
}

// classProblems only warns of a conflict that the spec has already, since older releases ignore the label.
func (p plan) classProblems(have inventory) (problems, warnings []string) {
	before, after := have.classConflicts(p.before), have.classConflicts(p.after)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		finding := fmt.Sprintf("%q has the label %s=%s and the deviceClass %q from its config or from storage.config. "+
			"Rook 1.19.7 and later neither make nor update OSDs on a node with both; remove one", name, classLabel, have.labelledClass(name), after[name])
		if before[name] == after[name] {
			warnings = append(warnings, "Node "+finding+".")
		} else {
			problems = append(problems, "node "+finding)
		}
	}
	return problems, warnings
}
