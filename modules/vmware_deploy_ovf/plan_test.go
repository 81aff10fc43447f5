package vmwaredeployovf

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/inventorytest"
	"settle/tests/lab/vspherelab/plantest"
)

func TestMapNetworks(t *testing.T) {
	const net = "/DC/network/"
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC")
	inv.Add(vsphere.KindCluster, "/DC/host/blue")
	inv.Add(vsphere.KindPortgroup, net+"blue/lan", net+"green/lan", net+"far", net+"a/twin", net+"b/twin", net+"a/nsx", net+"b/nsx")
	inventory.LogicalSwitch.Set(inv.At(net+"a/nsx"), "one")
	inventory.LogicalSwitch.Set(inv.At(net+"b/nsx"), "one")
	cluster := inv.At("/DC/host/blue")
	inventory.Networks.Set(cluster, inv.Refs(net+"blue/lan", net+"a/twin", net+"b/twin", net+"a/nsx", net+"b/nsx"))
	target := change.Target{Server: &change.Server{Inventory: inv.Inventory, Reach: cluster}, Placement: change.Placement{Datacenter: inv.At("/DC")}}
	for _, test := range []struct {
		name, key, network string
		isDefault          bool
		chosen, says       string
	}{
		{name: "the namesake that the cluster reaches", key: "Management", network: "lan", chosen: "blue/lan"},
		{name: "one of two by its path", key: "Management", network: "b/twin", chosen: "b/twin"},
		{name: "a segment that NSX shows twice", key: "Management", network: "nsx", chosen: "nsx"},
		{name: "two of one name", key: "Management", network: "twin", says: "give more of its path"},
		{name: "out of reach", key: "Management", network: "far", says: "which blue does not reach"},
		{name: "missing", key: "Management", network: "nope", says: "was not found"},
		{name: "a mistyped key", key: "Mgmt", network: "nope", says: "Change the key to Management"},
		{name: "the default is not looked up", key: "VM Network", network: "VM Network", isDefault: true, says: "vSphere picks one"},
	} {
		t.Run(test.name, func(t *testing.T) {
			want := &options{Networks: ansible.Defaulted[map[string]string]{Value: map[string]string{test.key: test.network}, Given: !test.isDefault}}
			mappings, set := mapNetworks(want, []string{"Management"}, target)
			if test.chosen != "" && (len(mappings) != 1 || !strings.HasSuffix(mappings[0].Network.Value, "/"+test.chosen)) || test.chosen == "" && len(mappings) > 0 {
				t.Errorf("got %v, want %q", mappings, test.chosen)
			}
			if said := strings.Join(plantest.Lines(set), "\n"); !strings.Contains(said, test.says) {
				t.Errorf("got %q, want %q", said, test.says)
			}
		})
	}
}

func TestPlanStart(t *testing.T) {
	plain, template := types.VirtualMachineConfigInfo{}, types.VirtualMachineConfigInfo{Template: true}
	injected := types.VirtualMachineConfigInfo{ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: environmentKey, Value: "<Environment/>"}}}
	listed := func(value any) change.Target {
		settings := []types.BaseOptionValue{&types.OptionValue{Key: "guestinfo.ovfenv", Value: value}}
		return plantest.Target(types.VirtualMachineConfigInfo{ExtraConfig: settings}, change.Off)
	}
	byDefault := ansible.Defaulted[bool]{Value: true}
	inject := options{InjectOVFEnv: true, Properties: map[string]string{"password": "secret"}}
	for _, test := range []struct {
		name   string
		want   options
		target change.Target
		lines  []string
	}{
		{"power on", options{PowerOn: byDefault}, plantest.Target(plain, change.Off), []string{"power: poweredoff to poweredon", "send PowerOnVM_Task"}},
		{"already on", options{PowerOn: byDefault}, plantest.Target(plain, change.On), nil},
		{"never powers off", options{}, plantest.Target(plain, change.On), nil},
		{"the diff has no values", inject, plantest.Target(plain, change.Off), []string{"inject_ovf_env: <nil> to [password]", "send ReconfigVM_Task"}},
		{"an environment is kept", inject, plantest.Target(injected, change.Off), nil},
		{"so is one that is listed as empty", inject, listed(""), nil},
		{"or with no value", inject, listed(nil), nil},
		{"a running guest gets none", inject, plantest.Target(plain, change.On), nil},
		{"a template is left alone", inject, plantest.Target(template, change.Off), nil},
		{"a template has no power", options{PowerOn: byDefault}, plantest.Target(template, change.Off), []string{"warn: /DC/vm/web is a template, so it is not powered on."}},
		{"suspended", options{PowerOn: byDefault}, plantest.Target(plain, change.Suspended), []string{"refuse: power_on does not wake /DC/vm/web, which is suspended"}},
		{"a wait without power", options{WaitForIP: true}, plantest.Target(plain, change.Off), []string{"warn: wait_for_ip_address has no effect without power_on."}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if diff := cmp.Diff(test.lines, plantest.Lines(planStart(&test.want, test.target, types.AboutInfo{}))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
