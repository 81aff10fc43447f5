// Package catalog lists every module, for the bundle and the generators. Each system adds its own in a file here.
package catalog

import (
	"slices"
	"strings"

	"settle/pkg/ansible"
)

var modules []ansible.Module

func add(more ...ansible.Module) {
	modules = append(modules, more...)
}

// All returns the modules, by name.
func All() []ansible.Module {
	return slices.SortedFunc(slices.Values(modules), func(a, b ansible.Module) int { return strings.Compare(a.Name, b.Name) })
}

// Find returns the module of that name.
func Find(name string) (ansible.Module, bool) {
	for _, module := range modules {
		if module.Name == name {
			return module, true
		}
	}
	return ansible.Module{}, false
}
