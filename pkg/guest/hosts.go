package guest

import (
	"hash/crc32"
	"slices"

	"settle/pkg/vsphere"
)

// ensureHost gives the site a host if its cluster has no DRS to pick one, and reports whether the site is settled.
// The host must reach the datastores, and is one that reaches the wanted networks if any does.
func (p *planner) ensureHost(datastores []*vsphere.Entity) bool {
	cluster, inventory := p.site.compute, p.seen.inventory
	if p.site.host != nil || !cluster.Is(vsphere.KindCluster) {
		return true
	}
	if p.reach() == nil {
		return false
	}
	if !cluster.WithoutDRS {
		return true
	}
	if !p.seen.hostsRead {
		p.needs.hosts = &cluster.Ref
		return false
	}
	hosts := keep(inventory.All(vsphere.KindHost), func(host *vsphere.Entity) bool { return host.Parent == cluster.Ref })
	if len(hosts) == 0 && p.origin == cloneSource {
		// vCenter picks a clone's host by itself, if with less care.
		return true
	}
	hosts = keep(hosts, func(host *vsphere.Entity) bool { return host.Unusable == "" && reachesAll(host, datastores) })
	if len(hosts) == 0 {
		p.refuse("esxi_hostname", "is needed, since %s has no DRS, and no host of it that is in service reaches %s%s",
			cluster.Label(), listed(datastores, (*vsphere.Entity).Label), unreadable(inventory, vsphere.KindHost))
		return false
	}
	for i := range p.want.Disks {
		choice := p.want.Disks[i].storage("")
		hosts = prefer(hosts, func(host *vsphere.Entity) bool {
			return slices.ContainsFunc(inventory.Resolve(host.Datastores), func(datastore *vsphere.Entity) bool { return choice.admits(inventory, datastore) })
		})
	}
	for i := range p.want.Networks {
		hosts = prefer(hosts, func(host *vsphere.Entity) bool {
			return slices.ContainsFunc(inventory.Resolve(host.Networks), p.want.Networks[i].fits)
		})
	}
	// The name decides, so that a fleet spreads over the hosts and check mode shows the host that a real run takes.
	p.site.host = hosts[crc32.ChecksumIEEE([]byte(p.want.label()))%uint32(len(hosts))]
	return true
}

func reachesAll(host *vsphere.Entity, datastores []*vsphere.Entity) bool {
	return !slices.ContainsFunc(datastores, func(datastore *vsphere.Entity) bool { return !slices.Contains(host.Datastores, datastore.Ref) })
}
