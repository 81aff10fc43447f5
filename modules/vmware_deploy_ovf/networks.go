package vmwaredeployovf

import (
	"maps"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/placement"
)

// checkNetworkKeys takes an unused key for a slip if one of the image's networks has no key.
func checkNetworkKeys(want *options, named []string) (set change.Set) {
	unmapped := lists.Keep(named, func(name string) bool {
		_, given := want.Networks.Value[name]
		return !given
	})
	for _, key := range slices.Sorted(maps.Keys(want.Networks.Value)) {
		switch {
		case !want.Networks.Given || slices.Contains(named, key):
		case len(unmapped) == 0:
			set.Warn("networks[%s] has no effect, since the image's networks are %s.", key, listed(named))
		case len(unmapped) == 1:
			set.Refuse("networks["+key+"]", "is no network of the image. Change the key to %s, which the image has and networks lacks", unmapped[0])
		default:
			set.Refuse("networks["+key+"]", "is no network of the image. Change the key to one of those that networks lacks: %s", listed(unmapped))
		}
	}
	if len(set.Problems) == 0 {
		for _, name := range unmapped {
			set.Warn("networks lacks the image's network %s, so vSphere picks one for it.", name)
		}
	}
	return set
}

// mapNetworks looks up only the networks that the image names, so that the option's default does no harm.
func mapNetworks(want *options, named []string, target change.Target) (mappings []types.OvfNetworkMapping, set change.Set) {
	set = checkNetworkKeys(want, named)
	kinds := []string{vsphere.KindNetwork, vsphere.KindPortgroup, vsphere.KindOpaque}
	inv, all := target.Inventory, placement.InDatacenter(target, kinds...)
	reached := func(network *inventory.Entity) bool {
		return slices.Contains(inventory.Networks.Of(target.Reach), network.Ref)
	}
	for _, name := range named {
		option := "networks[" + name + "]"
		wanted, given := want.Networks.Value[name]
		if !given {
			continue
		}
		matches := lists.Prefer(inv.Named(all, wanted), reached)
		// NSX shows one network twice.
		differs := func(other *inventory.Entity) bool {
			return inventory.LogicalSwitch.Of(other) == "" || inventory.LogicalSwitch.Of(other) != inventory.LogicalSwitch.Of(matches[0])
		}
		switch {
		case len(matches) == 0:
			set.Refuse(option, "is %s, which was not found; %s reaches %s%s", wanted, target.Reach.Label(),
				inventory.Listed(lists.Keep(all, reached), (*inventory.Entity).Label), inv.Unreadable(kinds...))
		case slices.ContainsFunc(matches[1:], differs):
			set.Refuse(option, "could be any of %s; give more of its path", inventory.Listed(matches, inv.Path))
		case !reached(matches[0]):
			set.Refuse(option, "is %s, which %s does not reach", wanted, target.Reach.Label())
		default:
			mappings = append(mappings, types.OvfNetworkMapping{Name: name, Network: matches[0].Ref})
			set.Differ(option, nil, matches[0].Label())
		}
	}
	return mappings, set
}
