package guest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// site is where a VM is, or is to be. Without a host, vCenter picks one.
type site struct {
	datacenter, folder, compute, host, pool *vsphere.Entity
	// datastore holds the VM's own files.
	datastore *vsphere.Entity
}

// siteOf finds the compute resource through the pool if the user may not read the host.
func siteOf(inventory *vsphere.Inventory, vm *vsphere.VM) site {
	host, pool := inventory.Get(vm.Runtime.Host), inventory.Get(vm.ResourcePool)
	return site{
		datacenter: inventory.Enclosing(inventory.Get(&vm.Self), vsphere.KindDatacenter), folder: inventory.Get(vm.Parent),
		compute: inventory.Enclosing(cmp.Or(host, pool), vsphere.KindCluster, vsphere.KindCompute), host: host, pool: pool,
	}
}

func refOf(entity *vsphere.Entity) *vsphere.Ref {
	if entity == nil {
		return nil
	}
	return &entity.Ref
}

func (o *Options) givesPlace() bool {
	return o.Cluster != "" || o.ESXiHostname != "" || o.ResourcePool != ""
}

// place sets the site's compute resource, pool and host from the options, and reports whether it could.
// What the options leave open is taken from the compute resource that the site has already.
func (p *planner) place() bool {
	if !p.seen.computeRead {
		p.needs.compute = true
		return false
	}
	want, inventory := p.want, p.seen.inventory
	computes := p.inDatacenter(vsphere.KindCluster, vsphere.KindCompute)
	var host, pool *vsphere.Entity
	switch {
	case want.Cluster != "":
		computes = []*vsphere.Entity{p.one("cluster", want.Cluster, computes, named(inventory, computes, want.Cluster), vsphere.KindCluster, vsphere.KindCompute)}
	case want.ESXiHostname != "":
		host = p.chooseHost()
		computes = []*vsphere.Entity{inventory.Parent(host)}
	}
	if slices.Contains(computes, nil) {
		return false
	}
	if want.ResourcePool != "" {
		pool = p.choosePool(computes)
	} else {
		pool = p.rootPool(computes)
	}
	if pool == nil {
		return false
	}
	compute := p.computeOf(pool)
	if now := p.site.host; host == nil && compute == p.site.compute && now != nil && now.Unusable == "" {
		host = now
	}
	p.site.compute, p.site.host, p.site.pool = compute, host, pool
	return true
}

func (p *planner) computeOf(pool *vsphere.Entity) *vsphere.Entity {
	return p.seen.inventory.Enclosing(pool, vsphere.KindCluster, vsphere.KindCompute)
}

func (p *planner) inDatacenter(kinds ...string) []*vsphere.Entity {
	return keep(p.seen.inventory.All(kinds...), func(entity *vsphere.Entity) bool {
		return p.seen.inventory.Enclosing(entity, vsphere.KindDatacenter) == p.site.datacenter
	})
}

// one returns the only match among objects of those kinds, or refuses the option.
func (p *planner) one(option, typed string, all, matches []*vsphere.Entity, kinds ...string) *vsphere.Entity {
	switch len(matches) {
	case 1:
		return matches[0]
	case 0:
		p.refuse(option, "%s was not found; the choices here are %s%s", typed, listed(all, (*vsphere.Entity).Label), unreadable(p.seen.inventory, kinds...))
	default:
		p.refuse(option, "%s could be any of %s; give more of its path", typed, listed(matches, p.seen.inventory.Path))
	}
	return nil
}

func (p *planner) isWantedHost(host *vsphere.Entity) bool {
	return host != nil && strings.EqualFold(host.Name, p.want.ESXiHostname)
}

func (p *planner) chooseHost() *vsphere.Entity {
	hosts := p.inDatacenter(vsphere.KindHost)
	matches := keep(hosts, p.isWantedHost)
	if !p.seen.vcenter && strings.EqualFold(p.want.ESXiHostname, p.want.Hostname) {
		// A standalone host knows itself by its own name, which need not be the one that we reach it by.
		matches = hosts
	}
	host := p.one("esxi_hostname", p.want.ESXiHostname, hosts, matches, vsphere.KindHost)
	if host != nil && host.Unusable != "" {
		p.refuse("esxi_hostname", "%s is %s", host.Label(), host.Unusable)
	}
	return host
}

