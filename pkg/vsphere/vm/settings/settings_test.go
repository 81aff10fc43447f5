package settings_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/plantest"
	"settle/pkg/vsphere/vm/settings"
)

func TestPlans(t *testing.T) {
	target := plantest.Target(types.VirtualMachineConfigInfo{
		Annotation:  "a\nb",
		ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "disk.EnableUUID", Value: "TRUE"}},
		VAppConfig:  &types.VmConfigInfo{Property: []types.VAppPropertyInfo{{Key: 3, Id: "ip", Value: "old"}}},
	}, change.On)
	target.Inventory.Fields = []types.CustomFieldDef{{Key: 1, Name: "owner"}}
	standalone := plantest.Target(types.VirtualMachineConfigInfo{}, change.On)
	standalone.VCenter = false
	advanced := func(key, value string) change.Set {
		return settings.PlanAdvanced([]settings.Setting{{Key: key, Value: value}}, target)
	}
	custom := func(key string) change.Set {
		return settings.PlanCustomValues([]settings.CustomValue{{Key: key, Value: "me"}}, target)
	}
	vApp := func(property settings.VAppProperty) change.Set {
		return settings.PlanVAppProperties([]settings.VAppProperty{property}, target)
	}
	for name, c := range map[string]struct {
		set   change.Set
		lines []string
	}{
		"notes with Windows line ends":     {set: settings.PlanAnnotation(new("a\r\nb"), target)},
		"notes that are cleared":           {settings.PlanAnnotation(new(""), target), []string{"annotation: a\nb to "}},
		"a setting in another letter case": {set: advanced("DISK.enableuuid", "true")},
		"a setting that is removed":        {advanced("disk.EnableUUID", ""), []string{"advanced_settings[disk.EnableUUID]: TRUE to <nil>"}},
		"a setting that has an option": {advanced("memSize", "1"), []string{
			"refuse: advanced_settings[memSize] would have no effect, since vSphere ignores that key there; remove it, and use hardware.memory_mb",
		}},
		"such a setting that the VM meets": {advanced("vhv.enable", "FALSE"),
			[]string{"warn: advanced_settings[vhv.enable] has no effect, since vSphere ignores that key there; use hardware.nested_virt."}},
		"an attribute on a standalone host": {settings.PlanCustomValues([]settings.CustomValue{{Key: "a", Value: "b"}}, standalone), []string{
			"refuse: customvalues needs vCenter, since a standalone host has no custom attributes; leave it out, or connect to vCenter",
		}},
		"an attribute that is cleared there": {set: settings.PlanCustomValues([]settings.CustomValue{{Key: "a"}}, standalone)},
		"an attribute":                       {custom("owner"), []string{"customvalues[owner]: <nil> to me", "send SetField"}},
		"a .vmx key as an attribute": {custom("a.b"), []string{
			"refuse: customvalues[a.b] is not a custom attribute that vCenter defines for VMs, which are owner. A .vmx key goes in advanced_settings",
		}},
		"a property that is edited":  {vApp(settings.VAppProperty{ID: "ip", Value: new("new")}), []string{"vapp_properties[ip].value: old to new"}},
		"a property that is added":   {vApp(settings.VAppProperty{ID: "dns"}), []string{"vapp_properties[dns]: <nil> to present"}},
		"a property that is removed": {vApp(settings.VAppProperty{ID: "ip", Operation: "remove"}), []string{"vapp_properties[ip]: present to absent"}},
		"a property that is gone":    {set: vApp(settings.VAppProperty{ID: "dns", Operation: "remove"})},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.lines, plantest.Lines(c.set)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAnOperationThatMeansRemoveIsRefused(t *testing.T) {
	for operation, refused := range map[string]bool{
		"": false, "add": false, "edit": false, "remove": false, "set": false, "update": false, "present": false, "create": false,
		"Remove": true, "remov": true, "removed": true, "delete": true, "absent": true, "rm": true,
	} {
		if err := (&settings.VAppProperty{ID: "a", Operation: operation}).Validate(); (err != nil) != refused {
			t.Errorf("%q gives %v", operation, err)
		}
	}
}
