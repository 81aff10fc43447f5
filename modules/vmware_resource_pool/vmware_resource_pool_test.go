package vmwareresourcepool

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/tests/lab/inventorytest"
)

func given[T any](value T) ansible.Defaulted[T] {
	return ansible.Defaulted[T]{Value: value, Given: true}
}

// withDefaults does for the options that are left out what the runtime does.
func withDefaults(o options) *options {
	o.CPUShares.Value, o.MemShares.Value = cmp.Or(o.CPUShares.Value, "normal"), cmp.Or(o.MemShares.Value, "normal")
	o.CPUCustom.Value, o.MemCustom.Value = cmp.Or(o.CPUCustom.Value, 4000), cmp.Or(o.MemCustom.Value, 163840)
	o.CPULimit, o.MemLimit = cmp.Or(o.CPULimit, ansible.Defaulted[int64]{Value: -1}), cmp.Or(o.MemLimit, ansible.Defaulted[int64]{Value: -1})
	o.CPUExpandable.Value, o.MemExpandable.Value = o.CPUExpandable.Value || !o.CPUExpandable.Given, o.MemExpandable.Value || !o.MemExpandable.Given
	return &o
}

// tuned is a pool that has none of the defaults.
func tuned(holds ...vsphere.Ref) state {
	allocation := types.ResourceAllocationInfo{
		Limit: new(int64(900)), Reservation: new(int64(500)), ExpandableReservation: new(false), Shares: &types.SharesInfo{Level: "high", Shares: 8000},
	}
	pool := &mo.ResourcePool{Config: types.ResourceConfigSpec{CpuAllocation: allocation, MemoryAllocation: allocation}}
	for _, held := range holds {
		if held.Type == vsphere.KindVM {
			pool.Vm = append(pool.Vm, held)
		} else {
			pool.ResourcePool = append(pool.ResourcePool, held)
		}
	}
	return state{path: "/gold", pool: pool}
}

func TestPlan(t *testing.T) {
	vm, vApp, pool := vsphere.Ref{Type: vsphere.KindVM}, vsphere.Ref{Type: vsphere.KindVApp}, vsphere.Ref{Type: vsphere.KindPool}
	absent, forced := options{State: "absent"}, options{State: "absent", Force: true}
	const defaults = "cpu_expandable_reservations:true cpu_limit:-1 cpu_reservation:0 cpu_shares:normal " +
		"mem_expandable_reservations:true mem_limit:-1 mem_reservation:0 mem_shares:normal path: state:present]"
	for name, c := range map[string]struct {
		want options
		seen state
		// write is the op and what the diff has after it. says is in a refusal or a warning.
		write, says string
	}{
		"a new pool gets the defaults":      {write: "create map[" + defaults},
		"a new pool with custom shares":     {want: options{CPUShares: given("custom")}, write: "create map[cpu_allocation_shares:4000 " + strings.Replace(defaults, "normal", "custom", 1)},
		"a missing parent":                  {seen: state{missing: errors.New("no parent")}, write: "create map[" + defaults, says: "no parent"},
		"left out changes nothing":          {seen: tuned()},
		"what is met changes nothing":       {want: options{CPUShares: given("high"), MemLimit: given[int64](900)}, seen: tuned()},
		"a default that is given counts":    {want: options{MemReservation: given[int64](0), CPULimit: given[int64](-1)}, seen: tuned(), write: "update map[cpu_limit:-1 mem_reservation:0]"},
		"expandable":                        {want: options{MemExpandable: given(true)}, seen: tuned(), write: "update map[mem_expandable_reservations:true]"},
		"a number alone means custom":       {want: options{MemCustom: given[int32](7)}, seen: tuned(), write: "update map[mem_allocation_shares:7 mem_shares:custom]"},
		"custom alone keeps the number":     {want: options{CPUShares: given("custom")}, seen: tuned(), write: "update map[cpu_shares:custom]"},
		"a number beside another level":     {want: options{CPUShares: given("high"), CPUCustom: given[int32](7)}, seen: tuned(), says: "cpu_allocation_shares has no effect"},
		"a limit below the reservation":     {want: options{CPULimit: given[int64](0)}, seen: tuned(), says: "cpu_limit would be 0, which is less than the cpu_reservation of 500"},
		"a reservation above the limit":     {want: options{MemReservation: given[int64](901)}, seen: tuned(), says: "mem_limit would be 900"},
		"absent already":                    {want: absent},
		"absent under a missing parent":     {want: absent, seen: state{missing: errors.New("no parent")}, says: "Nothing is removed, since no parent"},
		"an empty pool is removed":          {want: absent, seen: tuned(), write: "destroy map[state:absent]"},
		"a VM needs force":                  {want: absent, seen: tuned(vm), says: "force: true"},
		"so does a vApp":                    {want: absent, seen: tuned(vApp), says: "force: true"},
		"with force":                        {want: forced, seen: tuned(vm, vApp), write: "destroy map[state:absent]"},
		"force does not remove child pools": {want: forced, seen: tuned(vm, pool), says: "holds other pools"},
	} {
		t.Run(name, func(t *testing.T) {
			planned, err := withDefaults(c.want).plan(nil, c.seen)
			write, said := "", strings.Join(planned.Warnings, " ")
			if err == nil && len(planned.Writes) > 0 {
				_, after := plan.Diff(planned.Writes[0].Differences...)
				write = fmt.Sprint(planned.Writes[0].Op, " ", after)
			}
			if err = cmp.Or(err, planned.Missing); err != nil {
				said = err.Error()
			}
			if write != c.write || !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("got %q and %q, want %q and %q", write, said, c.write, c.says)
			}
		})
	}
}

