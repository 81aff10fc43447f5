package listing

import (
	"cmp"
	"context"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// Layout is the inventory without its VMs and networks: all that a VM or a datastore can be in.
type Layout struct {
	*inventory.Inventory
	Root vsphere.Ref
}

// ReadLayout reads the folders, datacenters, clusters, hosts, pools, vApps and custom attributes in one paged request.
func ReadLayout(ctx context.Context, s *vsphere.Session) (Layout, error) {
	layout := Layout{inventory.New(), vsphere.Bare(s.Content.RootFolder)}
	return layout, layout.Scan(ctx, s, inventory.Scan{
		Kinds: []string{vsphere.KindHost, vsphere.KindPool}, Trees: []inventory.Edge{inventory.VMFolder}, Fields: true,
		More: []types.PropertySpec{
			vsphere.Properties(vsphere.KindHost, string(inventory.OwnName)), vsphere.Properties(vsphere.KindVApp, inventory.AppFolder.Path),
		},
	})
}

// Cover reads the layout again if it lacks one of the parents, as it does a folder that was made during the listing.
func (l *Layout) Cover(ctx context.Context, s *vsphere.Session, parents []vsphere.Ref) (err error) {
	if slices.ContainsFunc(parents, func(parent vsphere.Ref) bool { return parent != vsphere.Ref{} && l.Get(&parent) == nil }) {
		*l, err = ReadLayout(ctx, s)
	}
	return err
}

// Everywhere is the container of all that the user can see.
func (l *Layout) Everywhere() []*inventory.Entity {
	return []*inventory.Entity{cmp.Or(l.Get(&l.Root), &inventory.Entity{Ref: l.Root})}
}

// Below lists the entities that lie in one of the containers, at any depth, in the server's order.
func (l *Layout) Below(containers []*inventory.Entity) []*inventory.Entity {
	isContainer := map[*inventory.Entity]bool{}
	for _, container := range containers {
		isContainer[container] = true
	}
	return lists.Keep(l.Order, func(entity *inventory.Entity) bool {
		return l.AnyAbove(entity, func(above *inventory.Entity) bool { return isContainer[above] })
	})
}

// Holders gives the objects from which a query reaches every VM in the containers.
func (l *Layout) Holders(containers []*inventory.Entity) (holders []vsphere.Ref) {
	// A whole datacenter's VMs are all in its folders and vApps, so its hosts and pools would only repeat them.
	parts := lists.Keep(containers, func(container *inventory.Entity) bool {
		return l.Enclosing(l.Parent(container), vsphere.KindDatacenter) != nil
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
	take(l.Below(parts), vsphere.KindHost, vsphere.KindPool)
	take(l.Below(containers), vsphere.KindVApp)
	return holders
}

// Placed is the folder or vApp of that reference, or nil unless all of its path has been read.
func (l *Layout) Placed(ref vsphere.Ref) *inventory.Entity {
	for above := l.Get(&ref); above != nil; above = l.Get(new(cmp.Or(above.Folder, above.Parent))) {
		if above.Ref == l.Root {
			return l.Get(&ref)
		}
	}
	return nil
}
