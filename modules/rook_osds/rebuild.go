package rookosds

import (
	"fmt"
	"maps"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// Each pass rebuilds every OSD's Deployment from the spec, so a setting reaches old OSDs as well as new ones.
// This file holds what that does to them.

// breakages lists the changes after which an existing OSD would not start, since its disk was made for the old setting.
func (p plan) breakages(have inventory) (problems []string) {
	for _, old := range p.before.Items(storage.SetsKey) {
		name := old.Text("name")
		set, kept := p.after.Set(name)
		osds := have.ofSet(name)
		if !kept || len(osds) == 0 {
			continue
		}
		if changes := layoutChanges(old, set); len(changes) > 0 {
			problems = append(problems, fmt.Sprintf("device set %q: %s would break %s, whose pods the operator rebuilds from the spec; add a new set instead",
				name, phrase.List(changes), phrase.List(ceph.Names(osds))))
		}
	}
	broken := map[string][]int{}
	for _, osd := range p.keptOSDs(have) {
		if osd.Claim == "" && have.encrypts(p.before, osd) != have.encrypts(p.after, osd) {
			broken[osd.Host] = append(broken[osd.Host], osd.ID)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(broken)) {
		problems = append(problems, fmt.Sprintf("node %q: changing config.encryptedDevice would break %s, whose pods the operator rebuilds from the spec",
			host, phrase.List(ceph.Names(broken[host]))))
	}
	return problems
}

// keptOSDs are in the spec both before and after the plan. With nothing to write there are none to compare.
func (p plan) keptOSDs(have inventory) []rook.OSD {
	if len(p.changes) == 0 {
		return nil
	}
	before, after := have.coverage(p.before), have.coverage(p.after)
	return slices.DeleteFunc(slices.Clone(have.osds), func(osd rook.OSD) bool { return !before(osd) || !after(osd) })
}

func layoutChanges(old, set kube.Object) (changes []string) {
	for _, key := range []string{"encrypted", "portable"} {
		if wanted := set.Get(key).Bool(); wanted != old.Get(key).Bool() {
			changes = append(changes, fmt.Sprintf("changing %s to %t", key, wanted))
		}
	}
	// A set that has lost its templates may get them back, and a renamed one is among the losses.
	had, has := templateNames(old), templateNames(set)
	if len(had) == 0 || len(has) <= len(had) {
		return changes
	}
	for _, name := range has {
		if !slices.Contains(had, name) {
			changes = append(changes, fmt.Sprintf("adding the template %q", name))
		}
	}
	return changes
}

func templateNames(set kube.Object) (names []string) {
	for _, template := range storage.Templates(set) {
		names = append(names, storage.TemplateName(template))
	}
	return names
}

// nodeItem is the item of nodes that an OSD's pod is built from, or the zero Object.
func (have inventory) nodeItem(spec storage.Spec, osd rook.OSD) kube.Object {
	at := slices.IndexFunc(spec.ListedNodes(), func(name string) bool { return have.isHost(name, osd) })
	if at < 0 {
		return kube.Object{}
	}
	return spec.Items(storage.NodesKey)[at]
}

func (have inventory) encrypts(spec storage.Spec, osd rook.OSD) bool {
	return spec.NodeConfig(have.nodeItem(spec, osd))["encryptedDevice"] == "true"
}

// restarts lists the OSDs whose pod the plan changes. Filters, count and preparePlacement reach no OSD's pod.
func (p plan) restarts(cluster rook.Cluster, have inventory) (ids []int) {
	for _, osd := range p.keptOSDs(have) {
		differs := !storage.Rules.Same("", have.podSettings(cluster, p.before, osd), have.podSettings(cluster, p.after, osd))
		if differs && !osd.Fenced && !have.onSkippedNode(osd) {
			ids = append(ids, osd.ID)
		}
	}
	return ids
}

// podSettings is what an OSD's pod takes from the fields that this module can change.
func (have inventory) podSettings(cluster rook.Cluster, spec storage.Spec, osd rook.OSD) tree {
	var settings tree
	if osd.Claim == "" {
		node := have.nodeItem(spec, osd)
		settings = nodePodSettings(spec.NodeConfig(node), nodeResources(cluster, node))
	} else {
		set, _ := spec.Set(osd.Set)
		settings = setPodSettings(set, storage.Subtree(cluster.Object, "spec.resources.osd"))
	}
	class := have.class(spec, osd)
	settings["class"] = class
	if resources := classResources(cluster, class); resources != nil {
		settings["resources"] = resources
	}
	return settings
}

func nodePodSettings(config, resources tree) tree {
	settings := tree{"resources": resources}
	for _, key := range []string{"databaseSizeMB", "walSizeMB", "initialWeight"} {
		settings[key] = config[key]
	}
	if count := config["osdsPerDevice"]; count != "1" {
		settings["osdsPerDevice"] = count
	}
	return settings
}

func setPodSettings(set kube.Object, defaultResources tree) tree {
	fields := set.Tree()
	settings := tree{"resources": defaultResources}
	for _, key := range []string{"resources", "placement", "schedulerName", "tuneDeviceClass", "tuneFastDeviceClass"} {
		if !storage.Rules.Same(key, fields[key], nil) {
			settings[key] = fields[key]
		}
	}
	for _, template := range storage.Templates(set) {
		// The operator takes the weight from the last template, whichever that is.
		settings["initialWeight"] = template.Annotation("crushInitialWeight").String()
	}
	size := storage.Quantity(dataTemplate(set), storage.SizePath)
	settings["size"] = size.AsApproximateFloat64()
	return settings
}

// dataTemplate is the zero Object if the set has none.
func dataTemplate(set kube.Object) kube.Object {
	templates := storage.Templates(set)
	for _, template := range templates {
		if len(templates) == 1 || storage.TemplateName(template) == "data" {
			return template
		}
	}
	return kube.Object{}
}
