package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"settle/modules/k8s_lookup"
	"settle/pkg/ansible"
)

// lookups has the program behind each lookup, which declares its options and its one result.
var lookups = map[string]ansible.Module{"k8s": k8slookup.Reader}

// lookupDoc is a file beside the plugin. Ansible would parse documentation within the plugin each time that it loads it.
func lookupDoc(name string, reader ansible.Module) string {
	values := ownReturns(reader)[0]
	return "---\n# " + notice + "\n# yamllint disable rule:line-length\n" + toYAML(dict{
		"DOCUMENTATION": dict{
			"name": name, "short_description": reader.Summary, "author": []string{"The Settle maintainers"},
			"description": markup(reader.Description...), "notes": markup(notes(reader)...),
			"options": optionDocs(ownOptions(reader)), "extends_documentation_fragment": fragmentsOf(reader),
		},
		"EXAMPLES": strings.TrimSpace(reader.Examples) + "\n",
		"RETURN":   dict{"_list": dict{"type": "list", "description": markup(values.Doc)}},
	})
}

// lookupListings names each page after the reader, since a module may have the lookup's name.
func lookupListings(sharedNotes []sharedSet[topic]) (listings []listing) {
	for _, name := range slices.Sorted(maps.Keys(lookups)) {
		reader := lookups[name]
		p := newPage("The lookup settle.infra." + name)
		p.add(reader.Summary + ".")
		p.add(reader.Description...)
		p.examples(reader.Examples)
		p.add("## Options")
		p.options(ownOptions(reader))
		p.addf("It also takes the options for %s.", connectionLinks(reader))
		p.add("Its user needs these privileges: " + strings.Join(reader.Privileges.Summary(), " "))
		p.add("## Result", ownReturns(reader)[0].Doc, "## Notes")
		for _, t := range topicsOf(reader) {
			if slices.ContainsFunc(sharedNotes, func(set sharedSet[topic]) bool { return slices.Contains(set.items, t) }) {
				t.text = fmt.Sprintf("%s holds for the lookup too.", link(t.title, "../notes.md", t.title))
			}
			p.add(t.text)
		}
		listings = append(listings, listing{name: name, file: reader.Name, summary: reader.Summary, page: p.String()})
	}
	return listings
}

// pythonPlugins reads the plugins of a type whose documentation is in their Python. what is the type in a sentence.
func pythonPlugins(pluginType, what string) (listings []listing) {
	paths, _ := filepath.Glob("collection/plugins/" + pluginType + "/*.py")
	for _, path := range paths {
		constant := func(name string) string {
			_, rest, _ := strings.Cut(read(path), "\n"+name+` = r"""`)
			text, _, _ := strings.Cut(rest, `"""`)
			return text
		}
		var s spec
		decode(path, constant("DOCUMENTATION"), &s)
		name := strings.TrimSuffix(filepath.Base(path), ".py")
		p := newPage("settle.infra." + name)
		p.addf("%s. This is %s.", s.Summary, what)
		p.add(s.Description...)
		p.examples(constant("EXAMPLES"))
		p.add("## Options")
		p.options(optionsIn(s.Options))
		if len(s.Extends) > 0 {
			p.addf("It also takes Ansible's own options from %s. `ansible-doc -t %s settle.infra.%s` lists them.",
				codeList(s.Extends, " and "), pluginType, name)
		}
		p.add("## Notes")
		p.add(s.Notes...)
		listings = append(listings, listing{name: name, summary: s.Summary, page: p.String()})
	}
	return listings
}
