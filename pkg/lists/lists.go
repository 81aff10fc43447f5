// Package lists picks and converts the items of slices.
package lists

import "slices"

// Keep returns the wanted items in a new list.
func Keep[T any](items []T, wanted func(T) bool) []T {
	kept := items[:0:0]
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// First returns the first wanted item, or the zero value if there is none.
func First[T any](items []T, wanted func(T) bool) (first T) {
	if at := slices.IndexFunc(items, wanted); at >= 0 {
		return items[at]
	}
	return first
}

// Map converts each item. A nil list stays nil, and an empty one stays empty.
func Map[T, V any](items []T, convert func(T) V) []V {
	if items == nil {
		return nil
	}
	converted := make([]V, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Group sorts items by a key. It also gives the keys, in the order in which they first appear.
func Group[T any](items []T, key func(T) string) (groups map[string][]T, keys []string) {
	groups = map[string][]T{}
	for _, item := range items {
		own := key(item)
		if groups[own] == nil {
			keys = append(keys, own)
		}
		groups[own] = append(groups[own], item)
	}
	return groups, keys
}

// Prefer narrows items to those wanted, unless that leaves none.
func Prefer[T any](items []T, wanted func(T) bool) []T {
	if kept := Keep(items, wanted); len(kept) > 0 {
		return kept
	}
	return items
}

// LastOfEach drops the entries that a later one with the same key overrides.
func LastOfEach[T any](entries []T, key func(T) string) []T {
	last := map[string]int{}
	for i, entry := range entries {
		last[key(entry)] = i
	}
	var kept []T
	for i, entry := range entries {
		if last[key(entry)] == i {
			kept = append(kept, entry)
		}
	}
	return kept
}
