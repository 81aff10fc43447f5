package vmwarevminventory

import (
	"encoding/json"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm/settings"
)

// valueAt finds a path among an object's properties, whether it was read by itself or with all of them.
func valueAt(object plain.Object, path string) any {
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

// variablesOf nests the wanted properties and the custom attributes at the dots in their names, with their secrets masked.
func (r *reading) variablesOf(vm *machine, object plain.Object) map[string]any {
	p, variables := r.want.plan, map[string]any{}
	if p.all {
		for name, value := range object.Properties {
			r.add(vm, variables, variable{name, asVariable(r.screen.Tree(value))})
		}
	}
	for _, path := range p.shown {
		if value := valueAt(object, path); value != nil && (!p.all || settings.AsksForSecrets(path)) {
			r.add(vm, variables, variable{path, asVariable(r.screen.Selected(path, value))})
		}
	}
	if !p.attributes {
		return variables
	}
	for _, attribute := range r.attributesOf(object) {
		if p.posesAsProperty(attribute.path) || isTaken(variables, attribute.path) {
			r.warnings.Add("The custom attribute "+attribute.path+" is left out of these VMs, since it would replace another variable", vm.Label)
		} else {
			r.add(vm, variables, attribute)
		}
	}
	return variables
}

// add leaves out a variable on which Ansible would fail for the whole inventory.
func (r *reading) add(vm *machine, variables map[string]any, added variable) {
	if property.TooDeep(added.value, 1+strings.Count(added.path, ".")) {
		r.warnings.Add("The variable "+added.path+" is left out of these VMs, since it is nested too deeply for Ansible", vm.Label)
		return
	}
	put(variables, added.path, added.value)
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
	case plain.Link:
		return "'" + value.String() + "'"
	case []any:
		return lists.Map(value, asVariable)
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			if name != plain.TypeKey && name != "managedObjectType" {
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

// addressPath is what the plugin takes for ansible_host.
const addressPath = "guest.ipAddress"

// attributesOf lists a VM's custom attributes by name, with their secrets masked.
func (r *reading) attributesOf(object plain.Object) (attributes []variable) {
	entries, _ := object.Properties[attributesPath].([]any)
	for _, entry := range entries {
		members, _ := entry.(map[string]any)
		key, _ := members["key"].(int64)
		name := settings.AttributeName(r.layout.Fields, int32(key))
		attributes = append(attributes, variable{name, r.screen.Value(name, members["value"])})
	}
	return attributes
}

// posesAsProperty reports whether an attribute would stand where a wanted property does. That is so even if this VM
// lacks the property, or else an attribute could choose the address of a VM that reports none.
func (p plan) posesAsProperty(attribute string) bool {
	return slices.ContainsFunc(p.reserved, func(path string) bool {
		return strings.HasPrefix(attribute+".", path+".") || strings.HasPrefix(path, attribute+".")
	})
}

// isTaken reports whether putting a value at a dotted path would replace one.
func isTaken(tree map[string]any, path string) bool {
	name, rest, goesOn := strings.Cut(path, ".")
	if branch, isTree := tree[name].(map[string]any); isTree && goesOn {
		return isTaken(branch, rest)
	}
	return tree[name] != nil
}
