package vmwarevminventory

import (
	"slices"
	"strings"

	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/vm/settings"
)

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
