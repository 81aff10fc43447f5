package guest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// persistentMemoryPolicy is the storage policy that vCenter wants on an NVDIMM.
const persistentMemoryPolicy = "Host-local PMem Default Storage Policy"

// NVDIMM is the nvdimm option.
type NVDIMM struct {
	State  string `option:"state" choices:"present,absent" doc:"Whether the device exists. Absent destroys its data."`
	Label  string `option:"label" doc:"The device to grow or remove, such as NVDIMM 1, or the next label to add one. Left out, a device is added unless one has that size."`
	SizeMB int64  `option:"size_mb" default:"1024" min:"1" doc:"The size in MiB. It cannot shrink."`
}

// Validate checks that a removal says what to remove.
func (n *NVDIMM) Validate() error {
	if n.State == stateAbsent && n.Label == "" {
		return errors.New("state absent needs label")
	}
	return nil
}

func (p *planner) nvdimm() {
	const option = "nvdimm"
	want := p.want.NVDIMM
	if want.State == "" {
		if want.Label != "" || want.SizeMB != 1024 {
			p.warn("nvdimm has no effect without its state.")
		}
		return
	}
	modules := devicesOf[*types.VirtualNVDIMM](p.devices)
	i := slices.IndexFunc(modules, func(module *types.VirtualNVDIMM) bool {
		return want.Label != "" && describe(module).Label == want.Label
	})
	switch {
	case i < 0 && want.State == statePresent:
		p.addNVDIMM(modules)
	case i < 0:
	case want.State == stateAbsent:
		p.needOff(option)
		p.differ(option, want.Label, nil)
		p.changeDevice(types.VirtualDeviceConfigSpecOperationRemove, modules[i]).FileOperation = types.VirtualDeviceConfigSpecFileOperationDestroy
	case want.SizeMB < sizeOf(modules[i]):
		p.refuse(option+".size_mb", "is %d but the device has %d, and it cannot shrink", want.SizeMB, sizeOf(modules[i]))
	case differs(p, option+".size_mb", &want.SizeMB, sizeOf(modules[i])):
		p.needOff(option)
		grown := copyOf(modules[i])
		grown.CapacityInMB, grown.ConfiguredCapacityInMB = want.SizeMB, 0
		p.editDevice(grown)
	}
}

// sizeOf falls back on the configured size, since an inaccessible device reports none.
func sizeOf(module *types.VirtualNVDIMM) int64 {
	return max(module.CapacityInMB, module.ConfiguredCapacityInMB)
}

func (p *planner) addNVDIMM(modules []*types.VirtualNVDIMM) {
	want, label := p.want.NVDIMM, fmt.Sprintf("NVDIMM %d", len(modules)+1)
	if want.Label != label {
		if want.Label != "" {
			p.warn("No NVDIMM has the label %s. vSphere picks the labels, so the device is matched by its size.", want.Label)
		}
		if slices.ContainsFunc(modules, func(module *types.VirtualNVDIMM) bool { return sizeOf(module) == want.SizeMB }) {
			return
		}
	}
	p.needOff("nvdimm")
	controllers := devicesOf[*types.VirtualNVDIMMController](p.devices)
	if len(controllers) == 0 {
		controllers = append(controllers, &types.VirtualNVDIMMController{})
		p.differ("controller nvdimm", nil, "nvdimm")
		p.addDevice(controllers[0])
	}
	module := &types.VirtualNVDIMM{CapacityInMB: want.SizeMB}
	module.ControllerKey, module.Backing, module.DeviceInfo = controllers[0].Key, &types.VirtualNVDIMMBackingInfo{}, &types.Description{Label: label}
	p.differ("nvdimm", nil, fmt.Sprintf("%s, %d MB", label, want.SizeMB))
	change := p.addDevice(module)
	change.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
	if policy := p.seen.memoryPolicy; policy != nil {
		change.Profile = []types.BaseVirtualMachineProfileSpec{&types.VirtualMachineDefinedProfileSpec{ProfileId: *policy}}
	} else {
		p.needs.memoryPolicy = p.seen.vcenter
	}
}
