package main

import (
	"cmp"
	"encoding/json"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"settle/pkg/ansible"
)

// listing is a plugin or a role, with its page.
type listing struct {
	name, summary, page string
	// file names the page, if a module has the same name.
	file string
}

func (l listing) fileName() string { return cmp.Or(l.file, l.name) + ".md" }

// spec is Ansible's YAML for a plugin, a role's entry point, or an option of either.
type spec struct {
	Summary             string `yaml:"short_description"`
	Description, Notes  paragraphs
	Extends             []string `yaml:"extends_documentation_fragment"`
	Options, Suboptions map[string]placedSpec
	Type, Elements      string
	Required            bool
	Default             any
	Choices, Aliases    []string
	Env                 []struct{ Name string }
}

// placedSpec keeps the order of the file, which a map loses.
type placedSpec struct {
	spec
	line int
}

func (s *placedSpec) UnmarshalYAML(node *yaml.Node) error {
	s.line = node.Line
	return node.Decode(&s.spec)
}

func inFileOrder(specs map[string]placedSpec) []string {
	return slices.SortedFunc(maps.Keys(specs), func(a, b string) int { return cmp.Or(specs[a].line-specs[b].line, cmp.Compare(a, b)) })
}

// paragraphs is one text or several, with Ansible's markup turned into Markdown.
type paragraphs []string

var (
	codeMarkup   = regexp.MustCompile(`\b[CIOV]\(([^)]*)\)`)
	moduleMarkup = regexp.MustCompile(`\bM\(settle\.infra\.(\w+)\)`)
)

func (p *paragraphs) UnmarshalYAML(node *yaml.Node) error { //nolint:unparam // yaml.Unmarshaler has this shape.
	texts := node.Content
	if node.Kind == yaml.ScalarNode {
		texts = []*yaml.Node{node}
	}
	for _, text := range texts {
		*p = append(*p, moduleMarkup.ReplaceAllString(codeMarkup.ReplaceAllString(text.Value, "`$1`"), "[`$1`](../modules/$1.md)"))
	}
	return nil
}

func optionsIn(specs map[string]placedSpec) (options []ansible.Option) {
	for _, name := range inFileOrder(specs) {
		s := specs[name]
		option := ansible.Option{
			Name: name, Doc: strings.Join(s.Description, " "), Type: cmp.Or(s.Type, "str"), Elements: s.Elements,
			Required: s.Required, Choices: s.Choices, Aliases: s.Aliases,
			Suboptions: append(optionsIn(s.Options), optionsIn(s.Suboptions)...),
		}
		if s.Type == "" && s.Default != nil {
			option.Type = "raw"
		}
		if text, is := s.Default.(string); is && text != "" {
			option.Default = &text
		} else if s.Default != nil {
			encoded, _ := json.Marshal(s.Default)
			option.Default = new(strings.ReplaceAll(string(encoded), `","`, `", "`))
		}
		for _, variable := range s.Env {
			option.Env = append(option.Env, variable.Name)
		}
		options = append(options, option)
	}
	return options
}

// roles has a page for each role that declares its variables. The others are private.
func roles() (listings []listing) {
	paths, _ := filepath.Glob("collection/roles/*/meta/argument_specs.yml")
	for _, path := range paths {
		var file struct {
			Entries map[string]placedSpec `yaml:"argument_specs"`
		}
		decode(path, read(path), &file)
		name := filepath.Base(filepath.Dir(filepath.Dir(path)))
		p := newPage("settle.infra." + name)
		var summaries []string
		for _, entry := range inFileOrder(file.Entries) {
			s := file.Entries[entry]
			if entry != "main" {
				p.addf("## `tasks_from: %s`", entry)
			}
			p.add(s.Summary + ".")
			p.add(s.Description...)
			p.table(optionRows("", optionsIn(s.Options)), "Variable", "Type", "Default", "Meaning")
			summaries = append(summaries, s.Summary)
		}
		listings = append(listings, listing{name: name, summary: strings.Join(summaries, ". "), page: p.String()})
	}
	return listings
}

func read(path string) string {
	content, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return string(content)
}

func decode(path, text string, into any) {
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		log.Fatalf("%s: %v", path, err)
	}
}
