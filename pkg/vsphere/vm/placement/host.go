package placement

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Reach is the host or cluster whose networks and datastores the VM can use, or nil until those have been read.
func Reach(t change.Target) (reach *inventory.Entity, set change.Set) {
	if t.Reach != nil {
		return t.Reach, set
	}
	set.Needs.Reach = change.RefOf(cmp.Or(t.Placement.Host, t.Placement.Compute))
	if set.Needs.Reach == nil {
		set.Refuse("", "the networks and datastores that the VM can use are unknown, since %s", t.WhyUnplaced())
	}
	return nil, set
}

func (o Options) namesHost(host *inventory.Entity) bool {
	return host != nil && strings.EqualFold(host.Name, o.ESXiHostname)
}

func namedHost(set *change.Set, want Options, t change.Target) *inventory.Entity {
	hosts := choices{option: "esxi_hostname", typed: want.ESXiHostname, all: InDatacenter(t, vsphere.KindHost), kinds: []string{vsphere.KindHost}}
	matches := lists.Keep(hosts.all, want.namesHost)
	if !t.VCenter && strings.EqualFold(want.ESXiHostname, want.Address) {
		// A standalone host knows itself by its own name, which need not be the one that we reach it by.
		matches = hosts.all
	}
	host := hosts.only(set, t.Inventory, matches)
	if host != nil && host.Unusable != "" {
		set.Refuse("esxi_hostname", "%s is %s", host.Label(), host.Unusable)
	}
	return host
}

// EnsureHost gives the target's placement a host if its cluster has no DRS to pick one, and reports whether the placement is settled.
// The host must reach the datastores.
func EnsureHost(want Options, t change.Target, datastores []*inventory.Entity) (at change.Placement, set change.Set, ok bool) {
	at = t.Placement
	cluster := at.Compute
	if at.Host != nil || !cluster.Is(vsphere.KindCluster) {
		return at, set, true
	}
	// Reading the cluster's reach also tells whether it has DRS.
	reach, set := Reach(t)
	switch {
	case reach == nil:
		return at, set, false
	case !inventory.WithoutDRS.Of(cluster):
		return at, set, true
	case !t.HostsRead:
		set.Needs.Hosts = &cluster.Ref
		return at, set, false
	}
	hosts := lists.Keep(t.Inventory.All(vsphere.KindHost), func(host *inventory.Entity) bool { return host.Parent == cluster.Ref })
	if len(hosts) == 0 && t.Origin == change.CloneSource {
		// vCenter picks a clone's host by itself, if with less care.
		return at, set, true
	}
	hosts = lists.Keep(hosts, func(host *inventory.Entity) bool { return host.Unusable == "" && reachesAll(host, datastores) })
	if len(hosts) == 0 {
		set.Refuse("esxi_hostname", "is needed, since %s has no DRS, and no host of it that is in service reaches %s%s",
			cluster.Label(), inventory.Listed(datastores, (*inventory.Entity).Label), t.Inventory.Unreadable(vsphere.KindHost))
		return at, set, false
	}
	at.Host = bestHost(want, t.Inventory, hosts)
	return at, set, true
}

func reachesAll(host *inventory.Entity, datastores []*inventory.Entity) bool {
	return !slices.ContainsFunc(datastores, func(datastore *inventory.Entity) bool {
		return !slices.Contains(inventory.Datastores.Of(host), datastore.Ref)
	})
}

// bestHost picks a host that reaches the disks' datastores and the NICs' networks, as far as any does.
func bestHost(want Options, inv *inventory.Inventory, hosts []*inventory.Entity) *inventory.Entity {
	for _, choice := range want.Disks {
		hosts = lists.Prefer(hosts, func(host *inventory.Entity) bool {
			return slices.ContainsFunc(inv.Resolve(inventory.Datastores.Of(host)), func(datastore *inventory.Entity) bool { return choice.Admits(inv, datastore) })
		})
	}
	for _, suits := range want.Networks {
		hosts = lists.Prefer(hosts, func(host *inventory.Entity) bool {
			return slices.ContainsFunc(inv.Resolve(inventory.Networks.Of(host)), suits)
		})
	}
	// The name decides, so that a fleet spreads over the hosts and check mode shows the host that a real run takes.
	return hosts[crc32.ChecksumIEEE([]byte(want.VMLabel))%uint32(len(hosts))]
}
