package vm

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

func TestWhichRequestsDestroyData(t *testing.T) {
	type spec = types.VirtualMachineConfigSpec
	reconfigure := func(with spec) any { return &types.ReconfigVM_Task{Spec: with} }
	device := func(operation types.VirtualDeviceConfigSpecOperation) any {
		return reconfigure(spec{DeviceChange: []types.BaseVirtualDeviceConfigSpec{&types.VirtualDeviceConfigSpec{Operation: operation}}})
	}
	setting := func(value string) any {
		return reconfigure(spec{ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "a", Value: value}}})
	}
	property := func(operation types.ArrayUpdateOperation) any {
		edit := types.VAppPropertySpec{ArrayUpdateSpec: types.ArrayUpdateSpec{Operation: operation}}
		return reconfigure(spec{VAppConfig: &types.VmConfigSpec{Property: []types.VAppPropertySpec{edit}}})
	}
	for want, requests := range map[bool][]any{
		true: {
			&types.Destroy_Task{}, &types.UnregisterVM{}, &types.CustomizeVM_Task{}, &types.SetField{},
			device("remove"), setting(""), property("remove"), reconfigure(spec{Annotation: vsphere.Blank}),
		},
		false: {
			nil, &types.PowerOffVM_Task{}, &types.RenameSnapshot{}, &types.SetField{Value: "a"},
			device("edit"), setting("b"), property("edit"), reconfigure(spec{Annotation: "a"}),
		},
	} {
		for i, request := range requests {
			if destroysData(request) != want {
				t.Errorf("request %d, a %T: want %v", i, request, want)
			}
		}
	}
}
