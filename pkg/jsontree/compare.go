package jsontree

import (
	"reflect"
	"slices"
)

// Contains reports whether have holds all that want says. Lists are compared in any order,
// and what the server leaves out equals an empty value.
func Contains(have, want any) bool {
	switch want := want.(type) {
	case Tree:
		object, _ := have.(Tree)
		for key, value := range want {
			if !Contains(object[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		missing := func(wanted any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return Contains(item, wanted) })
		}
		unwanted := func(item any) bool {
			return !slices.ContainsFunc(want, func(wanted any) bool { return Contains(item, wanted) })
		}
		return !slices.ContainsFunc(want, missing) && !slices.ContainsFunc(items, unwanted)
	}
	return have == want || have == nil && want == ""
}

// Change is the parts of two trees that differ.
type Change struct {
	Before Tree `json:"before,omitzero"`
	After  Tree `json:"after,omitzero"`
}

// Diff compares exactly. It returns the zero Change if nothing differs.
func Diff(before, after Tree) Change {
	change := Change{Before: subtract(before, after), After: subtract(after, before)}
	if change.Empty() {
		return Change{}
	}
	return change
}

// Empty reports whether nothing differs.
func (c Change) Empty() bool { return len(c.Before) == 0 && len(c.After) == 0 }

// Patch is the JSON merge patch that makes the change.
func (c Change) Patch() Tree { return Rules{KeepNulls: true}.Merge(removalOf(c.Before), c.After) }

// subtract returns what first has and second does not.
func subtract(first, second Tree) Tree {
	result := Tree{}
	for key, value := range first {
		if object, ok := value.(Tree); ok {
			other, _ := second[key].(Tree)
			if rest := subtract(object, other); len(rest) > 0 {
				result[key] = rest
			}
		} else if !reflect.DeepEqual(value, second[key]) {
			result[key] = value
		}
	}
	return result
}

// removalOf is a merge patch that removes each leaf of root.
func removalOf(root Tree) Tree {
	result := Tree{}
	for key, value := range root {
		result[key] = nil
		if object, ok := value.(Tree); ok {
			result[key] = removalOf(object)
		}
	}
	return result
}