func TestFindParent(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC", "/Lab")
	inv.Add(vsphere.KindCluster, "/DC/host/A", "/DC/host/B", "/Lab/host/A")
	inv.Add(vsphere.KindCompute, "/DC/host/solo")
	inv.Add(vsphere.KindHost, "/DC/host/A/member", "/DC/host/solo/solo")
	inv.Add(vsphere.KindPool, "/DC/host/A/Resources", "/DC/host/B/Resources", "/DC/host/solo/Resources", "/Lab/host/A/Resources",
		"/DC/host/A/Resources/shop", "/DC/host/B/Resources/shop", "/Lab/host/A/Resources/far")
	inv.Add(vsphere.KindVApp, "/DC/host/A/Resources/app")
	inv.Add(vsphere.KindPool, "/Lab/host/A/Resources/both")
	inv.Add(vsphere.KindVApp, "/Lab/host/A/Resources/far/both")
	for found, want := range map[string]options{
		"/DC/host/A/Resources":      {Cluster: "A"},
		"/DC/host/solo/Resources":   {Host: "solo"},
		"/DC/host/B/Resources/shop": {Parent: "B/Resources/shop"},
		"/DC/host/A/Resources/app":  {Parent: "app"},
		"the host member is in a cluster, which has its pools; give cluster: A instead":                                       {Host: "member"},
		"the resource pool shop could be any of /DC/host/A/Resources/shop, /DC/host/B/Resources/shop; give more of its path":  {Parent: "shop"},
		"the resource pool far was not found in /DC; the choices here are Resources, shop":                                    {Parent: "far"},
		"the host nowhere was not found in /DC; the choices here are member, solo":                                            {Host: "nowhere"},
		"both could be the pool /Lab/host/A/Resources/both or the vApp /Lab/host/A/Resources/far/both; give more of its path": {Parent: "both", Datacenter: "Lab"},
	} {
		want.Datacenter = cmp.Or(want.Datacenter, "DC")
		parent, err := want.findParent(inv.Inventory)
		if got := inventorytest.PathOf(parent); got != found && fmt.Sprint(err) != found {
			t.Errorf("got %q and %v, want %s", got, err, found)
		}
	}
}
