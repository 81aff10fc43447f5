package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// spec is an option, a role variable or a result key, as Ansible's documentation formats give it.
type spec struct {
	Type, Elements string
	Required       bool
	Default        any
	Aliases        []string
	Choices        []any
	Suboptions     map[string]spec
	Options        map[string]spec
	Contains       map[string]spec
	Extends        []string `yaml:"extends_documentation_fragment"`
}

// facts is what a playbook can rely on, as one line for each thing.
type facts []string

func (f *facts) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *facts) addSpecs(prefix string, specs map[string]spec) {
	for name, s := range specs {
		path := prefix + name
		f.add("%s is %s", path, strings.TrimSpace(s.Type+" "+s.Elements))
		if s.Required {
			f.add("%s is required", path)
		}
		if s.Default != nil {
			f.add("%s%s%s", path, hasDefault, asJSON(s.Default))
		}
		for _, alias := range s.Aliases {
			f.add("%s has the alias %s", path, alias)
		}
		for _, choice := range s.Choices {
			f.add("%s takes %v", path, choice)
		}
		for _, inner := range []map[string]spec{s.Suboptions, s.Options, s.Contains} {
			f.addSpecs(path+".", inner)
		}
	}
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// interfaceOf reads a checkout's generated documentation, which `make lint` keeps true to the code.
func interfaceOf(root string) (facts, error) {
	var all facts
	for pattern, read := range map[string]func(path, text string) error{
		"collection/plugins/modules/*.py":            all.addModule,
		"collection/plugins/inventory/*.py":          all.addModule,
		"collection/plugins/filter/*.py":             all.addModule,
		"collection/plugins/lookup/*.yml":            all.addLookup,
		"collection/playbooks/*.yml":                 all.addPlaybook,
		"collection/roles/*/meta/argument_specs.yml": all.addRoleVariables,
		"collection/roles/*/defaults/main.yml":       all.addRoleDefaults,
		"collection/meta/runtime.yml":                all.addGroups,
		"Makefile":                                   all.addTargets,
	} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err == nil {
				err = read(path, string(text))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

// constant is the text of a Python file's raw string of that name.
func constant(python, name string) []byte {
	_, rest, _ := strings.Cut(python, name+` = r"""`)
	body, _, _ := strings.Cut(rest, `"""`)
	return []byte(body)
}

func (f *facts) addModule(path, text string) error {
	var module spec
	if err := yaml.Unmarshal(constant(text, "DOCUMENTATION"), &module); err != nil {
		return err
	}
	if err := yaml.Unmarshal(constant(text, "RETURN"), &module.Contains); err != nil {
		return err
	}
	return f.addPlugin(path, strings.TrimSuffix(filepath.Base(path), ".py"), module)
}

// addLookup reads the documentation beside a lookup, which may have a module's name.
func (f *facts) addLookup(path, text string) error {
	var file struct {
		Documentation spec `yaml:"DOCUMENTATION"`
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return err
	}
	return f.addPlugin(path, "lookup/"+strings.TrimSuffix(filepath.Base(path), ".yml"), file.Documentation)
}

func (f *facts) addPlugin(path, name string, module spec) error {
	for _, extended := range module.Extends {
		// Ansible's own fragments are not ours to keep.
		if name, ours := strings.CutPrefix(extended, "settle.infra."); ours {
			fragment, err := os.ReadFile(filepath.Join(filepath.Dir(path), "..", "doc_fragments", name+".py"))
			if err != nil {
				return err
			}
			// Decoding into a map that has entries adds to them.
			if err := yaml.Unmarshal(constant(string(fragment), "DOCUMENTATION"), &module); err != nil {
				return err
			}
		}
	}
	f.addSpecs("option "+name+".", module.Options)
	f.addSpecs("result "+name+".", module.Contains)
	return nil
}

func roleOf(path string) string { return filepath.Base(filepath.Dir(filepath.Dir(path))) }

func (f *facts) addRoleVariables(path, text string) error {
	var file struct {
		Entries map[string]spec `yaml:"argument_specs"`
	}
	err := yaml.Unmarshal([]byte(text), &file)
	for entry, s := range file.Entries {
		f.add("role %s has the entry %s", roleOf(path), entry)
		f.addSpecs("variable "+roleOf(path)+".", s.Options)
	}
	return err
}

func (f *facts) addRoleDefaults(path, text string) error {
	var defaults map[string]any
	err := yaml.Unmarshal([]byte(text), &defaults)
	for name, value := range defaults {
		// A template may be rewritten and still give the same value; the role's tests hold it to that.
		if strings.Contains(asJSON(value), "{{") {
			value = "a template"
		}
		f.add("variable %s.%s%s%s", roleOf(path), name, hasDefault, asJSON(value))
	}
	return err
}

func (f *facts) addGroups(_, text string) error {
	var file struct {
		Groups map[string][]string `yaml:"action_groups"`
	}
	err := yaml.Unmarshal([]byte(text), &file)
	for group, modules := range file.Groups {
		for _, module := range modules {
			f.add("group %s holds %s", group, module)
		}
	}
	return err
}

func (f *facts) addPlaybook(path, _ string) error {
	f.add("playbook %s is shipped", strings.TrimSuffix(filepath.Base(path), ".yml"))
	return nil
}

var makeTarget = regexp.MustCompile(`(?m)^([a-z][a-z-]*):`)

// addTargets leaves out a target that no page names.
func (f *facts) addTargets(path, text string) error {
	root := filepath.Dir(path)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	below, _ := filepath.Glob(filepath.Join(root, "docs", "*", "*.md"))
	var manual string
	for _, page := range slices.Concat(pages, below, []string{filepath.Join(root, "README.md")}) {
		content, err := os.ReadFile(page)
		if err != nil {
			return err
		}
		manual += string(content)
	}
	for _, match := range makeTarget.FindAllStringSubmatch(text, -1) {
		if target := match[1]; strings.Contains(manual, "make "+target) || strings.Contains(manual, "`"+target+"`") {
			f.add("make has the target %s", target)
		}
	}
	return nil
}

func versionOf(root string) (string, error) {
	var collection struct{ Version string }
	text, err := os.ReadFile(filepath.Join(root, "galaxy.yml"))
	if err == nil {
		err = yaml.Unmarshal(text, &collection)
	}
	return collection.Version, err
}
