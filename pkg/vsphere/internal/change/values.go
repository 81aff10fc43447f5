package change

import "slices"

// notShown has a type of its own, so that no text of a user's equals it.
type notShown string

// NotShown is the Before of a value that vSphere takes and never gives back. Its write leaves no trace on the VM.
const NotShown notShown = "(not shown)"

// IsNotShown reports whether a difference is that of such a value.
func IsNotShown(found Difference) bool {
	return found.Before == NotShown
}

// ValueOr reads an optional value.
func ValueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// IsTrue reports whether an optional switch is given and on.
func IsTrue(value *bool) bool {
	return ValueOr(value, false)
}

// Given makes an empty string a value that is not there.
func Given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// OrNil is Given for a free-form result.
func OrNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// Keep returns the wanted items in a new list.
func Keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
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
