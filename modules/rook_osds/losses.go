package rookosds

import (
	"fmt"
	"maps"
	"slices"

	"settle/modules/rook_osds/storage"
	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/phrase"
)

// losses lists what the plan would take away from the OSDs that exist.
func (p plan) losses(have inventory) (problems []string) {
	const remedy = "purge them first, as Rook's guide to removing an OSD says"
	for _, old := range p.before.Items(storage.SetsKey) {
		name := old.Text("name")
		osds := have.ofSet(name)
		set, kept := p.after.Set(name)
		switch {
		case kept && p.changes[storage.SetsKey] != nil:
			problems = append(problems, templateLosses(old, set, len(osds) > 0)...)
		case !kept && len(osds) > 0:
			problems = append(problems, fmt.Sprintf("device set %q still has %s; %s", name, phrase.List(ceph.Names(osds)), remedy))
		}
	}
	dropped := map[string][]int{}
	coveredBefore, coveredAfter := have.coverage(p.before), have.coverage(p.after)
	for _, osd := range have.osds {
		if coveredBefore(osd) && !coveredAfter(osd) {
			dropped[osd.Host] = append(dropped[osd.Host], osd.ID)
		}
	}
	for _, host := range slices.Sorted(maps.Keys(dropped)) {
		problems = append(problems, fmt.Sprintf("node %q would leave the spec and still has %s; list it under nodes, or %s",
			host, phrase.List(ceph.Names(dropped[host])), remedy))
	}
	return problems
}

func templateLosses(old, set kube.Object, hasOSDs bool) (problems []string) {
	templates := storage.Templates(set)
	for _, was := range storage.Templates(old) {
		role := storage.TemplateName(was)
		at := slices.IndexFunc(templates, func(template kube.Object) bool { return storage.TemplateName(template) == role })
		if at < 0 {
			if hasOSDs {
				problems = append(problems, fmt.Sprintf("device set %q: its OSDs use the template %q, so that cannot be renamed or removed", set.Text("name"), role))
			}
			continue
		}
		if from, to := storage.Quantity(was, storage.SizePath), storage.Quantity(templates[at], storage.SizePath); to.Sign() > 0 && to.Cmp(from) < 0 {
			problems = append(problems, fmt.Sprintf("device set %q: the %s volume cannot become smaller (%s to %s); add a new set instead", set.Text("name"), role, &from, &to))
		}
	}
	return problems
}

// caveats lists what the plan may be expected to do, and does not.
func (p plan) caveats(have inventory) (warnings []string) {
	for _, old := range p.before.Items(storage.SetsKey) {
		name := old.Text("name")
		set, kept := p.after.Set(name)
		if from, to := old.Get("count").Int(), set.Get("count").Int(); kept && to < from {
			warnings = append(warnings, fmt.Sprintf("Lowering the count of device set %q from %d to %d removes no OSD. It only keeps Rook from replacing those that you purge.", name, from, to))
		}
		if kept && have.slots(name) > 0 && changesClass(old, set) {
			warnings = append(warnings, fmt.Sprintf("The claims that device set %q already has keep their storage class.", name))
		}
		if !kept && have.slots(name) > 0 {
			warnings = append(warnings, fmt.Sprintf("The claims of device set %q stay until you delete them.", name))
		}
	}
	for _, set := range p.after.Items(storage.SetsKey) {
		notBlock := func(template kube.Object) bool { return template.Text("spec.volumeMode") != "Block" }
		if p.changes[storage.SetsKey] != nil && slices.ContainsFunc(storage.Templates(set), notBlock) {
			warnings = append(warnings, fmt.Sprintf("A template of device set %q lacks volumeMode: Block, and an OSD needs a raw volume.", set.Text("name")))
		}
	}
	return warnings
}

func changesClass(old, set kube.Object) bool {
	return slices.ContainsFunc(storage.Templates(old), func(was kube.Object) bool {
		return slices.ContainsFunc(storage.Templates(set), func(template kube.Object) bool {
			return storage.TemplateName(template) == storage.TemplateName(was) && template.Text("spec.storageClassName") != was.Text("spec.storageClassName")
		})
	})
}
