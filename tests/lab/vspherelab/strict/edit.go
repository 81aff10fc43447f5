package strict

import (
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// edit is a config spec and what it applies to, in a reconfigure, a create or a clone.
type edit struct {
	*call
	spec *types.VirtualMachineConfigSpec
	// before is the VM's config, that of a clone's source, or an empty one.
	before *types.VirtualMachineConfigInfo
	// existing is nil when the VM is being made.
	existing *simulator.VirtualMachine
}

// edit is nil for a call that has no config spec.
func (c *call) edit() *edit {
	switch request := c.request.(type) {
	case *types.ReconfigVM_Task:
		if vm := c.vm(c.this); vm != nil && vm.Config != nil {
			return &edit{c, &request.Spec, vm.Config, vm}
		}
	case *types.CreateVM_Task:
		return &edit{c, &request.Config, &types.VirtualMachineConfigInfo{}, nil}
	case *types.CreateChildVM_Task:
		return &edit{c, &request.Config, &types.VirtualMachineConfigInfo{}, nil}
	case *types.CloneVM_Task:
		if source := c.sourceConfig(request); source != nil {
			return &edit{c, cloneEdits(request.Spec), source, nil}
		}
	}
	return nil
}

func checkEdit(c *call) *refusal {
	e := c.edit()
	if e == nil {
		return nil
	}
	return firstRefusal(e, staleEditsAreRefused, runningVMsRefuseColdSettings, hotPlugNeedsEnabling, hotAddedMemoryHasALimitAndAStep,
		runningVMsRefuseColdDevices, deviceKeysAreUnique, devicesDoNotShareAUnit, devicesHaveLimits, filesExistUnlessCreated,
		disksUnderASnapshotCannotGrow, portsAreFreeOrTheNICsOwn)
}

// deviceChange is one entry of a spec.
type deviceChange struct {
	*types.VirtualDeviceConfigSpec
	index int32
	// old is the device that is edited or removed, if it exists.
	old types.BaseVirtualDevice
}

func (d deviceChange) adds() bool { return d.Operation == types.VirtualDeviceConfigSpecOperationAdd }

func (d deviceChange) removes() bool {
	return d.Operation == types.VirtualDeviceConfigSpecOperationRemove
}

func (d deviceChange) invalid(property string) *refusal {
	fault := &types.InvalidDeviceSpec{DeviceIndex: d.index}
	fault.Property = property
	return refuse(fault, "Invalid configuration for device '%d'.", d.index)
}

func (e *edit) deviceChanges() (changes []deviceChange) {
	for i, entry := range e.spec.DeviceChange {
		change := deviceChange{VirtualDeviceConfigSpec: entry.GetVirtualDeviceConfigSpec(), index: int32(i)}
		if !change.adds() {
			change.old = object.VirtualDeviceList(e.before.Hardware.Device).FindByKey(change.Device.GetVirtualDevice().Key)
		}
		changes = append(changes, change)
	}
	return changes
}

// devicesAfter lists the devices that the VM would have.
func (e *edit) devicesAfter() object.VirtualDeviceList {
	devices := slices.Clone(e.before.Hardware.Device)
	for _, change := range e.deviceChanges() {
		devices = slices.DeleteFunc(devices, func(device types.BaseVirtualDevice) bool { return device == change.old })
		if !change.removes() {
			devices = append(devices, change.Device)
		}
	}
	return devices
}

func nicsOf(devices object.VirtualDeviceList) (nics []*types.VirtualEthernetCard) {
	for _, device := range devices {
		if nic := asNIC(device); nic != nil {
			nics = append(nics, nic)
		}
	}
	slices.SortStableFunc(nics, func(a, b *types.VirtualEthernetCard) int {
		return int(unitOf(&a.VirtualDevice) - unitOf(&b.VirtualDevice))
	})
	return nics
}

func unitOf(device *types.VirtualDevice) int32 {
	if device.UnitNumber == nil {
		return -1
	}
	return *device.UnitNumber
}

func asNIC(device types.BaseVirtualDevice) *types.VirtualEthernetCard {
	if nic, ok := device.(types.BaseVirtualEthernetCard); ok {
		return nic.GetVirtualEthernetCard()
	}
	return nil
}

// portOf is a NIC's connection to a distributed switch, or nil.
func portOf(device types.BaseVirtualDevice) *types.DistributedVirtualSwitchPortConnection {
	if device != nil {
		if backing, ok := device.GetVirtualDevice().Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); ok {
			return &backing.Port
		}
	}
	return nil
}

// fileOf is the datastore path behind a device, if it has one.
func fileOf(device types.BaseVirtualDevice) (file object.DatastorePath) {
	if device != nil {
		if backing, ok := device.GetVirtualDevice().Backing.(types.BaseVirtualDeviceFileBackingInfo); ok {
			file.FromString(backing.GetVirtualDeviceFileBackingInfo().FileName)
		}
	}
	return file
}

func sizeOf(disk *types.VirtualDisk) int64 {
	return max(disk.CapacityInBytes, disk.CapacityInKB*1024)
}

func (d deviceChange) growsDisk() bool {
	disk, isDisk := d.Device.(*types.VirtualDisk)
	old, existed := d.old.(*types.VirtualDisk)
	return isDisk && existed && !d.removes() && sizeOf(disk) > sizeOf(old)
}
