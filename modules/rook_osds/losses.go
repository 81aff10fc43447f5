package rookosds

import (
	"slices"

	"settle/modules/rook_osds/storagespec"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/rook"
)

// checkLosses refuses what the plan would take away from the OSDs that exist.
func (p *proposal) checkLosses() {
	const remedy = "purge them first, as Rook's guide to removing an OSD says"
	for _, c := range p.oldSets() {
		switch kept := c.set.Exists(); {
		case kept && p.changes[storagespec.SetsKey] != nil:
			p.checkTemplates(c)
		case !kept && len(c.osds) > 0:
			p.refuse("device set %q still has %s; %s", c.name, ceph.Listed(c.osds), remedy)
		}
	}
	coveredBefore, coveredAfter := p.have.Coverage(p.before), p.have.Coverage(p.after)
	dropped := lists.Keep(p.have.OSDs, func(osd rook.OSD) bool { return coveredBefore(osd) && !coveredAfter(osd) })
	p.refuseByNode(dropped, "node %q would leave the spec and still has %s; list it under nodes, or "+remedy)
}

func (p *proposal) checkTemplates(c setChange) {
	for _, was := range storagespec.Templates(c.old) {
		role := storagespec.TemplateName(was)
		template := storagespec.Template(c.set, role)
		switch from, to := storagespec.Quantity(was, storagespec.SizePath), storagespec.Quantity(template, storagespec.SizePath); {
		case !template.Exists() && len(c.osds) > 0:
			p.refuse("device set %q: its OSDs use the template %q, so that cannot be renamed or removed", c.name, role)
		case to.Sign() > 0 && to.Cmp(from) < 0:
			p.refuse("device set %q: the %s volume cannot become smaller (%s to %s); add a new set instead", c.name, role, &from, &to)
		}
	}
}

// addCaveats warns of what the plan may be expected to do, and does not.
func (p *proposal) addCaveats() {
	for _, c := range p.oldSets() {
		kept, hasClaims := c.set.Exists(), p.have.Slots(c.name) > 0
		if from, to := c.old.Get("count").Int(), c.set.Get("count").Int(); kept && to < from {
			p.warn("Lowering the count of device set %q from %d to %d removes no OSD. It only keeps Rook from replacing those that you purge.", c.name, from, to)
		}
		if kept && hasClaims && changesClass(c.old, c.set) {
			p.warn("The claims that device set %q already has keep their storage class.", c.name)
		}
		if !kept && hasClaims {
			p.warn("The claims of device set %q stay until you delete them.", c.name)
		}
	}
	for _, set := range p.after.Items(storagespec.SetsKey) {
		notBlock := func(template kube.Object) bool { return template.Text("spec.volumeMode") != "Block" }
		if p.changes[storagespec.SetsKey] != nil && slices.ContainsFunc(storagespec.Templates(set), notBlock) {
			p.warn("A template of device set %q lacks volumeMode: Block, and an OSD needs a raw volume.", set.Text("name"))
		}
	}
}

func changesClass(old, set kube.Object) bool {
	return slices.ContainsFunc(storagespec.Templates(old), func(was kube.Object) bool {
		return slices.ContainsFunc(storagespec.Templates(set), func(template kube.Object) bool {
			return storagespec.TemplateName(template) == storagespec.TemplateName(was) &&
				template.Text("spec.storageClassName") != was.Text("spec.storageClassName")
		})
	})
}
