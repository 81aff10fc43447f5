package strict

import (
	"fmt"
	"slices"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// keptKeys lists, in order, the keys of the devices that the edit does not remove.
func (e *edit) keptKeys() (keys []int32) {
	for _, device := range e.before.Hardware.Device {
		if !slices.ContainsFunc(e.deviceChanges(), func(change deviceChange) bool { return change.removes() && change.old == device }) {
			keys = append(keys, device.GetVirtualDevice().Key)
		}
	}
	return keys
}

// newDevicesGoLast, whatever their keys and slots are, and one that is edited keeps its place. Reports.
func (c *call) newDevicesGoLast(vm *simulator.VirtualMachine, kept []int32) {
	place := func(device types.BaseVirtualDevice) int {
		if i := slices.Index(kept, device.GetVirtualDevice().Key); i >= 0 {
			return i
		}
		return len(kept)
	}
	devices := slices.Clone(vm.Config.Hardware.Device)
	slices.SortStableFunc(devices, func(a, b types.BaseVirtualDevice) int { return place(a) - place(b) })
	if !slices.Equal(devices, vm.Config.Hardware.Device) {
		c.set(vm, "config.hardware.device", devices)
	}
}

// disksAreLabelledByTheirPlace in the list. Reports, and a recorded vCenter.
func (c *call) disksAreLabelledByTheirPlace(vm *simulator.VirtualMachine) {
	devices, count, changed := deepCopy(vm.Config.Hardware.Device), 0, false
	for _, device := range devices {
		if disk, isDisk := device.(*types.VirtualDisk); isDisk && disk.DeviceInfo != nil {
			count++
			described, label := disk.DeviceInfo.GetDescription(), fmt.Sprint("Hard disk ", count)
			described.Label, changed = label, changed || described.Label != label
		}
	}
	if changed {
		c.set(vm, "config.hardware.device", devices)
	}
}
