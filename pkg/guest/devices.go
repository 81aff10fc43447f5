package guest

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/vmware/govmomi/vim25/types"
)

// The kinds of bus, in the order in which vSphere lists their devices.
const (
	busSCSI = "scsi"
	busIDE  = "ide"
	busSATA = "sata"
	busNVMe = "nvme"
)

// scsiOwnUnit is the unit that a SCSI controller takes for itself.
const scsiOwnUnit = 7

// slot is a place on a controller, such as scsi0:1.
type slot struct {
	bus              string
	controller, unit int32
}

func (s slot) String() string {
	return fmt.Sprintf("%s%d:%d", s.bus, s.controller, s.unit)
}

// busOf gives the bus of a controller type as the options name it.
func busOf(controllerType string) string {
	if slices.Contains([]string{busIDE, busSATA, busNVMe}, controllerType) {
		return controllerType
	}
	return busSCSI
}

// check says what is wrong with a slot on a controller of that type.
func (s slot) check(controllerType string) error {
	controllers, units := int32(4), int32(16)
	switch controllerType {
	case busIDE:
		controllers, units = 2, 2
	case busSATA:
		units = 30
	case busNVMe:
		units = 15
	case "paravirtual":
		units = 65
	}
	switch {
	case s.controller >= controllers:
		return fmt.Errorf("controller_number must be 0 to %d for %s", controllers-1, controllerType)
	case s.unit >= units:
		return fmt.Errorf("unit_number must be 0 to %d for %s", units-1, controllerType)
	case s.bus == busSCSI && s.unit == scsiOwnUnit:
		return fmt.Errorf("unit_number %d is the SCSI controller's own", scsiOwnUnit)
	}
	return nil
}

// controllerType names a storage controller as the options do. It is empty for any other device.
func controllerType(device types.BaseVirtualDevice) string {
	switch device.(type) {
	case *types.ParaVirtualSCSIController:
		return "paravirtual"
	case *types.VirtualBusLogicController:
		return "buslogic"
	case *types.VirtualLsiLogicController:
		return "lsilogic"
	case *types.VirtualLsiLogicSASController:
		return "lsilogicsas"
	case *types.VirtualIDEController:
		return busIDE
	case types.BaseVirtualSATAController:
		return busSATA
	case *types.VirtualNVMEController:
		return busNVMe
	}
	return ""
}

func newController(kind string) types.BaseVirtualDevice {
	scsi := types.VirtualSCSIController{HotAddRemove: new(true), SharedBus: types.VirtualSCSISharingNoSharing, ScsiCtlrUnitNumber: scsiOwnUnit}
	switch kind {
	case "buslogic":
		return &types.VirtualBusLogicController{VirtualSCSIController: scsi}
	case "lsilogic":
		return &types.VirtualLsiLogicController{VirtualSCSIController: scsi}
	case "lsilogicsas":
		return &types.VirtualLsiLogicSASController{VirtualSCSIController: scsi}
	case busIDE:
		return &types.VirtualIDEController{}
	case busSATA:
		return &types.VirtualAHCIController{}
	case busNVMe:
		return &types.VirtualNVMEController{}
	}
	return &types.ParaVirtualSCSIController{VirtualSCSIController: scsi}
}

func devicesOf[T any](devices []types.BaseVirtualDevice) []T {
	var found []T
	for _, device := range devices {
		if typed, ok := device.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

func busNumber(controller types.BaseVirtualDevice) int32 {
	return controller.(types.BaseVirtualController).GetVirtualController().BusNumber
}

// controllerAt is the controller that a slot is on, or nil.
func (p *planner) controllerAt(at slot) types.BaseVirtualDevice {
	for _, device := range p.devices {
		if kind := controllerType(device); kind != "" && busOf(kind) == at.bus && busNumber(device) == at.controller {
			return device
		}
	}
	return nil
}

// ensureController returns the key of a slot's controller, and adds one of that type if there is none.
func (p *planner) ensureController(at slot, kind string) int32 {
	controller := p.controllerAt(at)
	if controller == nil {
		controller = newController(kind)
		controller.(types.BaseVirtualController).GetVirtualController().BusNumber = at.controller
		p.differ(fmt.Sprintf("controller %s%d", at.bus, at.controller), nil, kind)
		p.addDevice(controller)
	}
	return controller.GetVirtualDevice().Key
}

// slotOf is zero for a device that is not on a storage controller.
func (p *planner) slotOf(device types.BaseVirtualDevice) slot {
	base := device.GetVirtualDevice()
	for _, controller := range p.devices {
		if kind := controllerType(controller); kind != "" && controller.GetVirtualDevice().Key == base.ControllerKey && base.UnitNumber != nil {
			return slot{busOf(kind), busNumber(controller), *base.UnitNumber}
		}
	}
	return slot{}
}

// deviceAt is what a slot holds, or nil.
func (p *planner) deviceAt(at slot) types.BaseVirtualDevice {
	for _, device := range p.devices {
		if p.slotOf(device) == at {
			return device
		}
	}
	return nil
}

func (p *planner) changeDevice(operation types.VirtualDeviceConfigSpecOperation, device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	change := &types.VirtualDeviceConfigSpec{Operation: operation, Device: device}
	p.spec.DeviceChange = append(p.spec.DeviceChange, change)
	return change
}

// addDevice gives the device a negative key, by which the others in the spec can refer to it.
func (p *planner) addDevice(device types.BaseVirtualDevice) *types.VirtualDeviceConfigSpec {
	device.GetVirtualDevice().Key = int32(-100 - len(p.spec.DeviceChange))
	p.devices = append(p.devices, device)
	return p.changeDevice(types.VirtualDeviceConfigSpecOperationAdd, device)
}

func (p *planner) editDevice(device types.BaseVirtualDevice) {
	p.changeDevice(types.VirtualDeviceConfigSpecOperationEdit, device)
}

// copyOf copies the struct behind a pointer, so that an edit leaves what was observed alone.
func copyOf[T any](pointer T) T {
	original := reflect.ValueOf(pointer).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(T)
}

func describe(device types.BaseVirtualDevice) types.Description {
	if info := device.GetVirtualDevice().DeviceInfo; info != nil {
		return *info.GetDescription()
	}
	return types.Description{}
}

// connection is a device's connection settings. Only a running VM has anything connected.
func (p *planner) connection(device types.BaseVirtualDevice) types.VirtualDeviceConnectInfo {
	now := valueOr(device.GetVirtualDevice().Connectable, types.VirtualDeviceConnectInfo{})
	now.Connected = now.Connected && p.power != powerOff
	return now
}
