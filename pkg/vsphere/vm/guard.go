package vm

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

// CheckWrites refuses a plan that destroys data of a VM that was found loosely, or that writes back text which was
// replaced on reading. A module calls it before its first write, in check mode too.
func (f *Found) CheckWrites(s *vsphere.Session, writes []change.Write) error {
	for _, write := range writes {
		if loose := cmp.Or(f.Loose, f.otherDatacenter); loose != nil && destroysData(write.Request) {
			return ansible.Fail(ansible.OpLookup, loose)
		}
		if f.Loose != nil && dropsState(write.Request) {
			return ansible.Fail(ansible.OpLookup, f.Loose)
		}
		if err := s.RefuseReplacedText(write.Request); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
	}
	return nil
}

// dropsState reports whether a request removes a snapshot, or reverts to one.
func dropsState(request any) bool {
	switch request.(type) {
	case *types.RevertToSnapshot_Task, *types.RemoveSnapshot_Task, *types.RemoveAllSnapshots_Task:
		return true
	}
	return false
}

// destroysData reports whether a request removes, clears or resets anything else that the VM has.
func destroysData(request any) bool {
	switch request := request.(type) {
	case *types.Destroy_Task, *types.UnregisterVM, *types.CustomizeVM_Task:
		return true
	case *types.SetField:
		return request.Value == ""
	case *types.ReconfigVM_Task:
		spec := request.Spec
		return spec.Annotation == vsphere.Blank || slices.ContainsFunc(spec.DeviceChange, removesDevice) ||
			slices.ContainsFunc(spec.ExtraConfig, removesSetting) ||
			spec.VAppConfig != nil && slices.ContainsFunc(spec.VAppConfig.GetVmConfigSpec().Property, removesProperty)
	}
	return false
}

func removesDevice(spec types.BaseVirtualDeviceConfigSpec) bool {
	return spec.GetVirtualDeviceConfigSpec().Operation == types.VirtualDeviceConfigSpecOperationRemove
}

func removesSetting(setting types.BaseOptionValue) bool {
	return setting.GetOptionValue().Value == ""
}

func removesProperty(spec types.VAppPropertySpec) bool {
	return spec.Operation == types.ArrayUpdateOperationRemove
}
