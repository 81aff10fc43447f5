package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
)

// modulePage links to what the module shares with others, and has only its own options and results.
func modulePage(module ansible.Module, sharedNotes []sharedSet[topic]) string {
	p := newPage("settle.infra." + module.Name)
	p.add(module.Summary + ".")
	p.add(module.Description...)
	p.examples(module.Examples)

	p.add("## Options")
	p.options(ownOptions(module))
	p.addf("It also takes the options for %s. To set options once, give `module_defaults` for `group/settle.infra.%s` or `group/settle.infra.all`.",
		connectionLinks(module), module.Group)
	p.addf("Its user needs %s.", link("these privileges", "../privileges.md", module.Name))

	p.add("## Results")
	p.results(ownReturns(module))
	p.addf("It returns [the keys that every module has](../results.md). If it fails, `diagnosis.cause` may be one of %s.",
		link("its causes", "../causes.md", module.Name))

	addNotes(p, module, sharedNotes)
	return p.String()
}

func connectionLinks(module ansible.Module) string {
	var links []string
	for _, c := range connectionsIn(module.Options()) {
		links = append(links, link(strings.Replace(c.title, "The ", "the ", 1), "../connections.md", c.title))
	}
	return series(links)
}

func ownReturns(module ansible.Module) []ansible.Return {
	keys := module.Returns()
	return keys[:len(keys)-len(bare.Returns())]
}

// indexPage lists the modules by system, and then the plugins and the roles.
func indexPage(systems []system, plugins map[string][]listing, roles []listing) string {
	p := newPage("Modules, plugins and roles")
	p.add("Each name starts with `settle.infra.` in a playbook. The modules share their [connection options](../connections.md), " +
		"[results](../results.md) and [notes](../notes.md). Other pages list their [causes of failure](../causes.md) and their [privileges](../privileges.md).")
	list := func(heading, folder string, listings []listing) {
		var items []string
		for _, l := range listings {
			items = append(items, fmt.Sprintf("- [`%s`](%s): %s.", l.name, folder+l.fileName(), l.summary))
		}
		p.add("## "+heading, strings.Join(items, "\n"))
	}
	for _, s := range systems {
		var listings []listing
		for _, module := range s.modules {
			listings = append(listings, listing{name: module.Name, summary: module.Summary})
		}
		list(s.name, "", listings)
	}
	for _, heading := range slices.Sorted(maps.Keys(plugins)) {
		list(heading, "", plugins[heading])
	}
	list("Roles", "../roles/", roles)
	return p.String()
}

func connectionsPage(modules []ansible.Module) string {
	p := newPage("Connection options")
	p.add("These options say which server a module talks to, and as whom. Each [module's page](modules/README.md) says which of them it takes.")
	for _, c := range connections {
		var takers []ansible.Module
		for _, module := range modules {
			if len(without(c.options, module.Options())) == 0 {
				takers = append(takers, module)
			}
		}
		p.add("## " + c.title)
		p.addf("These are for %s.", naming(takers, modules))
		for _, embedded := range connectionsIn(c.options) {
			if embedded.fragment != c.fragment {
				p.addf("They add to the options for %s.", link(embedded.title, "", embedded.title))
			}
		}
		p.options(c.own())
	}
	return p.String()
}

// naming says in few words which of all modules are meant, with links from a page in docs/reference.
func naming(meant, all []ansible.Module) string {
	if len(meant) == len(all) {
		return "every module"
	}
	var parts []string
	for _, s := range bySystem(all) {
		var in []string
		for _, module := range s.modules {
			if slices.ContainsFunc(meant, func(m ansible.Module) bool { return m.Name == module.Name }) {
				in = append(in, moduleLink(module))
			}
		}
		if len(in) == len(s.modules) {
			in = []string{"every " + s.name + " module"}
		}
		parts = append(parts, in...)
	}
	return series(parts)
}

func moduleLink(module ansible.Module) string {
	return fmt.Sprintf("[`%s`](modules/%[1]s.md)", module.Name)
}
