package device

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
)

// Changes are the device changes of one reconfiguration.
type Changes = []types.BaseVirtualDeviceConfigSpec

// WithAdded lists a VM's devices, and then those that the changes add.
func WithAdded(config *types.VirtualMachineConfigInfo, changes Changes) List {
	devices := slices.Clone(config.Hardware.Device)
	for _, planned := range changes {
		if spec := planned.GetVirtualDeviceConfigSpec(); spec.Operation == types.VirtualDeviceConfigSpecOperationAdd {
			devices = append(devices, spec.Device)
		}
	}
	return devices
}

// After lists the devices that a VM has once the changes are made.
func After(config *types.VirtualMachineConfigInfo, changes Changes) List {
	devices := slices.Clone(config.Hardware.Device)
	for _, planned := range changes {
		spec := planned.GetVirtualDeviceConfigSpec()
		devices = slices.DeleteFunc(devices, func(old types.BaseVirtualDevice) bool {
			return old.GetVirtualDevice().Key == spec.Device.GetVirtualDevice().Key
		})
		if spec.Operation != types.VirtualDeviceConfigSpecOperationRemove {
			devices = append(devices, spec.Device)
		}
	}
	return devices
}

// Editor builds the change set for one kind of device.
type Editor struct {
	change.Set
	// Devices are the VM's, and those that are added so far.
	Devices List
	// earlier counts the changes that come before this set's in the same reconfiguration.
	earlier int
}

// NewEditor starts a set that follows the earlier changes in one reconfiguration.
// It uses the controllers that those add, and gives no key twice.
func NewEditor(target change.Target, earlier Changes) *Editor {
	return &Editor{Devices: WithAdded(target.Config, earlier), earlier: len(earlier)}
}

// AddDevice gives the device a negative key, by which others in the reconfiguration can refer to it.
func (e *Editor) AddDevice(device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	device.GetVirtualDevice().Key = int32(-100 - e.earlier - len(e.Spec.DeviceChange))
	e.Devices = append(e.Devices, device)
	return e.record(types.VirtualDeviceConfigSpecOperationAdd, device)
}

// EditDevice replaces the device that has the same key.
func (e *Editor) EditDevice(device types.BaseVirtualDevice) {
	e.record(types.VirtualDeviceConfigSpecOperationEdit, device)
}

// RemoveDevice leaves the device in Devices, so that nothing else is put in its slot by the same reconfiguration.
func (e *Editor) RemoveDevice(device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	return e.record(types.VirtualDeviceConfigSpecOperationRemove, device)
}

func (e *Editor) record(operation types.VirtualDeviceConfigSpecOperation, device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	spec := &types.VirtualDeviceConfigSpec{Operation: operation, Device: device}
	e.Spec.DeviceChange = append(e.Spec.DeviceChange, spec)
	return spec
}

// Reconfigure puts the changes into one write, if there are any. vSphere refuses it if the VM has changed since it was read.
func (e *Editor) Reconfigure(target change.Target, changes map[string]any) change.Set {
	set := e.Set
	if len(set.Spec.DeviceChange) == 0 {
		return set
	}
	if target.StaysTemplate {
		set.Refuse("", "%s is a template, whose devices cannot change", target.Path)
	}
	plugs := slices.ContainsFunc(set.Spec.DeviceChange, func(planned types.BaseVirtualDeviceConfigSpec) bool {
		return planned.GetVirtualDeviceConfigSpec().Operation != types.VirtualDeviceConfigSpecOperationEdit
	})
	if plugs && target.Power == change.Suspended {
		set.Refuse("", "%s is suspended, and its saved memory needs the devices that it has; power it on or off first", target.Path)
	}
	set.Spec.ChangeVersion = target.Config.ChangeVersion
	set.Add(change.Write{Op: change.OpReconfig, Request: &types.ReconfigVM_Task{This: target.VM.Self, Spec: set.Spec}, Changes: changes})
	return set
}

// EnsureController returns the key of a slot's controller, and adds one of that type if there is none.
func (e *Editor) EnsureController(slot Slot, kind string) int32 {
	controller := ControllerAt(e.Devices, slot)
	if controller == nil {
		controller = newController(kind)
		controller.(types.BaseVirtualController).GetVirtualController().BusNumber = slot.Controller
		e.Differ(fmt.Sprintf("controller %s%d", slot.Bus, slot.Controller), nil, kind)
		e.AddDevice(controller)
	}
	return controller.GetVirtualDevice().Key
}
