package main

import (
	"fmt"
	"regexp"
	"strings"

	"settle/pkg/ansible"
)

// ansibleDoc is a Python file with documentation only. A YAML file alone would not resolve as a module.
func ansibleDoc(module ansible.Module) string {
	diff := dict{"support": "full", "description": "Shows what it changes, or would change, under --diff."}
	if module.ReadOnly {
		diff = dict{"support": "N/A", "description": "Shows what it changes under --diff.", "details": "It changes nothing."}
	}
	documentation := dict{
		"module": module.Name, "short_description": module.Summary, "author": []string{"The Settle maintainers"},
		"description": markup(module.Description...), "notes": markup(notes(module)...),
		"options": optionDocs(ownOptions(module)), "extends_documentation_fragment": fragmentsOf(module),
		"attributes": dict{
			"check_mode": dict{"support": "full", "description": "Reports what it would change, and changes nothing."},
			"diff_mode":  diff,
		},
	}
	return fmt.Sprintf("# SPDX-License-Identifier: Apache-2.0\n# %s\n\nDOCUMENTATION = r\"\"\"\n%s\"\"\"\n\nEXAMPLES = r\"\"\"\n%s\n\"\"\"\n\nRETURN = r\"\"\"\n%s\"\"\"\n",
		notice, toYAML(documentation), strings.TrimSpace(module.Examples), toYAML(returnDocs(module.Returns())))
}

func fragmentsOf(module ansible.Module) (fragments []string) {
	for _, c := range connectionsIn(module.Options()) {
		fragments = append(fragments, "settle.infra."+c.fragment)
	}
	return fragments
}

// fragment is a connection's options, for the modules' documentation to extend. Only ansible-doc loads it.
func fragment(c connection) string {
	return fmt.Sprintf("# SPDX-License-Identifier: Apache-2.0\n# %s\n\n\nclass ModuleDocFragment:\n    DOCUMENTATION = r\"\"\"\n%s\"\"\"\n",
		notice, toYAML(dict{"options": optionDocs(c.own())}))
}

var backquoted = regexp.MustCompile("`([^`]*)`")

func markup(paragraphs ...string) []string {
	converted := make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		converted[i] = backquoted.ReplaceAllString(paragraph, "C($1)")
	}
	return converted
}

func optionDocs(options []ansible.Option) dict {
	docs := dict{}
	for _, option := range options {
		docs[option.Name] = optionDoc(option)
	}
	return docs
}

func optionDoc(option ansible.Option) dict {
	doc := dict{"type": option.Type, "description": markup(describe(option)...)}
	setIf(doc, "elements", option.Elements, option.Elements != "")
	setIf(doc, "required", true, option.Required)
	setIf(doc, "default", option.DefaultValue(), option.Default != nil)
	setIf(doc, "aliases", option.Aliases, len(option.Aliases) > 0)
	setIf(doc, "choices", choices(option), len(option.Choices) > 0)
	setIf(doc, "suboptions", optionDocs(option.Suboptions), len(option.Suboptions) > 0)
	return doc
}

func choices(option ansible.Option) []any {
	if option.Type == "list" {
		option.Type = option.Elements
	}
	typed := make([]any, len(option.Choices))
	for i, choice := range option.Choices {
		typed[i] = option.Typed(choice)
	}
	return typed
}

func returnDocs(keys []ansible.Return) dict {
	docs := dict{}
	for _, key := range keys {
		doc := dict{"type": key.Type, "description": markup(key.Doc), "returned": key.Returned}
		setIf(doc, "elements", key.Elements, key.Elements != "")
		setIf(doc, "contains", returnDocs(key.Contains), len(key.Contains) > 0)
		docs[key.Name] = doc
	}
	return docs
}

func setIf(doc dict, key string, value any, condition bool) {
	if condition {
		doc[key] = value
	}
}
