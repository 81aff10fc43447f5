package vminventory

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/fleet"
	"settle/pkg/vsphere/internal/tagging"
)

// valueAt finds a path among an object's properties, whether it was read by itself or with all of them.
func valueAt(object vsphere.Object, path string) any {
	if value, has := object.Properties[path]; has {
		return value
	}
	var value any = object.Properties
	for name := range strings.SplitSeq(path, ".") {
		members, _ := value.(map[string]any)
		value = members[name]
	}
	return value
}

// variablesOf nests the wanted properties and the custom attributes at the dots in their names.
// It also names the attributes that are left out because they would replace another variable, such as guest or config.uuid.
func variablesOf(p plan, layout *vsphere.Layout, object vsphere.Object) (variables map[string]any, clashes []string) {
	variables = map[string]any{}
	paths := p.shown
	if p.all {
		paths = slices.Collect(maps.Keys(object.Properties))
	}
	for _, path := range paths {
		if value := object.Properties[path]; value != nil {
			put(variables, path, asVariable(value))
		}
	}
	if !p.attributes {
		return variables, nil
	}
	entries, _ := object.Properties[attributesPath].([]any)
	for _, entry := range entries {
		members, _ := entry.(map[string]any)
		key, _ := members["key"].(int64)
		name := fleet.AttributeName(layout, int32(key))
		if isTaken(variables, name) {
			clashes = append(clashes, name)
		} else {
			put(variables, name, members["value"])
		}
	}
	return variables, clashes
}

// isTaken reports whether putting a value at a dotted path would replace one.
func isTaken(tree map[string]any, path string) bool {
	name, rest, goesOn := strings.Cut(path, ".")
	if branch, isTree := tree[name].(map[string]any); isTree && goesOn {
		return isTaken(branch, rest)
	}
	return tree[name] != nil
}

// tagVariables lists each tag's category at the tag's own position, so a category can be there twice.
func tagVariables(tags []*tagging.Tag) []variable {
	names, categories, byCategory := []string{}, []string{}, map[string][]string{}
	for _, tag := range tags {
		names, categories = append(names, tag.Name), append(categories, tag.Category.Name)
		byCategory[tag.Category.Name] = append(byCategory[tag.Category.Name], tag.Name)
	}
	return []variable{{"tags", names}, {"categories", categories}, {"tag_category", byCategory}}
}

// asVariable copies a value in the form that community.vmware gives: with no type names, and a reference in quotes.
func asVariable(value any) any {
	switch value := value.(type) {
	case vsphere.Link:
		return "'" + value.String() + "'"
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = asVariable(item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			if name != vsphere.TypeKey && name != "managedObjectType" {
				members[name] = asVariable(member)
			}
		}
		return members
	}
	return value
}

// put sets the value at a dotted path, and makes the dictionaries on the way.
func put(tree map[string]any, path string, value any) {
	name, rest, goesOn := strings.Cut(path, ".")
	if !goesOn {
		tree[name] = value
		return
	}
	branch := branchOf(tree[name])
	tree[name] = branch
	put(branch, rest, value)
}

// branchOf gives a value's members, and decodes only one level of an encoded one. Any other value has none.
func branchOf(value any) map[string]any {
	if members, isTree := value.(map[string]any); isTree {
		return members
	}
	members := map[string]any{}
	var encodedMembers map[string]json.RawMessage
	if encoded, isEncoded := value.(json.RawMessage); isEncoded && json.Unmarshal(encoded, &encodedMembers) == nil {
		for name, member := range encodedMembers {
			members[name] = member
		}
	}
	return members
}
