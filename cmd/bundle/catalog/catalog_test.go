package catalog_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/cmd/bundle/catalog"
	"settle/pkg/ansible"
)

// Ansible acts on these keys. A true "skipped", for one, hides changed and keeps handlers from running.
var reservedKeys = []string{"skipped", "results", "rc", "attempts", "retries", "finished", "unreachable", "exception", "ansible_facts"}

// peerKeys are reserved ones that a drop-in must return, since playbooks read them from its peer.
var peerKeys = map[string]string{"k8s_exec": "rc", "k8s_scale": "results"}

func TestEveryModuleIsComplete(t *testing.T) {
	for _, module := range catalog.All() {
		t.Run(module.Name, func(t *testing.T) {
			if _, err := os.Stat("../../../modules/" + module.Name); err != nil {
				t.Error(err)
			}
			if module.Summary == "" || module.Group == "" || module.Privileges == nil {
				t.Error("its summary, group or privileges are missing")
			}
			for _, key := range module.Returns() {
				if slices.Contains(reservedKeys, key.Name) && key.Name != peerKeys[module.Name] {
					t.Errorf("it returns %s, which Ansible reserves", key.Name)
				}
			}
			expectDocumented(t, module.Options())
			expectExamples(t, module)
		})
	}
}

func expectDocumented(t *testing.T, options []ansible.Option) {
	for _, option := range options {
		if option.Doc == "" {
			t.Errorf("the option %s has no doc", option.Name)
		}
		expectDocumented(t, option.Suboptions)
	}
}

func expectExamples(t *testing.T, module ansible.Module) {
	var tasks []map[string]any
	if err := yaml.Unmarshal([]byte(module.Examples), &tasks); err != nil || len(tasks) == 0 {
		t.Fatalf("its examples are not a list of tasks: %v", err)
	}
	for _, task := range tasks {
		args, _ := task["settle.infra."+module.Name].(map[string]any)
		for name := range args {
			if !slices.ContainsFunc(module.Options(), func(option ansible.Option) bool { return option.Name == name }) {
				t.Errorf("an example uses %s, which is not an option's name", name)
			}
		}
	}
}

func TestModulesAreListedByName(t *testing.T) {
	if !slices.IsSortedFunc(catalog.All(), func(a, b ansible.Module) int { return strings.Compare(a.Name, b.Name) }) {
		t.Error("the catalog is not in the order of the modules' names")
	}
}
