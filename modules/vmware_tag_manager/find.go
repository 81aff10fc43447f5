package vmwaretagmanager

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
)

// find gives the object that object_name means, and what to call it.
func find(ctx context.Context, s *vsphere.Session, want *options) (_ vsphere.Ref, label string, _ error) {
	switch refs, err := withUUID(ctx, s, want); {
	case err != nil:
		return vsphere.Ref{}, "", err
	case len(refs) == 1:
		return refs[0], refs[0].Value, nil
	case len(refs) > 1:
		return vsphere.Ref{}, "", fmt.Errorf("%d VMs have the UUID %s. Give the whole path as object_name, or moid", len(refs), want.ObjectName)
	}
	inv := inventory.New()
	otherNames, err := scan(ctx, s, inv, want)
	if err != nil {
		return vsphere.Ref{}, "", err
	}
	entity, err := choose(want, inv, otherNames)
	if err != nil {
		return vsphere.Ref{}, "", err
	}
	for _, broken := range inv.Broken(append(kindsOf(want), vsphere.KindFolder, vsphere.KindDatacenter)...) {
		s.Run.Warn("Another object may have that name too: %v.", broken)
	}
	return entity.Ref, inv.Path(entity), nil
}

// withUUID lists the VMs whose BIOS UUID is object_name. As in community.vmware, those come before a VM of that name.
func withUUID(ctx context.Context, s *vsphere.Session, want *options) ([]vsphere.Ref, error) {
	var uuid vm.UUID
	if isUUID := uuid.UnmarshalText([]byte(want.ObjectName)) == nil && uuid != ""; !isUUID || want.ObjectType != vsphere.KindVM {
		return nil, nil
	}
	return inventory.VMsByUUID(ctx, s, string(uuid), false)
}

// scan keeps of the VMs, which may be very many, only those that object_name ends in, and returns the names of the others.
func scan(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, want *options) (otherNames []string, err error) {
	if want.ObjectType != vsphere.KindVM {
		return nil, inv.Scan(ctx, s, inventory.Scan{Kinds: []string{want.kind()}})
	}
	typed := strings.TrimRight(want.ObjectName, "/")
	err = inv.Scan(ctx, s, inventory.Scan{KeepVM: func(name string) bool {
		keep := name != "" && (vsphere.SameName(want.ObjectName, name) || strings.HasSuffix(typed, name) || strings.HasSuffix(typed, vsphere.Unescape(name)))
		if !keep {
			otherNames = append(otherNames, vsphere.Unescape(name))
		}
		return keep
	}})
	return otherNames, err
}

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
	distributedSwitch := inv.Get(new(inventory.OnSwitch.Of(entity)))
	if distributedSwitch != nil && vsphere.SameName(typed, distributedSwitch.Name+":"+entity.Name) {
		return true
	}
	// The path's first slash is optional, as it is in vCenter's own search.
	return vsphere.SameName(typed, entity.Name) || strings.Contains(typed, "/") && vsphere.SameName("/"+strings.Trim(typed, "/"), inv.Path(entity))
}
