package vmx_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/vmx"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

func TestPlans(t *testing.T) {
	target := plantest.Target(types.VirtualMachineConfigInfo{
		Annotation:  "a\nb",
		ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "disk.EnableUUID", Value: "TRUE"}},
		VAppConfig:  &types.VmConfigInfo{Property: []types.VAppPropertyInfo{{Key: 3, Id: "ip", Value: "old"}}},
	}, change.On)
	advanced := func(key, value string) change.Set {
		return vmx.PlanAdvanced([]vmx.Setting{{Key: key, Value: value}}, target)
	}
	vApp := func(property vmx.VAppProperty) change.Set {
		return vmx.PlanVAppProperties([]vmx.VAppProperty{property}, target)
	}
	for name, c := range map[string]struct {
		set   change.Set
		lines []string
	}{
		"notes with Windows line ends":     {set: vmx.PlanAnnotation(new("a\r\nb"), target)},
		"notes that are cleared":           {vmx.PlanAnnotation(new(""), target), []string{"annotation: a\nb to "}},
		"a setting in another letter case": {set: advanced("DISK.enableuuid", "true")},
		"a setting that is removed":        {advanced("disk.EnableUUID", ""), []string{"advanced_settings[disk.EnableUUID]: TRUE to <nil>"}},
		"a setting that has an option": {advanced("memSize", "1"), []string{
			"refuse: advanced_settings[memSize] would have no effect, since vSphere ignores that key there; remove it, and use hardware.memory_mb",
		}},
		"such a setting that the VM meets": {advanced("vhv.enable", "FALSE"),
			[]string{"warn: advanced_settings[vhv.enable] has no effect, since vSphere ignores that key there; use hardware.nested_virt."}},
		"a property that is edited":  {vApp(vmx.VAppProperty{ID: "ip", Value: new("new")}), []string{"vapp_properties[ip].value: old to new"}},
		"a property that is added":   {vApp(vmx.VAppProperty{ID: "dns"}), []string{"vapp_properties[dns]: <nil> to present"}},
		"a property that is removed": {vApp(vmx.VAppProperty{ID: "ip", Operation: "remove"}), []string{"vapp_properties[ip]: present to absent"}},
		"a property that is gone":    {set: vApp(vmx.VAppProperty{ID: "dns", Operation: "remove"})},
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
		if err := (&vmx.VAppProperty{ID: "a", Operation: operation}).Validate(); (err != nil) != refused {
			t.Errorf("%q gives %v", operation, err)
		}
	}
}
