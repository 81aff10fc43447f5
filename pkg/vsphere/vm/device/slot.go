package device

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
)

// The kinds of bus.
const (
	SCSI = "scsi"
	IDE  = "ide"
	SATA = "sata"
	NVMe = "nvme"
)

// SCSIOwnUnit is the unit that a SCSI controller takes for itself.
const SCSIOwnUnit = 7

// Slot is a place on a storage controller, such as scsi0:1.
type Slot struct {
	Bus              string
	Controller, Unit int32
}

func (s Slot) String() string {
	return fmt.Sprintf("%s%d:%d", s.Bus, s.Controller, s.Unit)
}

// Check says what is wrong with a slot on a controller of that type.
func (s Slot) Check(controllerType string) error {
	controllers, units := int32(4), int32(16)
	switch controllerType {
	case IDE:
		controllers, units = 2, 2
	case SATA:
		units = 30
	case NVMe:
		units = 15
	case Paravirtual:
		units = 65
	}
	switch {
	case s.Controller >= controllers:
		return fmt.Errorf("controller_number must be 0 to %d for %s", controllers-1, controllerType)
	case s.Unit >= units:
		return fmt.Errorf("unit_number must be 0 to %d for %s", units-1, controllerType)
	case s.Bus == SCSI && s.Unit == SCSIOwnUnit:
		return fmt.Errorf("unit_number %d is the SCSI controller's own", SCSIOwnUnit)
	}
	return nil
}

// SlotOf is zero for a device that is not on a storage controller.
func SlotOf(devices List, device types.BaseVirtualDevice) Slot {
	base := device.GetVirtualDevice()
	for _, controller := range devices {
		kind := ControllerType(controller)
		if kind != "" && controller.GetVirtualDevice().Key == base.ControllerKey && base.UnitNumber != nil {
			return Slot{BusOf(kind), busNumber(controller), *base.UnitNumber}
		}
	}
	return Slot{}
}

// At is what a slot holds, or nil.
func At(devices List, slot Slot) types.BaseVirtualDevice {
	return lists.First(devices, func(device types.BaseVirtualDevice) bool { return SlotOf(devices, device) == slot })
}

// Paravirtual is the type of SCSI controller that is added unless an option names another.
const Paravirtual = "paravirtual"

// BusOf gives the bus of a controller type as the options name it.
func BusOf(controllerType string) string {
	if slices.Contains([]string{IDE, SATA, NVMe}, controllerType) {
		return controllerType
	}
	return SCSI
}

// ControllerType names a storage controller as the options do. It is empty for any other device.
func ControllerType(device types.BaseVirtualDevice) string {
	switch device.(type) {
	case *types.ParaVirtualSCSIController:
		return Paravirtual
	case *types.VirtualBusLogicController:
		return "buslogic"
	case *types.VirtualLsiLogicController:
		return "lsilogic"
	case *types.VirtualLsiLogicSASController:
		return "lsilogicsas"
	case *types.VirtualIDEController:
		return IDE
	case types.BaseVirtualSATAController:
		return SATA
	case *types.VirtualNVMEController:
		return NVMe
	}
	return ""
}

func newController(kind string) types.BaseVirtualDevice {
	scsi := types.VirtualSCSIController{HotAddRemove: new(true), SharedBus: types.VirtualSCSISharingNoSharing, ScsiCtlrUnitNumber: SCSIOwnUnit}
	switch kind {
	case "buslogic":
		return &types.VirtualBusLogicController{VirtualSCSIController: scsi}
	case "lsilogic":
		return &types.VirtualLsiLogicController{VirtualSCSIController: scsi}
	case "lsilogicsas":
		return &types.VirtualLsiLogicSASController{VirtualSCSIController: scsi}
	case IDE:
		return &types.VirtualIDEController{}
	case SATA:
		return &types.VirtualAHCIController{}
	case NVMe:
		return &types.VirtualNVMEController{}
	}
	return &types.ParaVirtualSCSIController{VirtualSCSIController: scsi}
}

func busNumber(controller types.BaseVirtualDevice) int32 {
	return controller.(types.BaseVirtualController).GetVirtualController().BusNumber
}

// ControllerAt is the controller that a slot is on, or nil.
func ControllerAt(devices List, slot Slot) types.BaseVirtualDevice {
	return lists.First(devices, func(device types.BaseVirtualDevice) bool {
		kind := ControllerType(device)
		return kind != "" && BusOf(kind) == slot.Bus && busNumber(device) == slot.Controller
	})
}
