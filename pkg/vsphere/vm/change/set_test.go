package change

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/plan"
	"settle/pkg/vsphere"
)

func TestMerge(t *testing.T) {
	type spec = types.VirtualMachineConfigSpec
	settings := func(keys ...string) (list []types.BaseOptionValue) {
		for _, key := range keys {
			list = append(list, &types.OptionValue{Key: key})
		}
		return list
	}
	host, cluster := &vsphere.Ref{Value: "host-1"}, &vsphere.Ref{Value: "domain-c1"}
	for name, c := range map[string]struct {
		sets []Set
		want Set
	}{
		"nothing": {},
		"each concern sets its own field": {
			sets: []Set{{Spec: spec{NumCPUs: 2}}, {Spec: spec{MemoryMB: 512}}},
			want: Set{Spec: spec{NumCPUs: 2, MemoryMB: 512}},
		},
		"a switch that is turned off survives": {
			sets: []Set{{Spec: spec{CpuHotAddEnabled: new(false)}}, {}},
			want: Set{Spec: spec{CpuHotAddEnabled: new(false)}},
		},
		"the spec's lists are joined": {
			sets: []Set{{Spec: spec{ExtraConfig: settings("a")}}, {Spec: spec{ExtraConfig: settings("b")}}},
			want: Set{Spec: spec{ExtraConfig: settings("a", "b")}},
		},
		"the order is kept": {
			sets: []Set{{Warnings: []string{"a"}, Writes: []Write{{Op: OpUpgrade}}}, {Warnings: []string{"b"}, Writes: []Write{{Op: OpPower}}}},
			want: Set{Warnings: []string{"a", "b"}, Writes: []Write{{Op: OpUpgrade}, {Op: OpPower}}},
		},
		"needs add up, and the later object wins": {
			sets: []Set{{Needs: Needs{Compute: true, Hosts: cluster, Reach: cluster}}, {Needs: Needs{Reach: host}}},
			want: Set{Needs: Needs{Compute: true, Hosts: cluster, Reach: host}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, Merge(c.sets...)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAWriteTakesTheDifferencesBeforeIt(t *testing.T) {
	var set Set
	plan.Differs(&set.Differences, "cpus", new(2), 1)
	plan.Differs(&set.Differences, "met", new(1), 1)
	plan.Differs(&set.Differences, "not given", nil, 1)
	set.Add(Write{Op: OpReconfig})
	set.Differ("name", "a", "b")
	want := Set{Writes: []Write{{Op: OpReconfig, Differences: []plan.Difference{{Option: "cpus", Before: 1, After: 2}}}}, Differences: []plan.Difference{{Option: "name", Before: "a", After: "b"}}}
	if diff := cmp.Diff(want, set); diff != "" {
		t.Error(diff)
	}
}

func TestNeedOff(t *testing.T) {
	for name, c := range map[string]struct {
		power        types.VirtualMachinePowerState
		reason, want string
	}{
		"off":           {power: Off},
		"on":            {power: On, want: "cpus cannot change while the VM is powered on"},
		"with a reason": {power: Suspended, reason: "hot-add is off", want: "cpus cannot change while the VM is suspended, since hot-add is off"},
	} {
		t.Run(name, func(t *testing.T) {
			var set Set
			// The message says a repeated problem once.
			set.NeedOffSince(Target{Power: c.power}, "cpus", c.reason)
			set.NeedOffSince(Target{Power: c.power}, "cpus", c.reason)
			got := ""
			if err := set.Err(); err != nil {
				got = err.Error()
			}
			if got != c.want || set.NeedsPowerOff() != (c.want != "") {
				t.Errorf("got %q, and NeedsPowerOff is %v", got, set.NeedsPowerOff())
			}
		})
	}
}

func TestDiff(t *testing.T) {
	type values = map[string]any
	var cycle Set
	cycle.Differ(OpPower, "poweredon", "poweredoff")
	cycle.Differ(OpPower, "poweredoff", "poweredon")
	for name, c := range map[string]struct {
		differences   []plan.Difference
		before, after values
	}{
		"a change":    {[]plan.Difference{{Option: "cpus", Before: 1, After: 2}}, values{"cpus": 1}, values{"cpus": 2}},
		"an addition": {[]plan.Difference{{Option: "disk[1]", Before: nil, After: "1 GB"}}, values{}, values{"disk[1]": "1 GB"}},
		"a removal":   {[]plan.Difference{{Option: "path", Before: "/a", After: nil}}, values{"path": "/a"}, values{}},
		"a device": {
			[]plan.Difference{{Option: "disk[0].size", Before: 1, After: 2, Device: "Hard disk 1"}},
			values{"disk[0]": "Hard disk 1", "disk[0].size": 1}, values{"disk[0]": "Hard disk 1", "disk[0].size": 2},
		},
		"two changes": {[]plan.Difference{{Option: "cpus", Before: 1, After: 2}, {Option: "cpus", Before: 2, After: 4}}, values{"cpus": 1}, values{"cpus": 4}},
		"a power cycle": {
			cycle.Differences,
			values{"power": "poweredon"}, values{"power": "poweredoff, then poweredon"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := plan.Diff(Removed([]Write{{Differences: c.differences}})...)
			if diff := cmp.Diff([]values{c.before, c.after}, []values{before, after}); diff != "" {
				t.Error(diff)
			}
		})
	}
}
