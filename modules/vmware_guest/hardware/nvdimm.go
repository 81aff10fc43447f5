package hardware

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// persistentMemoryPolicy is the storage policy that vCenter wants on an NVDIMM.
const persistentMemoryPolicy = "Host-local PMem Default Storage Policy"

// NVDIMM is the nvdimm option.
type NVDIMM struct {
	State  string `option:"state" choices:"present,absent" doc:"Whether the device exists. Absent destroys its data. Needed beside label or size_mb."`
	Label  string `option:"label" doc:"The device to grow or remove, such as NVDIMM 1, or the next label to add one. Left out, a device is added unless one has that size."`
	SizeMB int64  `option:"size_mb" default:"1024" min:"1" doc:"The size in MiB. It cannot shrink."`
}

// Validate checks that a removal says what to remove.
func (n *NVDIMM) Validate() error {
	if n.State == nvdimmAbsent && n.Label == "" {
		return errors.New("state absent needs label")
	}
	return nil
}

const nvdimmOption, nvdimmPresent, nvdimmAbsent = "nvdimm", "present", "absent"

// PlanNVDIMM adds, grows or removes one persistent memory device.
func PlanNVDIMM(want NVDIMM, target change.Target, earlier device.Changes) change.Set {
	e := device.NewEditor(target, earlier)
	if want.State == "" {
		if want.Label != "" || want.SizeMB != 0 && want.SizeMB != 1024 {
			e.Refuse(nvdimmOption+".state", "is needed beside label or size_mb; give state: present, or leave nvdimm out")
		}
		return e.Set
	}
	modules := device.OfType[*types.VirtualNVDIMM](e.Devices)
	i := slices.IndexFunc(modules, func(module *types.VirtualNVDIMM) bool {
		return want.Label != "" && device.Describe(module).Label == want.Label
	})
	switch {
	case i < 0 && want.State == nvdimmPresent:
		addNVDIMM(e, want, target, modules)
	case i < 0:
	case want.State == nvdimmAbsent:
		e.NeedOff(target, nvdimmOption)
		e.Differ(nvdimmOption, want.Label, nil)
		e.RemoveDevice(modules[i]).FileOperation = types.VirtualDeviceConfigSpecFileOperationDestroy
	case want.SizeMB < sizeOf(modules[i]):
		e.Refuse(nvdimmOption+".size_mb", "is %d but the device has %d, and it cannot shrink", want.SizeMB, sizeOf(modules[i]))
	case want.SizeMB > sizeOf(modules[i]):
		e.Differ(nvdimmOption+".size_mb", sizeOf(modules[i]), want.SizeMB)
		e.NeedOff(target, nvdimmOption)
		grown := device.Copy(modules[i])
		grown.CapacityInMB, grown.ConfiguredCapacityInMB = want.SizeMB, 0
		e.EditDevice(grown)
	}
	return e.Set
}

// sizeOf falls back on the configured size, since an inaccessible device reports none.
func sizeOf(module *types.VirtualNVDIMM) int64 {
	return max(module.CapacityInMB, module.ConfiguredCapacityInMB)
}

// addNVDIMM adds a device if the option has the next label, or if none has its size.
func addNVDIMM(e *device.Editor, want NVDIMM, target change.Target, modules []*types.VirtualNVDIMM) {
	label := fmt.Sprintf("NVDIMM %d", len(modules)+1)
	if want.Label != label {
		if want.Label != "" {
			e.Warn("No NVDIMM has the label %s. vSphere picks the labels, so the device is matched by its size.", want.Label)
		}
		if slices.ContainsFunc(modules, func(module *types.VirtualNVDIMM) bool { return sizeOf(module) == want.SizeMB }) {
			return
		}
	}
	e.NeedOff(target, nvdimmOption)
	controllers := device.OfType[*types.VirtualNVDIMMController](e.Devices)
	if len(controllers) == 0 {
		controllers = append(controllers, &types.VirtualNVDIMMController{})
		e.Differ("controller nvdimm", nil, "nvdimm")
		e.AddDevice(controllers[0])
	}
	module := &types.VirtualNVDIMM{CapacityInMB: want.SizeMB}
	module.ControllerKey, module.Backing, module.DeviceInfo = controllers[0].Key, &types.VirtualNVDIMMBackingInfo{}, &types.Description{Label: label}
	e.Differ(nvdimmOption, nil, fmt.Sprintf("%s, %d MB", label, want.SizeMB))
	added := e.AddDevice(module)
	added.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
	if target.MemoryPolicy == nil {
		if target.VCenter {
			e.Needs.MemoryPolicy = persistentMemoryPolicy
		}
		return
	}
	added.Profile = []types.BaseVirtualMachineProfileSpec{&types.VirtualMachineDefinedProfileSpec{ProfileId: *target.MemoryPolicy}}
}
