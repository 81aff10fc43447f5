package main

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
)

// reference is a module's page under docs.
func reference(module ansible.Module) string {
	var page strings.Builder
	fmt.Fprintf(&page, "<!-- %s -->\n\n# settle.infra.%s\n\n%s.\n\n%s\n\n", notice, module.Name, module.Summary, strings.Join(module.Description, "\n\n"))
	fmt.Fprintf(&page, "## Examples\n\n```yaml\n%s\n```\n\n", strings.TrimSpace(module.Examples))
	page.WriteString("## Options\n\n| Option | Type | Default | Meaning |\n|---|---|---|---|\n")
	optionRows(&page, "", module.Options())
	page.WriteString("\n## Results\n\n| Key | Type | Returned | Meaning |\n|---|---|---|---|\n")
	returnRows(&page, "", module.Returns())
	fmt.Fprintf(&page, "\n## Notes\n\n- %s\n- Action groups: `settle.infra.all`, `settle.infra.%s`.\n", strings.Join(notes(module), "\n- "), module.Group)
	return page.String()
}

func optionRows(page *strings.Builder, prefix string, options []ansible.Option) {
	for _, option := range options {
		meaning := describe(option)
		if len(option.Choices) > 0 {
			meaning = append(meaning, "Choices: "+codeList(option.Choices, ", ")+".")
		}
		if len(option.Aliases) > 0 {
			meaning = append(meaning, "Also spelt "+codeList(option.Aliases, " or ")+".")
		}
		fallback := ""
		if option.Required {
			fallback = "required"
		} else if option.Default != nil {
			fallback = "`" + *option.Default + "`"
		}
		row(page, "`"+prefix+option.Name+"`", typeText(option.Type, option.Elements), fallback, strings.Join(meaning, " "))
		optionRows(page, prefix+option.Name+".", option.Suboptions)
	}
}

func returnRows(page *strings.Builder, prefix string, keys []ansible.Return) {
	for _, key := range keys {
		row(page, "`"+prefix+key.Name+"`", typeText(key.Type, key.Elements), key.Returned, key.Doc)
		returnRows(page, prefix+key.Name+".", key.Contains)
	}
}

func typeText(name, elements string) string {
	if elements == "" {
		return name
	}
	return name + " of " + elements
}

func row(page *strings.Builder, cells ...string) {
	for _, cell := range cells {
		page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	page.WriteString("|\n")
}
