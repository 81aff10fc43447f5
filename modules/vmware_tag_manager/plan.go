package vmwaretagmanager

import (
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
)

// choose finds the one object that object_name means. names are those of the objects that the inventory has left out.
func choose(want *options, inventory *vsphere.Inventory, names []string) (*vsphere.Entity, error) {
	kinds := kindsOf(want)
	var matches []*vsphere.Entity
	for _, entity := range inventory.All(kinds...) {
		names = append(names, entity.Label())
		if isMeant(want.ObjectName, entity, inventory) {
			matches = append(matches, entity)
		}
	}
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		hints := phrase.HintAt(phrase.Misspelt(want.ObjectName, names)).Aside() + vm.Unreadable(inventory, kinds...)
		return nil, ansible.Missing(fmt.Errorf("there is no %s %q%s", want.ObjectType, want.ObjectName, hints))
	}
	paths := vm.Listed(matches, func(entity *vsphere.Entity) string { return inventory.Path(entity) + " (" + entity.Ref.Value + ")" })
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

func isMeant(typed string, entity *vsphere.Entity, inventory *vsphere.Inventory) bool {
	if distributedSwitch := inventory.Get(&entity.Switch); distributedSwitch != nil && vsphere.SameName(typed, distributedSwitch.Name+":"+entity.Name) {
		return true
	}
	// The path's first slash is optional, as it is in vCenter's own search.
	return vsphere.SameName(typed, entity.Name) || strings.Contains(typed, "/") && vsphere.SameName("/"+strings.Trim(typed, "/"), inventory.Path(entity))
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
