package main

import (
	"fmt"
	"regexp"
	"strings"

	"settle/pkg/ansible"
)

// page is Markdown, written one block at a time.
type page struct{ strings.Builder }

func newPage(title string) *page {
	p := &page{}
	_, _ = fmt.Fprintf(p, "<!-- %s -->\n\n# %s\n", notice, title)
	return p
}

// add writes paragraphs, headings or other blocks.
func (p *page) add(blocks ...string) {
	for _, block := range blocks {
		p.WriteString("\n" + block + "\n")
	}
}

func (p *page) addf(format string, args ...any) { p.add(fmt.Sprintf(format, args...)) }

func (p *page) examples(yaml string) {
	p.addf("## Examples\n\n```yaml\n%s\n```", strings.TrimSpace(yaml))
}

// table writes nothing if there are no rows.
func (p *page) table(rows [][]string, heads ...string) {
	if len(rows) == 0 {
		return
	}
	p.addf("| %s |\n|%s", strings.Join(heads, " | "), strings.Repeat("---|", len(heads)))
	for _, cells := range rows {
		for _, cell := range cells {
			p.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		p.WriteString("|\n")
	}
}

func (p *page) options(options []ansible.Option) {
	p.table(optionRows("", options), "Option", "Type", "Default", "Meaning")
}

func (p *page) results(keys []ansible.Return) {
	p.table(returnRows("", keys), "Key", "Type", "Returned", "Meaning")
}

func optionRows(prefix string, options []ansible.Option) (rows [][]string) {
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
			fallback = code(*option.Default)
		}
		rows = append(rows, []string{code(prefix + option.Name), typeText(option.Type, option.Elements), fallback, strings.Join(meaning, " ")})
		rows = append(rows, optionRows(prefix+option.Name+".", option.Suboptions)...)
	}
	return rows
}

func returnRows(prefix string, keys []ansible.Return) (rows [][]string) {
	for _, key := range keys {
		rows = append(rows, []string{code(prefix + key.Name), typeText(key.Type, key.Elements), key.Returned, key.Doc})
		rows = append(rows, returnRows(prefix+key.Name+".", key.Contains)...)
	}
	return rows
}

func typeText(name, elements string) string {
	if elements == "" {
		return name
	}
	return name + " of " + elements
}

func code(text string) string { return "`" + text + "`" }

var notInAnchor = regexp.MustCompile(`[^\w -]`)

// link leads to a heading of a page, or of this page if file is empty.
func link(text, file, heading string) string {
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	return fmt.Sprintf("[%s](%s#%s)", text, file, anchor)
}

// series joins items as a sentence does.
func series(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
