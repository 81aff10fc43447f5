package settings_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
	"settle/tests/lab/vspherelab/plantest"
)

func TestPlanCustomValues(t *testing.T) {
	target := plantest.Target(types.VirtualMachineConfigInfo{}, change.On)
	target.Inventory.Fields = []types.CustomFieldDef{{Key: 1, Name: "owner"}}
	standalone := plantest.Target(types.VirtualMachineConfigInfo{}, change.On)
	standalone.VCenter = false
	custom := func(key string) change.Set {
		return settings.PlanCustomValues([]settings.CustomValue{{Key: key, Value: "me"}}, target)
	}
	for name, c := range map[string]struct {
		set   change.Set
		lines []string
	}{
		"an attribute on a standalone host": {settings.PlanCustomValues([]settings.CustomValue{{Key: "a", Value: "b"}}, standalone), []string{
			"refuse: customvalues needs vCenter, since a standalone host has no custom attributes; leave it out, or connect to vCenter",
		}},
		"an attribute that is cleared there": {set: settings.PlanCustomValues([]settings.CustomValue{{Key: "a"}}, standalone)},
		"an attribute":                       {custom("owner"), []string{"customvalues[owner]: <nil> to me", "send SetField"}},
		"a .vmx key as an attribute": {custom("a.b"), []string{
			"refuse: customvalues[a.b] is not a custom attribute that vCenter defines for VMs, which are owner. A .vmx key goes in advanced_settings",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.lines, plantest.Lines(c.set)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
