package main

import "settle/pkg/ansible"

func causesPage(modules []ansible.Module) string {
	const common = "Any module"
	sets := sharedSets(modules, 2, func(module ansible.Module) []ansible.Cause { return module.Causes })
	p := newPage("Causes")
	p.add("When a wait fails, the [result](results.md) has `diagnosis.cause`: one stable word that a playbook can test. Some refusals have one too. " +
		"Look under your module, which lists its own causes and links to those that it shares.")
	p.add("## " + common)
	p.causes(ansible.CommonCauses)
	for _, s := range bySystem(modules) {
		p.add("## " + s.name)
		for _, module := range s.modules {
			own, others := divide(module, module.Causes, sets)
			p.add("### " + module.Name)
			p.causes(own)
			var links []string
			for _, set := range others {
				for _, cause := range set.items {
					links = append(links, link(code(cause.Name), "", set.heading))
				}
			}
			links = append(links, link("the causes of any module", "", common))
			verb := "may give"
			if len(own) > 0 {
				verb = "may also give"
			}
			p.addf("%s %s %s.", moduleLink(module), verb, series(links))
		}
	}
	if len(sets) > 0 {
		p.add("## Causes that modules share")
	}
	for _, set := range sets {
		p.add("### " + set.heading)
		p.addf("These come from %s.", naming(set.modules, modules))
		p.causes(set.items)
	}
	return p.String()
}

func (p *page) causes(causes []ansible.Cause) {
	var rows [][]string
	for _, cause := range causes {
		rows = append(rows, []string{code(cause.Name), cause.Meaning})
	}
	p.table(rows, "Cause", "Meaning")
}
