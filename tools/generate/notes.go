package main

import (
	"log"
	"strings"

	"settle/pkg/ansible"
)

// topic is the notes from one that opens with the line "# Title" up to the next such. The first may have no title.
type topic struct{ title, text string }

func splitTitle(note string) (title, text string) {
	if rest, titled := strings.CutPrefix(note, "# "); titled {
		title, text, _ = strings.Cut(rest, "\n")
		return title, text
	}
	return "", note
}

func topicsOf(module ansible.Module) (topics []topic) {
	for _, note := range module.Notes {
		if title, text := splitTitle(note); title != "" || topics == nil {
			topics = append(topics, topic{title, text})
		} else {
			topics[len(topics)-1].text += "\n\n" + text
		}
	}
	return topics
}

// sharedTopics leaves out notes with no title, since a link could not say what they are about.
func sharedTopics(modules []ansible.Module) []sharedSet[topic] {
	return sharedSets(modules, func(module ansible.Module) []topic {
		topics := topicsOf(module)
		if len(topics) > 0 && topics[0].title == "" {
			return topics[1:]
		}
		return topics
	})
}

func addNotes(p *page, module ansible.Module, sets []sharedSet[topic]) {
	if len(module.Notes) == 0 {
		return
	}
	own, others := divide(module, topicsOf(module), sets)
	p.add("## Notes")
	for _, t := range own {
		if t.title != "" {
			p.add("### " + t.title)
		}
		p.add(t.text)
	}
	var links []string
	for _, set := range others {
		for _, t := range set.items {
			links = append(links, "- "+link(t.title, "../notes.md", t.title))
		}
	}
	if len(links) > 0 {
		p.add("### Shared with other modules", strings.Join(links, "\n"))
	}
}

func notesPage(sets []sharedSet[topic], modules []ansible.Module) string {
	p := newPage("Notes that modules share")
	p.add("Each of these rules holds for several modules. A [module's page](modules/README.md) has its own notes, and links to those here.")
	for _, set := range sets {
		for _, t := range set.items {
			if strings.Contains(p.String(), "\n## "+t.title+"\n") {
				log.Fatalf("two shared topics have the title %q; a module's own note after shared ones needs a title too", t.title)
			}
			p.add("## " + t.title)
			p.addf("This holds for %s.", naming(set.modules, modules))
			p.add(t.text)
		}
	}
	return p.String()
}
