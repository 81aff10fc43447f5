package main

import (
	"log"
	"strings"

	"settle/pkg/ansible"
)

// describe is an option's own text, then the rules that its tags state.
func describe(option ansible.Option) []string {
	if option.Doc == "" {
		log.Fatalf("option %s has no doc tag", option.Name)
	}
	sentences := []string{option.Doc}
	add := func(lead string, names []string, joiner string) {
		if len(names) > 0 {
			sentences = append(sentences, lead+" "+codeList(names, joiner)+".")
		}
	}
	if option.Min != "" {
		sentences = append(sentences, "At least "+option.Min+".")
	}
	add("Required, unless you give", option.Or, " or ")
	add("Needs", option.Requires, " and ")
	add("Cannot be given with", option.Excludes, " or ")
	add("Left out, it is read from", option.Env, " or ")
	return sentences
}

func codeList(names []string, joiner string) string {
	return "`" + strings.Join(names, "`"+joiner+"`") + "`"
}

// notes are for ansible-doc, which has no headings.
func notes(module ansible.Module) []string {
	if module.Privileges == nil || module.Examples == "" || module.Group == "" {
		log.Fatalf("%s must declare its group, its least privileges and an example", module.Name)
	}
	var paragraphs []string
	for _, note := range module.Notes {
		title, text := splitTitle(note)
		if title != "" {
			text = "B(" + title + ".) " + text
		}
		paragraphs = append(paragraphs, text)
	}
	return append(paragraphs, "Least privileges: "+strings.Join(module.Privileges.Summary(), " "))
}
