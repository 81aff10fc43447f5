package main

import (
	"cmp"
	"fmt"
	"slices"

	"settle/pkg/ansible"
)

// sharedSet is the notes or causes that exactly these modules declare.
type sharedSet[T comparable] struct {
	heading string
	modules []ansible.Module
	items   []T
}

// sharedSets groups the items that at least so many modules declare. The largest sets of each system come first.
func sharedSets[T comparable](modules []ansible.Module, least int, itemsOf func(ansible.Module) []T) (sets []sharedSet[T]) {
	holders := map[T][]ansible.Module{}
	var items []T
	for _, module := range modules {
		for _, item := range itemsOf(module) {
			if holders[item] == nil {
				items = append(items, item)
			}
			holders[item] = append(holders[item], module)
		}
	}
	for _, item := range items {
		if len(holders[item]) < least {
			continue
		}
		at := slices.IndexFunc(sets, func(set sharedSet[T]) bool { return slices.Equal(names(set.modules), names(holders[item])) })
		if at < 0 {
			at, sets = len(sets), append(sets, sharedSet[T]{modules: holders[item]})
		}
		sets[at].items = append(sets[at].items, item)
	}
	slices.SortStableFunc(sets, func(a, b sharedSet[T]) int {
		return cmp.Or(cmp.Compare(systemOf(a.modules[0]), systemOf(b.modules[0])), len(b.modules)-len(a.modules))
	})
	taken := map[string]int{}
	for i, set := range sets {
		heading := headingFor(set.modules, modules)
		if taken[heading]++; taken[heading] > 1 {
			heading += fmt.Sprintf(" (%d)", taken[heading])
		}
		sets[i].heading = heading
	}
	return sets
}

func headingFor(meant, all []ansible.Module) string {
	for _, s := range bySystem(all) {
		if slices.Equal(names(s.modules), names(meant)) {
			return "Every " + s.name + " module"
		}
	}
	if len(meant) <= 3 {
		return series(names(meant))
	}
	return fmt.Sprintf("%s and %d others", meant[0].Name, len(meant)-1)
}

func names(modules []ansible.Module) (list []string) {
	for _, module := range modules {
		list = append(list, module.Name)
	}
	return list
}

// divide gives the items that stand with the module, and the sets that have its other ones.
func divide[T comparable](module ansible.Module, items []T, sets []sharedSet[T]) (own []T, others []sharedSet[T]) {
	own = slices.Clone(items)
	for _, set := range sets {
		if slices.Contains(names(set.modules), module.Name) {
			own = slices.DeleteFunc(own, func(item T) bool { return slices.Contains(set.items, item) })
			others = append(others, set)
		}
	}
	return own, others
}
