package vsphere_test

import (
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_resource_pool"
	"settle/pkg/vsphere/privileges"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	poolsOfC0 = "/DC0/host/DC0_C0/Resources"
	goldPool  = "cluster: DC0_C0, resource_pool: gold"
)

// vcenterWithHost also has the host DC0_H0, which is in no cluster.
func vcenterWithHost(t *testing.T) *site {
	return start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Host = 1 }})
}

// pools is vmware_resource_pool, run by a user who has exactly its documented privileges on a cluster and a host.
func (s *site) pools() tagTask {
	user := s.withRolesOf(vmwareresourcepool.Privileges, vspherelab.Places{privileges.Pool: {"/DC0/host/DC0_C0", "/DC0/host/DC0_H0"}})
	user.connection["datacenter"] = "DC0"
	return tagTask{user, vmwareresourcepool.Module}
}

func TestResourcePoolLifecycle(t *testing.T) {
	s := vcenterWithHost(t)
	pools := s.pools()
	for parent, path := range map[string]string{
		"cluster: DC0_C0": poolsOfC0, "esxi_hostname: DC0_H0": "/DC0/host/DC0_H0/Resources", "parent_resource_pool: DC0_C0/Resources": poolsOfC0,
	} {
		pool, path := parent+`, resource_pool: "50% a/b"`, path+"/50%25 a%2fb"
		made := pools.settles("create", pool, "cpu_shares: high, mem_limit: 900, mem_reservation: 500")
		made.Expect(t, lab.Args{"instance.path": path, "instance.moid": s.Ref(t, path).Value, "diff.after.path": path, "warnings": nil})
		s.expect(made, `resource_pool_config.name: 50% a/b, resource_pool_config._vimtype: vim.ResourceConfigSpec,
			resource_pool_config.cpuAllocation.shares.shares: 8000, resource_pool_config.cpuAllocation.limit: -1`)
		pools.do(pool).Unchanged(t)
		pools.do(parent, "resource_pool: "+made.Get("instance.moid").Str).Unchanged(t).Expect(t, lab.Args{"instance.path": path})

		s.expect(pools.settles("update", pool, "mem_reservation: 0, mem_allocation_shares: 7, cpu_expandable_reservations: false"), `
			diff.before: {mem_reservation: 500, mem_shares: normal, mem_allocation_shares: 163840, cpu_expandable_reservations: true},
			resource_pool_config.memoryAllocation.limit: 900, resource_pool_config.memoryAllocation.shares.shares: 7,
			resource_pool_config.cpuAllocation.shares.level: high`)
		s.expect(pools.settles("destroy", pool, "state: absent"), "resource_pool_config.memoryAllocation.limit: 900")
		s.expect(pools.do(pool, "state: absent"), "resource_pool_config: {name: 50% a/b}, instance: null")
	}
}

func TestResourcePoolOnAStandaloneHost(t *testing.T) {
	pools := tagTask{start(t, vspherelab.Options{ESXi: true}), vmwareresourcepool.Module}
	const pool = "datacenter: ha-datacenter, esxi_hostname: localhost.localdomain, resource_pool: gold"
	pools.do(pool).Changed(t)
	pools.do(pool).Unchanged(t)
	pools.do(pool, "state: absent").Changed(t)
}

func TestResourcePoolIsDirectlyInItsParent(t *testing.T) {
	s := vcenterWithHost(t)
	s.AddPool(t, poolsOfC0+"/shop")
	s.AddPool(t, poolsOfC0+"/shop/gold")
	pools := s.pools()
	s.expectWarnings(pools.do(goldPool, "state: absent").Unchanged(t), "and not "+poolsOfC0+"/shop/gold")
	s.expectWarnings(pools.settles("create", goldPool), "give parent_resource_pool")
	pools.declines("lookup", "could be any of", "parent_resource_pool: gold, resource_pool: x")
	pools.settles("destroy", goldPool, "state: absent")
	s.Ref(t, poolsOfC0+"/shop/gold")
}

func TestResourcePoolWithTheNameOfItsParent(t *testing.T) {
	s := vcenterWithHost(t)
	s.AddPool(t, poolsOfC0+"/gold")
	pools := s.pools()
	pools.declines("lookup", "give "+poolsOfC0+"/gold", "parent_resource_pool: gold, resource_pool: gold")
	pools.do("parent_resource_pool: gold, resource_pool: gold, state: absent").Unchanged(t)
	pools.settles("create", "resource_pool: gold, parent_resource_pool: "+poolsOfC0+"/gold")
}

