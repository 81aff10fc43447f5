package pvc

import (
	"maps"
	"reflect"
	"slices"
)

// tree is a decoded JSON object.
type tree = map[string]any

// branch returns the object at a path, and makes what is missing of it.
func branch(root tree, path ...string) tree {
	for _, key := range path {
		next, ok := root[key].(tree)
		if !ok {
			next = tree{}
			root[key] = next
		}
		root = next
	}
	return root
}

// merged lays overlay over a copy of base, object by object. A null in overlay is kept, as a wish to remove.
func merged(base, overlay tree) tree {
	result := tree{}
	for _, layer := range []tree{base, overlay} {
		for key, value := range layer {
			if object, ok := value.(tree); ok {
				below, _ := result[key].(tree)
				value = merged(below, object)
			}
			result[key] = value
		}
	}
	return result
}

// pruned returns a copy without nulls.
func pruned(root tree) tree {
	result := tree{}
	for key, value := range root {
		if object, ok := value.(tree); ok {
			result[key] = pruned(object)
		} else if value != nil {
			result[key] = value
		}
	}
	return result
}

// satisfies reports whether have holds all that want says. Lists are compared in any order,
// and what the server leaves out equals an empty value.
func satisfies(have, want any) bool {
	switch want := want.(type) {
	case tree:
		object, _ := have.(tree)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool { return !satisfies(object[key], want[key]) })
	case []any:
		items, _ := have.([]any)
		unmet := func(wanted any) bool {
			return !slices.ContainsFunc(items, func(item any) bool { return satisfies(item, wanted) })
		}
		unwanted := func(item any) bool {
			return !slices.ContainsFunc(want, func(wanted any) bool { return satisfies(item, wanted) })
		}
		return !slices.ContainsFunc(want, unmet) && !slices.ContainsFunc(items, unwanted)
	}
	return have == want || have == nil && want == ""
}

// change is the parts of two trees that differ.
type change struct {
	Before tree `json:"before,omitzero"`
	After  tree `json:"after,omitzero"`
}

func (c change) empty() bool { return len(c.Before) == 0 && len(c.After) == 0 }

func compare(before, after tree) change {
	differs := change{Before: only(before, after), After: only(after, before)}
	if differs.empty() {
		return change{}
	}
	return differs
}

// only returns what first has and second does not.
func only(first, second tree) tree {
	result := tree{}
	for key, value := range first {
		if object, ok := value.(tree); ok {
			other, _ := second[key].(tree)
			if rest := only(object, other); len(rest) > 0 {
				result[key] = rest
			}
		} else if !reflect.DeepEqual(value, second[key]) {
			result[key] = value
		}
	}
	return result
}

// nulled is a merge patch that removes each leaf of root.
func nulled(root tree) tree {
	result := tree{}
	for key, value := range root {
		result[key] = nil
		if object, ok := value.(tree); ok {
			result[key] = nulled(object)
		}
	}
	return result
}
