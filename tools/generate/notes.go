package main

import "settle/pkg/ansible"

// noteSets leaves a note of only two modules on both their pages, where it is easier to find.
func noteSets(modules []ansible.Module) []sharedSet[string] {
	return sharedSets(modules, 3, func(module ansible.Module) []string { return module.Notes })
}

func addNotes(p *page, module ansible.Module, sets []sharedSet[string]) {
	if len(module.Notes) == 0 {
		return
	}
	own, others := divide(module, module.Notes, sets)
	p.add("## Notes")
	p.add(own...)
	var links []string
	for _, set := range others {
		links = append(links, link(set.heading, "../notes.md", set.heading))
	}
	if len(links) > 0 {
		p.addf("The shared notes under %s hold for it too.", series(links))
	}
}

func notesPage(sets []sharedSet[string], modules []ansible.Module) string {
	p := newPage("Notes that modules share")
	p.add("Each of these rules holds for several modules. A [module's page](modules/README.md) has its own notes, and links to those here.")
	for _, set := range sets {
		p.add("## " + set.heading)
		p.addf("These notes are for %s.", naming(set.modules, modules))
		p.add(set.items...)
	}
	return p.String()
}
