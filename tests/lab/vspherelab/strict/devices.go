package strict

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// runningVMsRefuseColdDevices: IDE devices and NVDIMMs cannot be plugged. API, ReconfigVM_Task's InvalidPowerState; reports name the devices.
func runningVMsRefuseColdDevices(e *edit) *refusal {
	if !e.running() {
		return nil
	}
	for _, change := range e.deviceChanges() {
		controller := object.VirtualDeviceList(e.before.Hardware.Device).FindByKey(change.Device.GetVirtualDevice().ControllerKey)
		_, onIDE := controller.(*types.VirtualIDEController)
		_, isNVDIMM := change.Device.(*types.VirtualNVDIMM)
		if isNVDIMM || onIDE && (change.adds() || change.removes() || change.growsDisk()) {
			return needsPowerOff(e.existing)
		}
	}
	return nil
}

// deviceKeysAreUnique: a new device's key is no other device's, and any other change names an existing one. API, VirtualDevice.key.
func deviceKeysAreUnique(e *edit) *refusal {
	holders := map[int32]int{}
	for _, device := range e.devicesAfter() {
		holders[device.GetVirtualDevice().Key]++
	}
	for _, change := range e.deviceChanges() {
		if change.adds() && holders[change.Device.GetVirtualDevice().Key] > 1 || !change.adds() && change.old == nil {
			return change.invalid("virtualDeviceSpec.device.key")
		}
	}
	return nil
}

// devicesDoNotShareAUnit: a SCSI controller takes one of its units itself. API, VirtualDevice.unitNumber and VirtualSCSIController.scsiCtlrUnitNumber.
func devicesDoNotShareAUnit(e *edit) *refusal {
	type slot struct{ controller, unit int32 }
	holders := map[slot]int{}
	for _, device := range e.devicesAfter() {
		base := device.GetVirtualDevice()
		holders[slot{base.ControllerKey, unitOf(base)}]++
		if _, isSCSI := device.(types.BaseVirtualSCSIController); isSCSI {
			holders[slot{base.Key, 7}]++
		}
	}
	for _, change := range e.deviceChanges() {
		base := change.Device.GetVirtualDevice()
		if !change.removes() && base.ControllerKey != 0 && base.UnitNumber != nil && holders[slot{base.ControllerKey, *base.UnitNumber}] > 1 {
			return change.invalid("virtualDeviceSpec.device.unitNumber")
		}
	}
	return nil
}

// devicesHaveLimits: API, ReconfigVM_Task's TooManyDevices. The numbers are vSphere's configuration maximums.
func devicesHaveLimits(e *edit) *refusal {
	const mostNICs, largestDisk = 10, 62 << 40
	if len(nicsOf(e.devicesAfter())) > mostNICs {
		return refuse(&types.TooManyDevices{}, "Number of virtual devices exceeds the maximum for a given controller.")
	}
	for _, change := range e.deviceChanges() {
		if disk, ok := change.Device.(*types.VirtualDisk); ok && sizeOf(disk) > largestDisk {
			return change.invalid("virtualDeviceSpec.device.capacityInBytes")
		}
	}
	return nil
}

// filesExistUnlessCreated: without a file operation, a backing names a file that exists. API, VirtualDeviceConfigSpec.fileOperation.
func filesExistUnlessCreated(e *edit) *refusal {
	for _, change := range e.deviceChanges() {
		file := fileOf(change.Device)
		_, isDisk := change.Device.(*types.VirtualDisk)
		if change.FileOperation != "" || change.removes() || change.old != nil && file == fileOf(change.old) || !isDisk && file.Path == "" {
			continue
		}
		if info, err := os.Stat(e.LocalPath(e.this, file)); err != nil || info.IsDir() {
			return refuse(&types.FileNotFound{FileFault: types.FileFault{File: file.String()}}, "File %s was not found", file.String())
		}
	}
	return nil
}

// LocalPath is where the simulator keeps a file of the datacenter that holds an object. It is empty for an unknown datastore.
func (l *Layer) LocalPath(near Ref, file object.DatastorePath) string {
	if datastore, ok := l.inDatacenter(near, "datastore", file.Datastore).(*simulator.Datastore); ok {
		return filepath.Join(datastore.Summary.Url, file.Path)
	}
	return ""
}

// disksUnderASnapshotCannotGrow: nor can a linked clone's, since a child disk has its parent's size. Reports; API, VirtualDiskFlatVer2BackingInfo.parent.
func disksUnderASnapshotCannotGrow(e *edit) *refusal {
	for _, change := range e.deviceChanges() {
		if change.growsDisk() && e.isChildDisk(change.old.(*types.VirtualDisk)) {
			return refuse(&types.InvalidDeviceOperation{InvalidDeviceSpec: types.InvalidDeviceSpec{DeviceIndex: change.index}}, "Invalid operation for device '%d'.", change.index)
		}
	}
	return nil
}

func (e *edit) isChildDisk(disk *types.VirtualDisk) bool {
	if clone, cloning := e.request.(*types.CloneVM_Task); cloning {
		return locatorsWithoutAMoveTypeCopyAll(clone.Spec.Location, disk.Key).linked
	}
	if backing, ok := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo); ok && backing.Parent != nil {
		return true
	}
	for _, ref := range refsAt(e.existing, "snapshot.currentSnapshot") {
		return object.VirtualDeviceList(e.registry.Get(ref).(*simulator.VirtualMachineSnapshot).Config.Hardware.Device).FindByKey(disk.Key) != nil
	}
	return false
}

// port is a port of a distributed switch that a NIC holds.
type port struct {
	vm        Ref
	nic       int32
	portgroup string
}

// portsAreFreeOrTheNICsOwn: a portKey asks for that very port, in its own portgroup. API, DistributedVirtualSwitchPortConnection.portKey.
func portsAreFreeOrTheNICsOwn(e *edit) *refusal {
	for _, change := range e.deviceChanges() {
		wanted := portOf(change.Device)
		if wanted == nil || change.removes() {
			continue
		}
		holder, held := e.ports[wanted.PortKey]
		if held && (e.existing == nil || holder != port{e.existing.Self, change.Device.GetVirtualDevice().Key, wanted.PortgroupKey}) {
			return refuse(&types.ResourceInUse{Type: "DistributedVirtualPort", Name: wanted.PortKey}, "The resource '%s' is in use.", wanted.PortKey)
		}
	}
	return nil
}

// bindPort gives a NIC on a distributed portgroup a port, unless it names one.
func (c *call) bindPort(device types.BaseVirtualDevice) {
	if connection := portOf(device); connection != nil && connection.PortKey == "" {
		c.lastPort++
		connection.PortKey = fmt.Sprint(c.lastPort)
	}
}

func (c *call) recordPorts(ref Ref) {
	maps.DeleteFunc(c.ports, func(_ string, held port) bool { return held.vm == ref })
	vm := c.vm(ref)
	if vm == nil || vm.Config == nil {
		return
	}
	for _, device := range vm.Config.Hardware.Device {
		if connection := portOf(device); connection != nil && connection.PortKey != "" {
			c.ports[connection.PortKey] = port{ref, device.GetVirtualDevice().Key, connection.PortgroupKey}
		}
	}
}
