// Package fleet holds what the listings of many VMs share: where to look, where a VM is, and what to say of those that cannot be read.
package fleet

import (
	"cmp"
	"context"
	"slices"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Below lists the entities that lie in one of the containers, at any depth, in the server's order.
func Below(layout *inventory.Layout, containers []*inventory.Entity) []*inventory.Entity {
	isContainer := map[*inventory.Entity]bool{}
	for _, container := range containers {
		isContainer[container] = true
	}
	var isBelow func(entity *inventory.Entity) bool
	isBelow = func(entity *inventory.Entity) bool {
		// A vApp is in both a pool and a folder.
		return slices.ContainsFunc(layout.Resolve([]vsphere.Ref{entity.Parent, entity.Folder}), func(above *inventory.Entity) bool {
			return isContainer[above] || isBelow(above)
		})
	}
	return lists.Keep(layout.Order, isBelow)
}

// Holders gives the objects from which a listing reaches every VM in the containers.
func Holders(layout *inventory.Layout, containers []*inventory.Entity) (holders []vsphere.Ref) {
	// A whole datacenter's VMs are all in its folders and vApps, so its hosts and pools would only repeat them.
	parts := lists.Keep(containers, func(container *inventory.Entity) bool {
		return layout.Enclosing(layout.Parent(container), vsphere.KindDatacenter) != nil
	})
	taken := map[*inventory.Entity]bool{}
	take := func(entities []*inventory.Entity, kinds ...string) {
		for _, entity := range entities {
			if entity.Is(kinds...) && !taken[entity] {
				holders, taken[entity] = append(holders, entity.Ref), true
			}
		}
	}
	take(containers, vsphere.KindFolder, vsphere.KindDatacenter, vsphere.KindHost, vsphere.KindPool, vsphere.KindVApp)
	take(Below(layout, parts), vsphere.KindHost, vsphere.KindPool)
	take(Below(layout, containers), vsphere.KindVApp)
	return holders
}

// Everywhere is the container of all that the user can see.
func Everywhere(layout *inventory.Layout) []*inventory.Entity {
	return []*inventory.Entity{cmp.Or(layout.Get(&layout.Root), &inventory.Entity{Ref: layout.Root})}
}

// ParentOf is the VM's folder or vApp.
func ParentOf(vm *vsphere.VM) vsphere.Ref {
	return optional.ValueOr(cmp.Or(vm.Parent, vm.ParentVApp), vsphere.Ref{})
}

// Placed is the folder or vApp of that reference, or nil unless all of its path has been read.
func Placed(layout *inventory.Layout, ref vsphere.Ref) *inventory.Entity {
	for above := layout.Get(&ref); above != nil; above = layout.Get(new(cmp.Or(above.Folder, above.Parent))) {
		if above.Ref == layout.Root {
			return layout.Get(&ref)
		}
	}
	return nil
}

// Covering reads the layout again if it lacks one of the parents, as it does a folder that was made during the listing.
func Covering(ctx context.Context, s *vsphere.Session, layout *inventory.Layout, parents []vsphere.Ref) (*inventory.Layout, error) {
	if slices.ContainsFunc(parents, func(parent vsphere.Ref) bool { return parent != vsphere.Ref{} && layout.Get(&parent) == nil }) {
		return inventory.ReadVMLayout(ctx, s)
	}
	return layout, nil
}
