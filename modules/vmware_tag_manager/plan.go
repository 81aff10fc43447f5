package vmwaretagmanager

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/tagging"
)

// choose finds the one object that object_name means. names are those of the objects that the inventory has left out.
func choose(want *options, inv *inventory.Inventory, names []string) (*inventory.Entity, error) {
	kinds := kindsOf(want)
	var matches []*inventory.Entity
	for _, entity := range inv.All(kinds...) {
		names = append(names, entity.Label())
		if isMeant(want.ObjectName, entity, inv) {
			matches = append(matches, entity)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		hints := phrase.HintAt(phrase.Misspelt(want.ObjectName, names)).Aside() + inv.Unreadable(kinds...)
		return nil, ansible.Missing(fmt.Errorf("there is no %s %q%s", want.ObjectType, want.ObjectName, hints))
	}
	paths := inventory.Listed(matches, func(entity *inventory.Entity) string { return inv.Path(entity) + " (" + entity.Ref.Value + ")" })
	return nil, fmt.Errorf("%d objects match %s: %s. Give the whole path as object_name, or moid", len(matches), want.ObjectName, paths)
}

// kindsOf lists the API's types that object_type stands for.
func kindsOf(want *options) []string {
	switch want.ObjectType {
	case vsphere.KindSwitch:
		return []string{vsphere.KindSwitch, vsphere.KindVMwareSwitch}
	case vsphere.KindPool:
		return []string{vsphere.KindPool, vsphere.KindVApp}
	}
	return []string{want.kind()}
}

func isMeant(typed string, entity *inventory.Entity, inv *inventory.Inventory) bool {
	if distributedSwitch := inv.Get(&entity.Switch); distributedSwitch != nil && vsphere.SameName(typed, distributedSwitch.Name+":"+entity.Name) {
		return true
	}
	// The path's first slash is optional, as it is in vCenter's own search.
	return vsphere.SameName(typed, entity.Name) || strings.Contains(typed, "/") && vsphere.SameName("/"+strings.Trim(typed, "/"), inv.Path(entity))
}

func statusOf(previous, current []*tagging.Tag) *status {
	list := func(tags []*tagging.Tag) []string {
		texts := make([]string, len(tags))
		for i, tag := range tags {
			texts[i] = tag.WithCategoryID()
		}
		return texts
	}
	return &status{
		Previous: list(previous), Current: list(current),
		Attached: list(tagging.Without(current, previous)), Detached: list(tagging.Without(previous, current)),
	}
}