func TestResourcePoolRefusals(t *testing.T) {
	s := vcenterWithHost(t)
	s.AddVApp(t, poolsOfC0+"/app", "/DC0/vm")
	pools := s.pools()
	for _, row := range [][3]string{
		{"lookup", "is a vApp", "resource_pool: app"},
		{"lookup", "is a vApp", "resource_pool: app, state: absent, force: true"},
		{"lookup", "is the root pool", "resource_pool: Resources"},
		{"lookup", "is the root pool", "resource_pool: Resources, state: absent"},
		{"lookup", "give cluster: DC0_C0", "cluster: null, esxi_hostname: DC0_C0_H0"},
		{"lookup", "the datacenter DC9 was not found", "datacenter: DC9, state: absent"},
		{"validate", "less than the cpu_reservation", "cpu_limit: 1, cpu_reservation: 2"},
		{"args", "1 to 79 characters", `resource_pool: " "`},
		{"args", "1 to 79 characters", "resource_pool: " + strings.Repeat("é", 80)},
		{"args", "control character", `resource_pool: "a\x01"`},
		{"args", "must not be empty", `cluster: " "`},
		{"args", "esxi_hostname", "esxi_hostname: DC0_H0"},
		{"args", "cpu_limit", "cpu_limit: -2"},
		{"args", "mem_reservation", "mem_reservation: -1"},
		{"args", "cpu_allocation_shares", "cpu_allocation_shares: 2147483648"},
		{"args", "mem_limit", `mem_limit: "9223372036854775808"`},
	} {
		pools.declines(row[0], row[1], goldPool, row[2])
	}
}

func TestResourcePoolInCheckModeExpectsItsParentAndDRS(t *testing.T) {
	s := vcenterWithHost(t)
	s.TurnDRSOff(t, "/DC0/host/DC0_C0")
	pools := s.pools()
	for options, missing := range map[string]string{"parent_resource_pool: shop, resource_pool: gold": "shop was not found", goldPool: "has DRS off"} {
		s.expectWarnings(pools.do(options, checkMode).Changed(t), "Check mode could not validate", missing)
		pools.do(options, checkMode, "cpu_limit: 1, cpu_reservation: 2").Failed(t, "validate", "cpu_limit")
		pools.declines("validate", missing, options)
		pools.do(options, "state: absent").Unchanged(t)
	}
}

func TestResourcePoolThatHoldsSomething(t *testing.T) {
	s := vcenterWithHost(t)
	s.AddPool(t, poolsOfC0+"/gold")
	s.AddPool(t, poolsOfC0+"/gold/inner")
	s.AddVApp(t, poolsOfC0+"/gold/app", "/DC0/vm")
	s.run("name: web, datacenter: DC0, folder: /DC0/vm, cluster: DC0_C0, resource_pool: gold, guest_id: otherGuest, datastore: LocalDS_0",
		"hardware: {num_cpus: 1, memory_mb: 64}, disk: [{size_mb: 8}]").Changed(t)
	pools := s.pools()
	pools.declines("validate", "holds other pools", goldPool, "state: absent, force: true")
	pools.settles("destroy", "parent_resource_pool: gold, resource_pool: inner, state: absent")
	pools.declines("validate", "holds VMs or vApps (2)", goldPool, "state: absent")
	s.expect(pools.settles("destroy", goldPool, "state: absent, force: true"), "diff.before.vms_and_vapps: 2")
	s.Ref(t, poolsOfC0+"/app")
	if pool, err := s.VM(t, web).ResourcePool(t.Context()); err != nil || pool.Reference() != s.Ref(t, poolsOfC0) {
		t.Fatalf("the VM is in %v: %v", pool, err)
	}
}

func TestResourcePoolAfterALostReply(t *testing.T) {
	s := vcenterWithHost(t)
	proxy, pools := s.proxied(), s.pools()
	for _, step := range [][2]string{{"CreateResourcePool", "cpu_limit: 5"}, {"UpdateConfig", "cpu_limit: 6"}, {"Destroy_Task", "state: absent"}} {
		s.Reset(nil)
		proxy.Reset(func(request lab.Request) lab.Fault {
			if vspherelab.MethodOf(request) == step[0] {
				return lab.DropReply
			}
			return lab.Pass
		})
		s.expect(pools.do(goldPool, step[1]).Changed(t), "ops.#.outcome: [applied], instance.path: "+poolsOfC0+"/gold")
		s.Sent(t, step[0])
	}
}

func TestResourcePoolAfterALostRace(t *testing.T) {
	s := vcenterWithHost(t)
	proxy, pools := s.proxied(), s.pools()
	gold := func() *object.ResourcePool {
		return object.NewResourcePool(s.Client.Client, s.Ref(t, poolsOfC0+"/gold"))
	}

	justBefore(proxy, "CreateResourcePool", func() { s.AddPool(t, poolsOfC0+"/gold") })
	s.expect(pools.do(goldPool, "cpu_limit: 5").Changed(t), "ops.#.op: [create, update], ops.#.outcome: [failed, applied]")

	justBefore(proxy, "UpdateConfig", func() {
		lab.Must(t, gold().UpdateConfig(t.Context(), "", &types.ResourceConfigSpec{MemoryAllocation: types.ResourceAllocationInfo{Limit: new(int64(9))}}))
	})
	s.expect(pools.do(goldPool, "cpu_limit: 6").Changed(t), "ops.#.outcome: [failed, applied], resource_pool_config.memoryAllocation.limit: 9")

	justBefore(proxy, "Destroy_Task", func() { s.Finish(t)(gold().Destroy(t.Context())) })
	s.expect(pools.do(goldPool, "state: absent"), "changed: false, failed: false")
}

func TestUnchangedResourcePoolCostsFewRequests(t *testing.T) {
	s := vcenterWithHost(t)
	s.AddPool(t, poolsOfC0+"/gold")
	proxy, pools := s.proxied(), s.pools()
	pools.do(goldPool, "cpu_shares: normal").Unchanged(t)
	if count := len(proxy.Requests()); count > 5 {
		t.Errorf("it took %d requests", count)
	}
}