func (p *planner) choosePool(computes []*vsphere.Entity) *vsphere.Entity {
	pools := keep(p.inDatacenter(vsphere.KindPool, vsphere.KindVApp), func(pool *vsphere.Entity) bool {
		return slices.Contains(computes, p.computeOf(pool))
	})
	matches := prefer(named(p.seen.inventory, pools, p.want.ResourcePool), func(pool *vsphere.Entity) bool {
		return p.origin == existingVM && p.computeOf(pool) == p.site.compute
	})
	return p.one("resource_pool", p.want.ResourcePool, pools, matches, vsphere.KindPool, vsphere.KindVApp)
}

func (p *planner) rootPool(computes []*vsphere.Entity) *vsphere.Entity {
	computes = prefer(computes, func(compute *vsphere.Entity) bool { return compute == p.site.compute })
	if len(computes) == 0 {
		p.refuse("datacenter", "%s has no cluster or host that this user can see%s", p.site.datacenter.Label(),
			unreadable(p.seen.inventory, vsphere.KindCluster, vsphere.KindCompute))
		return nil
	}
	if len(computes) > 1 {
		p.warn("No cluster, esxi_hostname or resource_pool is given, so %s is used.", computes[0].Label())
	}
	pool := p.seen.inventory.Get(&computes[0].RootPool)
	if pool == nil {
		p.refuse("resource_pool", "is needed, since this user cannot see the top pool of %s%s", computes[0].Label(), because(p.seen.inventory, &computes[0].RootPool))
	}
	return pool
}

// reach is the host or cluster whose networks and datastores the VM can use, or nil until those have been read.
func (p *planner) reach() *vsphere.Entity {
	if p.seen.reach == nil {
		p.needs.reach = refOf(cmp.Or(p.site.host, p.site.compute))
		if p.needs.reach == nil {
			p.refuse("", "the networks and datastores that the VM can use are unknown, since %s", p.unplacedWords())
		}
	}
	return p.seen.reach
}

// unplacedWords says why the VM's host or cluster is not known.
func (p *planner) unplacedWords() string {
	inventory := p.seen.inventory
	return "this user can read neither its host nor its pool" + because(inventory, p.vm.Runtime.Host) + because(inventory, p.vm.ResourcePool)
}

// relocate moves an existing VM only for resource_pool. DRS moves VMs between hosts, and a rerun must not undo that.
func (p *planner) relocate() {
	want, now := p.want, p.site
	if p.planned(opMarkVM) || p.config.Template {
		return
	}
	is := func(entity *vsphere.Entity, typed string) bool {
		return typed == "" || entity != nil && len(named(p.seen.inventory, []*vsphere.Entity{entity}, typed)) == 1
	}
	onHost := want.ESXiHostname == "" || !p.seen.vcenter || p.isWantedHost(now.host)
	inCluster := is(now.compute, want.Cluster)
	p.warnOfHome()
	inPool := is(now.pool, want.ResourcePool)
	if want.ResourcePool != "" && (!inPool || !inCluster || !onHost) {
		placed := p.place()
		if placed && p.site.pool != now.pool || !placed && (!inPool || !inCluster) {
			p.moveFrom(now)
			return
		}
		p.site = now
	}
	if !onHost && now.host == nil {
		p.warn("esxi_hostname is not checked, since this user cannot read the VM's host%s.", because(p.seen.inventory, p.vm.Runtime.Host))
	} else if !onHost {
		p.warn("The VM is on %s, not on esxi_hostname %s. An existing VM is moved only to change its resource_pool.", now.host.Label(), want.ESXiHostname)
	}
	if !inCluster && now.compute == nil {
		p.warn("cluster is not checked, since %s.", p.unplacedWords())
	} else if !inCluster {
		p.warn("The VM is in %s, not in cluster %s. An existing VM is moved only to change its resource_pool.", now.compute.Label(), want.Cluster)
	}
}

func (p *planner) moveFrom(from site) {
	inventory, spec := p.seen.inventory, types.VirtualMachineRelocateSpec{Pool: refOf(p.site.pool)}
	// Without DRS, vSphere picks no host for a VM that runs, not even the one that it is on.
	needsHost := p.site.compute != from.compute || p.power == powerOn
	if needsHost {
		p.ensureHost(inventory.Resolve(p.vm.Datastore))
	}
	if p.want.ESXiHostname != "" || needsHost {
		spec.Host = refOf(p.site.host)
	}
	p.differ("resource_pool", inventory.Path(from.pool), inventory.Path(p.site.pool))
	p.add(step{
		op: opRelocate, request: &types.RelocateVM_Task{This: p.vm.Self, Spec: spec},
		changes: map[string]any{"resourcePool": vsphere.Tree(spec.Pool)},
	})
}
