package device

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
)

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
