package vmwaredatastoreinfo

import (
	"fmt"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// choose picks the datastores to read, in the server's order.
func choose(want *options, inv *inventory.Inventory) ([]*inventory.Entity, error) {
	datacenters := inv.All(vsphere.KindDatacenter)
	if want.Datacenter != "" {
		var err error
		if datacenters, err = named(inv, vsphere.KindDatacenter, "datacenter", want.Datacenter); err != nil {
			return nil, err
		}
	}
	inDatacenter := func(entity *inventory.Entity) bool {
		return want.Datacenter == "" || slices.Contains(datacenters, inv.Enclosing(entity, vsphere.KindDatacenter))
	}
	chosen := lists.Keep(inv.Order, func(entity *inventory.Entity) bool { return entity.Is(vsphere.KindDatastore) && inDatacenter(entity) })
	if want.Cluster != "" {
		clusters, err := named(inv, vsphere.KindCluster, "cluster", want.Cluster)
		if err != nil {
			return nil, err
		}
		switch inside := lists.Keep(clusters, inDatacenter); {
		case len(inside) == 0:
			return nil, fmt.Errorf("the datacenter %s has no cluster named %s; there is %s",
				want.Datacenter, want.Cluster, inventory.Listed(clusters, inv.Path))
		case len(inside) > 1:
			return nil, fmt.Errorf("the cluster %s could be any of %s; give datacenter, or its path",
				want.Cluster, inventory.Listed(inside, inv.Path))
		case inv.Unread(&inside[0].Ref) != nil:
			return nil, inv.Unread(&inside[0].Ref)
		default:
			chosen = inv.Resolve(inventory.Datastores.Of(inside[0]))
		}
	}
	return lists.Keep(chosen, func(datastore *inventory.Entity) bool {
		return want.Name == "" || vsphere.SameName(want.Name, datastore.Name) || vsphere.SameName(strings.TrimSpace(want.Name), datastore.Name)
	}), nil
}

func named(inv *inventory.Inventory, kind, noun, typed string) ([]*inventory.Entity, error) {
	all := inv.All(kind)
	if matches := inv.Named(all, strings.TrimSpace(typed)); len(matches) > 0 {
		return matches, nil
	}
	return nil, fmt.Errorf("there is no %s named %s; this user sees %s%s",
		noun, typed, inventory.Listed(all, (*inventory.Entity).Label), inv.Unreadable(kind))
}
