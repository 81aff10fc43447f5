package placement

import (
	"slices"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// ChoosePool gives the target's placement with the compute resource, pool and host that the options ask for, or unchanged if it cannot.
// What the options leave open is taken from the compute resource that the target has already.
func ChoosePool(want Options, t change.Target) (at change.Placement, set change.Set, ok bool) {
	at = t.Placement
	if !t.ComputeRead {
		set.Needs.Compute = true
		return at, set, false
	}
	computes := InDatacenter(t, vsphere.KindCluster, vsphere.KindCompute)
	var host, pool *inventory.Entity
	switch {
	case want.Cluster != "":
		clusters := choices{option: "cluster", typed: want.Cluster, all: computes, kinds: []string{vsphere.KindCluster, vsphere.KindCompute}}
		computes = []*inventory.Entity{clusters.only(&set, t.Inventory, t.Inventory.Named(computes, want.Cluster))}
	case want.ESXiHostname != "":
		host = namedHost(&set, want, t)
		computes = []*inventory.Entity{t.Inventory.Parent(host)}
	}
	if slices.Contains(computes, nil) {
		return at, set, false
	}
	if want.ResourcePool != "" {
		pool = namedPool(&set, want.ResourcePool, t, computes)
	} else {
		pool = rootPool(&set, t, computes)
	}
	if pool == nil {
		return at, set, false
	}
	compute := computeOf(t.Inventory, pool)
	if host == nil && compute == at.Compute && at.Host != nil && at.Host.Unusable == "" {
		host = at.Host
	}
	at.Compute, at.Host, at.Pool = compute, host, pool
	return at, set, true
}

// InDatacenter lists the entities of those kinds in the target's datacenter.
func InDatacenter(t change.Target, kinds ...string) []*inventory.Entity {
	return lists.Keep(t.Inventory.All(kinds...), func(entity *inventory.Entity) bool {
		return t.Inventory.Enclosing(entity, vsphere.KindDatacenter) == t.Placement.Datacenter
	})
}

func computeOf(inv *inventory.Inventory, pool *inventory.Entity) *inventory.Entity {
	return inv.Enclosing(pool, vsphere.KindCluster, vsphere.KindCompute)
}

// choices are the entities, all of those kinds, among which an option must name one.
type choices struct {
	option, typed string
	all           []*inventory.Entity
	kinds         []string
	// madeByPlays says that an earlier task may make one that is missing.
	madeByPlays bool
}

// only returns the only match, or refuses the option.
func (c choices) only(set *change.Set, inv *inventory.Inventory, matches []*inventory.Entity) *inventory.Entity {
	refuse := set.Refuse
	if c.madeByPlays {
		refuse = set.RefuseMissing
	}
	switch len(matches) {
	case 0:
		refuse(c.option, "%s was not found; the choices here are %s%s",
			c.typed, inventory.Listed(c.all, (*inventory.Entity).Label), inv.Unreadable(c.kinds...))
	case 1:
		return matches[0]
	default:
		set.Refuse(c.option, "%s could be any of %s; give more of its path", c.typed, inventory.Listed(matches, inv.Path))
	}
	return nil
}

func namedPool(set *change.Set, typed string, t change.Target, computes []*inventory.Entity) *inventory.Entity {
	pools := choices{option: "resource_pool", typed: typed, kinds: []string{vsphere.KindPool, vsphere.KindVApp}, madeByPlays: true}
	pools.all = lists.Keep(InDatacenter(t, pools.kinds...), func(pool *inventory.Entity) bool {
		return slices.Contains(computes, computeOf(t.Inventory, pool))
	})
	matches := lists.Prefer(t.Inventory.Named(pools.all, typed), func(pool *inventory.Entity) bool {
		return t.Origin == change.Existing && computeOf(t.Inventory, pool) == t.Placement.Compute
	})
	return pools.only(set, t.Inventory, matches)
}

func rootPool(set *change.Set, t change.Target, computes []*inventory.Entity) *inventory.Entity {
	computes = lists.Prefer(computes, func(compute *inventory.Entity) bool { return compute == t.Placement.Compute })
	if len(computes) == 0 {
		set.Refuse("datacenter", "%s has no cluster or host that this user can see%s", t.Placement.Datacenter.Label(),
			t.Inventory.Unreadable(vsphere.KindCluster, vsphere.KindCompute))
		return nil
	}
	compute := computes[0]
	if len(computes) > 1 {
		set.Warn("No cluster, esxi_hostname or resource_pool is given, so %s is used.", compute.Label())
	}
	top := inventory.TopPool.Of(compute)
	pool := t.Inventory.Get(&top)
	if pool == nil {
		set.Refuse("resource_pool", "is needed, since this user cannot see the top pool of %s%s", compute.Label(), t.Inventory.Because(&top))
	}
	return pool
}
