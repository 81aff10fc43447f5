package strict_test

import (
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

const gold = rootPool + "/gold"

func (s *site) pool(path string) *object.ResourcePool {
	return object.NewResourcePool(s.client.Client, *s.ref(path))
}

func (s *site) createPool(name string, spec types.ResourceConfigSpec) error {
	_, err := s.pool(rootPool).Create(ctx, name, spec)
	return err
}

func (s *site) poolConfig(path string) types.ResourceConfigSpec {
	var pool mo.ResourcePool
	lab.Must(s.t, s.client.RetrieveOne(ctx, *s.ref(path), []string{"config"}, &pool))
	return pool.Config
}

func TestNewPools(t *testing.T) {
	s, spec, tight := vcenter(t), types.DefaultResourceConfigSpec(), types.DefaultResourceConfigSpec()
	tight.CpuAllocation.Limit, tight.CpuAllocation.Reservation = new(int64(1)), new(int64(2))
	s.expect("InvalidArgument", s.createPool("tight", tight))
	for _, name := range []string{"", "50% off", strings.Repeat("a", 80)} {
		s.expect("InvalidName", s.createPool(name, spec))
	}
	s.expect("", s.createPool("a/b", spec))
	s.expect("DuplicateName", s.createPool("a%2Fb", spec))
	if config := s.poolConfig(rootPool + "/a%2fb"); config.CpuAllocation.Shares.Shares != 4000 || *config.Entity != *s.ref(rootPool + "/a%2fb") {
		t.Errorf("got %+v", config)
	}
	s.expect("NoPermission", s.as(grant{On: "/"}).createPool("denied", spec))
	s.TurnDRSOff(t, cluster)
	s.expect("NotSupported", s.createPool("late", spec))
}

func TestChangingAPool(t *testing.T) {
	s := vcenter(t)
	s.AddPool(t, gold)
	update := func(s *site, version string, cpu types.ResourceAllocationInfo) error {
		return s.pool(gold).UpdateConfig(ctx, "", &types.ResourceConfigSpec{ChangeVersion: version, CpuAllocation: cpu})
	}
	first, fixed := s.poolConfig(gold).ChangeVersion, types.ResourceAllocationInfo{ExpandableReservation: new(false), Reservation: new(int64(5))}
	s.expect("", update(s, first, fixed))
	s.expect("ConcurrentAccess", update(s, first, fixed))
	s.expect("InvalidArgument", update(s, "", types.ResourceAllocationInfo{Limit: new(int64(4))}))
	if cpu := s.poolConfig(gold).CpuAllocation; *cpu.ExpandableReservation || *cpu.Reservation != 5 || *cpu.Limit != -1 {
		t.Errorf("got %+v", cpu)
	}
	edit := []string{"Resource.EditPool"}
	s.expect("NoPermission", update(s.as(grant{On: gold, Privileges: edit}), "", fixed))
	s.expect("", update(s.as(grant{On: rootPool, Privileges: edit}), "", fixed))
}

func TestDestroyingAPool(t *testing.T) {
	s := vcenter(t)
	s.AddPool(t, gold)
	s.AddVApp(t, gold+"/app", "/DC0/vm")
	s.expect("", s.create(newVM("held"), gold, nil))
	destroy := func(on string, privileges ...string) error {
		return finish(s.as(grant{On: on, Privileges: privileges}).pool(gold).Destroy(ctx))
	}
	s.expect("InvalidType", finish(s.pool(rootPool).Destroy(ctx)))
	s.expect("NoPermission", destroy(gold, "Resource.DeletePool", "Resource.AssignVMToPool"))
	s.expect("NoPermission", destroy(rootPool, "Resource.DeletePool"))
	s.expect("", destroy(rootPool, "Resource.DeletePool", "Resource.AssignVMToPool"))
	s.ref(rootPool + "/app")
	if pool, err := s.vm("/DC0/vm/team/held").ResourcePool(ctx); err != nil || pool.Reference() != *s.ref(rootPool) {
		t.Errorf("the VM is in %v: %v", pool, err)
	}
}
