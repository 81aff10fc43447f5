package strict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("CreateResourcePool", method{privilege: "Resource.CreatePool", check: newPoolsAreValid, perform: createPool})
	addMethod("UpdateConfig", method{check: poolUpdatesAreValid, perform: updatePool, needs: func(c *call) []need {
		return c.onPoolAndParent("Resource.EditPool")
	}})
	addMethod("Destroy_Task", method{check: rootPoolsStay, perform: destroyPool})
}

// pool is the pool or vApp of that reference, or nil.
func (l *Layer) pool(ref Ref) *mo.ResourcePool {
	switch pool := l.registry.Get(ref).(type) {
	case *simulator.ResourcePool:
		return &pool.ResourcePool
	case *simulator.VirtualApp:
		return &pool.ResourcePool
	}
	return nil
}

// onPoolAndParent: a change and a removal need their privilege on both. API, UpdateConfig and "Destroying a ResourcePool".
func (c *call) onPoolAndParent(privilege string) []need {
	return []need{{c.this, privilege}, {*c.pool(c.this).Parent, privilege}}
}

// poolRemovalNeeds: also the right to assign each VM to the parent. API, "Destroying a ResourcePool".
func (c *call) poolRemovalNeeds() []need {
	pool, needs := c.pool(c.this), c.onPoolAndParent("Resource.DeletePool")
	for _, vm := range pool.Vm {
		needs = append(needs, need{vm, "Resource.AssignVMToPool"}, need{*pool.Parent, "Resource.AssignVMToPool"})
	}
	return needs
}

// newPoolsAreValid: a cluster needs DRS to have pools, and a name is that of an entity. API, CreateResourcePool; reports.
func newPoolsAreValid(c *call) *refusal {
	request := c.request.(*types.CreateResourcePool)
	cluster, inCluster := c.enclosing(c.this, "ComputeResource").(*simulator.ClusterComputeResource)
	if inCluster && !isTrue(cluster.ConfigurationEx.(*types.ClusterConfigInfoEx).DrsConfig.Enabled) {
		return notSupported()
	}
	return cmp.Or(entityNamesAreValid(request.Name), limitsCoverReservations(request.Spec))
}

// poolUpdatesAreValid: the version, if given, is the pool's. API, UpdateConfig.
func poolUpdatesAreValid(c *call) *refusal {
	spec, config := c.request.(*types.UpdateConfig).Config, c.pool(c.this).Config
	switch {
	case spec == nil:
		return nil
	case spec.ChangeVersion != "" && spec.ChangeVersion != config.ChangeVersion:
		return refuse(&types.ConcurrentAccess{}, "Cannot complete operation due to concurrent modification by another operation.")
	}
	return limitsCoverReservations(updated(config, *spec))
}

// limitsCoverReservations: API, ResourceAllocationInfo.
func limitsCoverReservations(spec types.ResourceConfigSpec) *refusal {
	for name, a := range map[string]types.ResourceAllocationInfo{"spec.cpuAllocation": spec.CpuAllocation, "spec.memoryAllocation": spec.MemoryAllocation} {
		if a.Limit != nil && a.Reservation != nil && *a.Limit >= 0 && *a.Limit < *a.Reservation {
			return refuse(&types.InvalidArgument{InvalidProperty: name}, "A specified parameter was not correct: %s", name)
		}
	}
	return nil
}

// rootPoolsStay: API, "Destroying a ResourcePool".
func rootPoolsStay(c *call) *refusal {
	if c.this.Type == "ResourcePool" && c.pool(*c.pool(c.this).Parent) == nil {
		return refuse(&types.InvalidType{}, "The root resource pool cannot be destroyed.")
	}
	return nil
}

// updated keeps what a spec leaves unset, and gives each level of shares its number. API, SharesInfo; the numbers are from reports.
func updated(config, spec types.ResourceConfigSpec) types.ResourceConfigSpec {
	merge := func(old, given types.ResourceAllocationInfo, normal int32) types.ResourceAllocationInfo {
		shares := *cmp.Or(given.Shares, old.Shares)
		shares.Shares = cmp.Or(map[types.SharesLevel]int32{"low": normal / 2, "normal": normal, "high": 2 * normal}[shares.Level], shares.Shares)
		return types.ResourceAllocationInfo{
			Limit: cmp.Or(given.Limit, old.Limit), Reservation: cmp.Or(given.Reservation, old.Reservation),
			ExpandableReservation: cmp.Or(given.ExpandableReservation, old.ExpandableReservation), Shares: &shares,
		}
	}
	config.CpuAllocation = merge(config.CpuAllocation, spec.CpuAllocation, 4000)
	config.MemoryAllocation = merge(config.MemoryAllocation, spec.MemoryAllocation, 163840)
	return config
}

// configurePool: the config names its pool, and each change moves its version. API, ResourceConfigSpec.
func (c *call) configurePool(ref Ref, spec types.ResourceConfigSpec) {
	config := updated(c.pool(ref).Config, spec)
	config.Entity, config.ChangeVersion = &ref, fmt.Sprint("change-", c.lastChange.Add(1))
	c.set(c.registry.Get(ref), "config", config)
}

func createPool(c *call) (any, *refusal) {
	request := *c.request.(*types.CreateResourcePool)
	request.Name = storedName(request.Name)
	reply, refused := c.run(c.this, &request)
	if refused == nil {
		c.configurePool(returned(reply.(soap.HasFault)).Interface().(Ref), request.Spec)
	}
	return reply, refused
}

// updatePool also sets expandableReservation, which the simulator ignores.
func updatePool(c *call) (any, *refusal) {
	reply, refused := c.performBuiltIn()
	if spec := c.request.(*types.UpdateConfig).Config; refused == nil && spec != nil {
		c.configurePool(c.this, *spec)
	}
	return reply, refused
}

// destroyPool first moves the vApps to the parent, on which the simulator would panic. API, "Destroying a ResourcePool".
func destroyPool(c *call) (any, *refusal) {
	if c.this.Type == "ResourcePool" {
		pool := c.pool(c.this)
		for _, child := range slices.Clone(pool.ResourcePool) {
			if child.Type == "VirtualApp" {
				c.set(c.registry.Get(child), "parent", *pool.Parent)
				simulator.RemoveReference(&pool.ResourcePool, child)
				c.registry.AddReference(c.ctx, c.registry.Get(*pool.Parent), &c.pool(*pool.Parent).ResourcePool, child)
			}
		}
	}
	return c.performBuiltIn()
}
