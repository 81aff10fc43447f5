// Package jsontree merges and compares decoded JSON. Objects are edited in this form, so that fields
// which this code does not know survive a write.
package jsontree

import "reflect"

// Tree is a decoded JSON object.
type Tree = map[string]any

// Branch returns the object at a path, and makes what is missing of it.
func Branch(root Tree, path ...string) Tree {
	for _, key := range path {
		next, ok := root[key].(Tree)
		if !ok {
			next = Tree{}
			root[key] = next
		}
		root = next
	}
	return root
}

// Rules hold what differs between kinds of object. The zero value compares exactly, and merges as a JSON merge patch does.
type Rules struct {
	// KeepNulls leaves a patch's nulls in the result, so that the result is a patch too.
	KeepNulls bool
	// Meaning gives the form in which a value is compared, or nil if it says no more than its absence. It is called
	// from the leaves up, with the value's key and its parent's. Both are "" for an item of a list.
	Meaning func(parent, key string, value any) any
}

// Merge lays patch over a copy of base, object by object. A null removes its field, and a list is replaced whole.
// A value that means the same as before keeps its old spelling.
func (r Rules) Merge(base, patch Tree) Tree {
	result := clone(base)
	for key, value := range patch {
		if object, ok := value.(Tree); ok {
			below, _ := result[key].(Tree)
			value = r.Merge(below, object)
		}
		switch {
		case value == nil && !r.KeepNulls:
			delete(result, key)
		case value == nil || !r.Same(key, result[key], value):
			result[key] = value
		}
	}
	return result
}

// Same reports whether two values of the field key mean the same.
func (r Rules) Same(key string, a, b any) bool {
	return reflect.DeepEqual(r.meaning("", key, a), r.meaning("", key, b))
}

func (r Rules) meaning(parent, key string, value any) any {
	if r.Meaning == nil {
		return value
	}
	switch whole := value.(type) {
	case Tree:
		fields := Tree{}
		for name, member := range whole {
			if meant := r.meaning(key, name, member); meant != nil {
				fields[name] = meant
			}
		}
		value = fields
	case []any:
		items := make([]any, len(whole))
		for i, item := range whole {
			items[i] = r.meaning("", "", item)
		}
		value = items
	}
	return r.Meaning(parent, key, value)
}

// Merge applies a JSON merge patch to a copy of base.
func Merge(base, patch Tree) Tree { return Rules{}.Merge(base, patch) }

// WithoutNulls returns a copy that has no null field, at any depth outside lists.
func WithoutNulls(root Tree) Tree { return Merge(nil, root) }

// clone copies the objects, and shares the lists.
func clone(root Tree) Tree {
	result := make(Tree, len(root))
	for key, value := range root {
		if object, ok := value.(Tree); ok {
			value = clone(object)
		}
		result[key] = value
	}
	return result
}
