package main

import (
	"fmt"
	"slices"

	"settle/pkg/ansible"
)

func causesPage(modules []ansible.Module) string {
	const common = "Any module"
	sets := sharedSets(modules, func(module ansible.Module) []ansible.Cause { return module.Causes })
	headings := headingsFor(sets, modules)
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
					links = append(links, link(code(cause.Name), "", headings[cause]))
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
		p.add("### " + headings[set.items[0]])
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

// headingsFor names each set after its modules, and gives the heading under which each shared cause stands.
func headingsFor(sets []sharedSet[ansible.Cause], all []ansible.Module) map[ansible.Cause]string {
	headings, taken := map[ansible.Cause]string{}, map[string]int{}
	for _, set := range sets {
		heading := headingFor(set.modules, all)
		if taken[heading]++; taken[heading] > 1 {
			heading += fmt.Sprintf(" (%d)", taken[heading])
		}
		for _, cause := range set.items {
			headings[cause] = heading
		}
	}
	return headings
}

func headingFor(meant, all []ansible.Module) string {
	for _, s := range bySystem(all) {
		if slices.Equal(names(s.modules), names(meant)) {
			return "Every " + s.name + " module"
		}
	}
	if len(meant) <= 3 {
		return series(names(meant))
	}
	return fmt.Sprintf("%s and %d others", meant[0].Name, len(meant)-1)
}
