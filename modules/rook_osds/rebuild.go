package rookosds

import (
	"fmt"
	"slices"

	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// Each pass rebuilds every OSD's Deployment from the spec, so a setting reaches old OSDs as well as new ones.
// This file holds what that does to them.

// checkBreakages refuses a change after which an existing OSD would not start, since its disk was made for the old setting.
func (p *proposal) checkBreakages() {
	for _, c := range p.oldSets() {
		if changes := layoutChanges(c.old, c.set); c.set.Exists() && len(c.osds) > 0 && len(changes) > 0 {
			p.refuse("device set %q: %s would break %s, whose pods the operator rebuilds from the spec; add a new set instead",
				c.name, phrase.List(changes), ceph.Listed(c.osds))
		}
	}
	broken := lists.Keep(p.keptOSDs(), func(osd rook.OSD) bool {
		return osd.Claim == "" && p.encrypts(p.before, osd) != p.encrypts(p.after, osd)
	})
	p.refuseByNode(broken, "node %q: changing config.encryptedDevice would break %s, whose pods the operator rebuilds from the spec")
}

// keptOSDs are in the spec both before and after the plan. With nothing to write there are none to compare.
func (p *proposal) keptOSDs() []rook.OSD {
	if len(p.changes) == 0 {
		return nil
	}
	before, after := p.have.Coverage(p.before), p.have.Coverage(p.after)
	return lists.Keep(p.have.OSDs, func(osd rook.OSD) bool { return before(osd) && after(osd) })
}

func layoutChanges(old, set kube.Object) (changes []string) {
	for _, key := range []string{"encrypted", "portable"} {
		if wanted := set.Get(key).Bool(); wanted != old.Get(key).Bool() {
			changes = append(changes, fmt.Sprintf("changing %s to %t", key, wanted))
		}
	}
	// A set that has lost its templates may get them back, and a renamed one is among the losses.
	had, has := lists.Map(storagespec.Templates(old), storagespec.TemplateName), lists.Map(storagespec.Templates(set), storagespec.TemplateName)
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

// nodeItem is the item of nodes that the pods of a host's OSDs are built from, or the zero Object.
func (p *proposal) nodeItem(spec storagespec.Spec, host string) kube.Object {
	at := slices.IndexFunc(spec.ListedNodes(), func(name string) bool { return p.have.IsHost(name, host) })
	if at < 0 {
		return kube.Object{}
	}
	return spec.Items(storagespec.NodesKey)[at]
}

func (p *proposal) encrypts(spec storagespec.Spec, osd rook.OSD) bool {
	return spec.NodeConfig(p.nodeItem(spec, osd.Host))["encryptedDevice"] == "true"
}

// restarts lists the OSDs whose pod the plan changes. Filters, count and preparePlacement reach no OSD's pod.
func (p *proposal) restarts() (ids []int) {
	for _, osd := range p.keptOSDs() {
		differs := !storagespec.Rules.Same("", p.podSettings(p.before, osd), p.podSettings(p.after, osd))
		if differs && !osd.Fenced && !p.have.OnSkippedNode(osd) {
			ids = append(ids, osd.ID)
		}
	}
	return ids
}

// podSettings is what an OSD's pod takes from the fields that this module can change.
func (p *proposal) podSettings(spec storagespec.Spec, osd rook.OSD) tree {
	var settings tree
	if osd.Claim == "" {
		node := p.nodeItem(spec, osd.Host)
		settings = nodePodSettings(spec.NodeConfig(node), nodeResources(p.cluster, node))
	} else {
		settings = setPodSettings(spec.Item(storagespec.SetsKey, osd.Set), p.cluster.Part("spec.resources.osd").Tree())
	}
	class := p.class(spec, osd)
	settings["class"] = class
	if resources := classResources(p.cluster, class); resources != nil {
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
		if !storagespec.Rules.Same(key, fields[key], nil) {
			settings[key] = fields[key]
		}
	}
	for _, template := range storagespec.Templates(set) {
		// The operator takes the weight from the last template, whichever that is.
		settings["initialWeight"] = template.Annotation("crushInitialWeight").String()
	}
	size := storagespec.Quantity(dataTemplate(set), storagespec.SizePath)
	settings["size"] = size.AsApproximateFloat64()
	return settings
}

// dataTemplate is the zero Object if the set has none.
func dataTemplate(set kube.Object) kube.Object {
	if templates := storagespec.Templates(set); len(templates) == 1 {
		return templates[0]
	}
	return storagespec.Template(set, "data")
}
