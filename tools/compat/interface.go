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
			f.add("%s has the default %s", path, asJSON(s.Default))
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

func (f *facts) addModule(path, text string) error {
	section := func(name string) []byte {
		_, rest, _ := strings.Cut(text, name+` = r"""`)
		body, _, _ := strings.Cut(rest, `"""`)
		return []byte(body)
	}
	var module spec
	if err := yaml.Unmarshal(section("DOCUMENTATION"), &module); err != nil {
		return err
	}
	err := yaml.Unmarshal(section("RETURN"), &module.Contains)
	name := strings.TrimSuffix(filepath.Base(path), ".py")
	f.addSpecs("option "+name+".", module.Options)
	f.addSpecs("result "+name+".", module.Contains)
	return err
}

func roleOf(path string) string { return filepath.Base(filepath.Dir(filepath.Dir(path))) }

func (f *facts) addRoleVariables(path, text string) error {
	var file struct {
		Entries map[string]spec `yaml:"argument_specs"`
	}
	err := yaml.Unmarshal([]byte(text), &file)
	for entry, s := range file.Entries {
		f.addSpecs("variable "+roleOf(path)+"/"+entry+".", s.Options)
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
		f.add("role %s sets %s to %s", roleOf(path), name, asJSON(value))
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

var makeTarget = regexp.MustCompile(`(?m)^([a-z][a-z-]*):`)

func (f *facts) addTargets(_, text string) error {
	for _, match := range makeTarget.FindAllStringSubmatch(text, -1) {
		f.add("make has the target %s", match[1])
	}
	return nil
}

// brokenInterface lists each released fact that no longer holds, and each new demand on a playbook that worked.
func brokenInterface(released, current []string) []string {
	var problems []string
	for _, fact := range released {
		path, _, isChoice := strings.Cut(fact, " takes ")
		loosened := strings.HasSuffix(fact, " is required") || isChoice && !anyStartsWith(current, path+" takes ")
		if fact != "" && fact[0] != '#' && !loosened && !slices.Contains(current, fact) {
			problems = append(problems, "no longer true: "+fact)
		}
	}
	for _, fact := range current {
		if !slices.Contains(released, fact) && tightens(released, fact) {
			problems = append(problems, "new: "+fact)
		}
	}
	return problems
}

func tightens(released []string, fact string) bool {
	if path, required := strings.CutSuffix(fact, " is required"); required {
		// A new module, or a new dict, may require what it likes.
		return anyStartsWith(released, path[:strings.LastIndex(path, ".")+1])
	}
	path, _, isChoice := strings.Cut(fact, " takes ")
	return isChoice && anyStartsWith(released, path+" is ") && !anyStartsWith(released, path+" takes ")
}

func anyStartsWith(facts []string, prefix string) bool {
	return slices.ContainsFunc(facts, func(fact string) bool { return strings.HasPrefix(fact, prefix) })
}
