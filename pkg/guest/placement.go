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

func siteOf(inventory *vsphere.Inventory, vm *vsphere.VM) site {
	host := inventory.Get(vm.Runtime.Host)
	return site{
		datacenter: inventory.Enclosing(inventory.Get(&vm.Self), vsphere.KindDatacenter), folder: inventory.Get(vm.Parent),
		compute: inventory.Parent(host), host: host, pool: inventory.Get(vm.ResourcePool),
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
		computes = []*vsphere.Entity{p.one("cluster", want.Cluster, computes, named(inventory, computes, want.Cluster))}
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
	if host == nil && compute == p.site.compute {
		host = p.site.host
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

// one returns the only match, or refuses the option.
func (p *planner) one(option, typed string, all, matches []*vsphere.Entity) *vsphere.Entity {
	switch len(matches) {
	case 1:
		return matches[0]
	case 0:
		p.refuse(option, "%s was not found; the choices here are %s", typed, listed(all, (*vsphere.Entity).Label))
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
	host := p.one("esxi_hostname", p.want.ESXiHostname, hosts, matches)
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
	return p.one("resource_pool", p.want.ResourcePool, pools, matches)
}

func (p *planner) rootPool(computes []*vsphere.Entity) *vsphere.Entity {
	computes = prefer(computes, func(compute *vsphere.Entity) bool { return compute == p.site.compute })
	if len(computes) == 0 {
		p.refuse("datacenter", "%s has no cluster or host that this user can see", p.site.datacenter.Label())
		return nil
	}
	if len(computes) > 1 {
		p.warn("No cluster, esxi_hostname or resource_pool is given, so %s is used.", computes[0].Label())
	}
	pool := p.seen.inventory.Get(&computes[0].RootPool)
	if pool == nil {
		p.refuse("resource_pool", "is needed, since this user cannot see the top pool of %s", computes[0].Label())
	}
	return pool
}

// reach is the host or cluster whose networks and datastores the VM can use, or nil until those have been read.
func (p *planner) reach() *vsphere.Entity {
	if p.seen.reach == nil {
		if p.needs.reach = refOf(cmp.Or(p.site.host, p.site.compute)); p.needs.reach == nil {
			p.refuse("", "this user cannot see the VM's host, and so not its networks and datastores")
		}
	}
	return p.seen.reach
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
		if placed := p.place(); placed && p.site.pool != now.pool || !placed && (!inPool || !inCluster) {
			p.moveTo(now.pool)
			return
		}
		p.site = now
	}
	if !onHost {
		p.warn("The VM is on %s, not on esxi_hostname %s. An existing VM is moved only to change its resource_pool.", now.host.Label(), want.ESXiHostname)
	}
	if !inCluster {
		p.warn("The VM is in %s, not in cluster %s. An existing VM is moved only to change its resource_pool.", now.compute.Label(), want.Cluster)
	}
}

func (p *planner) moveTo(from *vsphere.Entity) {
	inventory, spec := p.seen.inventory, types.VirtualMachineRelocateSpec{Pool: refOf(p.site.pool)}
	if p.want.ESXiHostname != "" {
		spec.Host = refOf(p.site.host)
	}
	p.differ("resource_pool", inventory.Path(from), inventory.Path(p.site.pool))
	p.add(step{
		op: opRelocate, request: &types.RelocateVM_Task{This: p.vm.Self, Spec: spec},
		changes: map[string]any{"resourcePool": vsphere.Tree(spec.Pool)},
	})
}
