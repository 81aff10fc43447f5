package main

import (
	"cmp"
	"slices"

	"settle/pkg/ansible"
)

// sharedSet is the notes or causes that exactly these modules declare.
type sharedSet[T comparable] struct {
	modules []ansible.Module
	items   []T
}

// sharedSets groups the items that several modules declare. The largest sets of each system come first.
func sharedSets[T comparable](modules []ansible.Module, itemsOf func(ansible.Module) []T) (sets []sharedSet[T]) {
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
		if len(holders[item]) < 2 {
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
	return sets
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
