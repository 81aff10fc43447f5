package lab

import (
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
)

// modules are those that Main was given, by name. The lab cannot import the catalog, since modules' tests import the lab.
var modules = map[string]ansible.Module{}

// resultOf reads a module's output, and fails the test if the module's docs do not declare its diagnosis.cause.
func resultOf(t T, module ansible.Module, output string) Result {
	result := Result{gjson.Parse(output)}
	cause := result.Get("diagnosis.cause")
	isIt := func(declared ansible.Cause) bool { return declared.Name == cause.Str }
	// A module that a test has made up has no group.
	if module.Group != "" && cause.Exists() && !slices.ContainsFunc(slices.Concat(module.Causes, ansible.CommonCauses), isIt) {
		// Only the test's own goroutine may stop it, and this may be another.
		t.Cleanup(func() {
			t.Fatalf("%s gave the cause %q, which is not among the Causes in its docs.go: %s", module.Name, cause.Str, result.Get("msg"))
		})
	}
	return result
}
