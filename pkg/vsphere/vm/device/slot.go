package device

import (
	"fmt"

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
