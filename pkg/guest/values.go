package guest

import "slices"

// valueOr reads an optional value.
func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

func isTrue(value *bool) bool {
	return valueOr(value, false)
}

// given makes an empty string a value that is not there.
func given(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// orNil is given for a free-form result.
func orNil(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func keep[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// prefer narrows items to those wanted, unless that leaves none.
func prefer[T any](items []T, wanted func(T) bool) []T {
	if kept := keep(items, wanted); len(kept) > 0 {
		return kept
	}
	return items
}

// lastOfEach drops the entries that a later one with the same key overrides.
func lastOfEach[T any](entries []T, key func(T) string) []T {
	var kept []T
	for i, entry := range entries {
		if !slices.ContainsFunc(entries[i+1:], func(later T) bool { return key(later) == key(entry) }) {
			kept = append(kept, entry)
		}
	}
	return kept
}
