package strict

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("ReconfigVM_Task", method{needs: disksNeedTheirPrivileges, check: checkDisks, perform: reconfigureDevices})
}

type (
	flatDisk = types.VirtualDiskFlatVer2BackingInfo
	rawDisk  = types.VirtualDiskRawDiskMappingVer1BackingInfo
)

// storage is what a server knows of disks, beside those of its VMs. The lock for writing guards it.
type storage struct {
	// luns has the sizes in KiB, by naa name.
	luns map[string]int64
	// detached has the disks that were removed and not destroyed, by file.
	detached map[string]*types.VirtualDisk
}

func (l *Layer) storage() *storage {
	state := stateOf[storage](l)
	if state.luns == nil {
		*state = storage{map[string]int64{}, map[string]*types.VirtualDisk{}}
	}
	return state
}

// AddLUN lets every host reach a LUN, such as naa.600a0980. It returns the LUN's path.
func (l *Layer) AddLUN(name string, sizeKB int64) string {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.storage().luns[name] = sizeKB
	return "/vmfs/devices/disks/" + name
}

// diskChange is an entry of a spec that is about a disk. old is nil for one that is added.
type diskChange struct {
	deviceChange
	disk, old *types.VirtualDisk
}

func (e *edit) diskChanges() (changes []diskChange) {
	if e == nil {
		return nil
	}
	for _, change := range e.deviceChanges() {
		if disk, isDisk := change.Device.(*types.VirtualDisk); isDisk {
			old, _ := change.old.(*types.VirtualDisk)
			changes = append(changes, diskChange{change, disk, old})
		}
	}
	return changes
}

func (d diskChange) creates() bool { return d.adds() && d.FileOperation != "" }

func (d diskChange) destroys() bool {
	return d.removes() && d.FileOperation == types.VirtualDeviceConfigSpecFileOperationDestroy
}

// alters reports whether an edit sets a member of the backing to another value.
func (d diskChange) alters(member, unset string) bool {
	return d.old != nil && !d.removes() && cmp.Or(backingText(d.disk, member), unset) != cmp.Or(backingText(d.old, member), unset)
}

func backingText(disk *types.VirtualDisk, member string) string {
	if disk.Backing != nil {
		if value := reflect.ValueOf(disk.Backing).Elem().FieldByName(member); value.IsValid() {
			return value.String()
		}
	}
	return ""
}

func isMultiWriter(disk *types.VirtualDisk) bool {
	return backingText(disk, "Sharing") == "sharingMultiWriter"
}

// disksNeedTheirPrivileges: a raw device and a disk's shares have their own. API, VirtualMachineConfigSpec.deviceChange.
func disksNeedTheirPrivileges(c *call) (needs []need) {
	for _, change := range c.edit().diskChanges() {
		if _, raw := change.disk.Backing.(*rawDisk); raw {
			needs = append(needs, need{c.this, configPrivilege + "RawDevice"})
		}
		given, current := change.disk.StorageIOAllocation, cmp.Or(change.old, &types.VirtualDisk{}).StorageIOAllocation
		if given != nil && !reflect.DeepEqual(given, current) {
			needs = append(needs, need{c.this, configPrivilege + "Resource"})
		}
	}
	return needs
}

func checkDisks(c *call) *refusal {
	e := c.edit()
	for _, change := range e.diskChanges() {
		if refused := firstRefusal(change, e.mappingsNeedALUNAndAMode, multiWriterDisksAreZeroed, e.modesChangeOnlyAtRest, e.runningVMsLockTheirDisks); refused != nil {
			return refused
		}
	}
	return nil
}

// mappingsNeedALUNAndAMode: API, VirtualDiskRawDiskMappingVer1BackingInfo.deviceName and compatibilityMode.
func (e *edit) mappingsNeedALUNAndAMode(change diskChange) *refusal {
	mapping, raw := change.disk.Backing.(*rawDisk)
	switch {
	case !raw || !change.creates():
		return nil
	case e.storage().luns[path.Base(mapping.DeviceName)] == 0:
		return change.invalid("virtualDeviceSpec.device.backing.deviceName")
	case mapping.CompatibilityMode == "":
		return change.invalid("virtualDeviceSpec.device.backing.compatibilityMode")
	}
	return nil
}

// multiWriterDisksAreZeroed is true of a new disk on VMFS. Reports.
func multiWriterDisksAreZeroed(change diskChange) *refusal {
	if file, flat := change.disk.Backing.(*flatDisk); flat && change.creates() && isMultiWriter(change.disk) && !isTrue(file.EagerlyScrub) {
		return change.invalid("virtualDeviceSpec.device.backing.sharing")
	}
	return nil
}

// modesChangeOnlyAtRest: a disk's mode and sharing need the VM off, and its mode needs the disk free of snapshots. Reports.
func (e *edit) modesChangeOnlyAtRest(change diskChange) *refusal {
	switch mode := change.alters("DiskMode", "persistent"); {
	case e.running() && (mode || change.alters("Sharing", "sharingNone")):
		return needsPowerOff(e.existing)
	case mode && e.inASnapshot(change.old):
		return change.invalid("virtualDeviceSpec.device.backing.diskMode")
	}
	return nil
}

// runningVMsLockTheirDisks: no other VM can delete such a disk, or open it unless both share it. A VM that is off
// holds no lock, so its disk can be destroyed through another VM. API, FileLocked; reports.
func (e *edit) runningVMsLockTheirDisks(change diskChange) *refusal {
	opens := change.adds() && !change.creates() && e.running()
	if !opens && !change.destroys() {
		return nil
	}
	controller, onSCSI := e.devicesAfter().FindByKey(change.disk.ControllerKey).(types.BaseVirtualSCSIController)
	sharesBus := onSCSI && cmp.Or(controller.GetVirtualSCSIController().SharedBus, "noSharing") != "noSharing"
	for vm, held := range e.holdersOf(change.disk) {
		shared := opens && (sharesBus || isMultiWriter(held) && isMultiWriter(change.disk))
		if vm != e.existing && vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn && !shared {
			file := backingText(held, "FileName")
			return refuse(&types.FileLocked{FileFault: types.FileFault{File: file}}, "Unable to access file %s since it is locked", file)
		}
	}
	return nil
}

// holdersOf gives the VMs that have a disk's file, each with its own device for it.
func (c *call) holdersOf(disk *types.VirtualDisk) map[*simulator.VirtualMachine]*types.VirtualDisk {
	holders, file := map[*simulator.VirtualMachine]*types.VirtualDisk{}, fileOf(disk)
	datastore := c.inDatacenter(c.this, "datastore", file.Datastore)
	if datastore == nil {
		return nil
	}
	for _, ref := range refsAt(datastore, "vm") {
		if vm := c.vm(ref); vm != nil && vm.Config != nil {
			if held := sameDiskIn(vm.Config, disk); held != nil {
				holders[vm] = held
			}
		}
	}
	return holders
}

func sameDiskIn(config *types.VirtualMachineConfigInfo, disk *types.VirtualDisk) *types.VirtualDisk {
	for _, device := range config.Hardware.Device {
		if other, isDisk := device.(*types.VirtualDisk); isDisk && fileOf(other) == fileOf(disk) {
			return other
		}
	}
	return nil
}

func (e *edit) inASnapshot(disk *types.VirtualDisk) bool {
	var holds func(types.VirtualMachineSnapshotTree) bool
	holds = func(tree types.VirtualMachineSnapshotTree) bool {
		snapshot, exists := e.registry.Get(tree.Snapshot).(*simulator.VirtualMachineSnapshot)
		return exists && sameDiskIn(&snapshot.Config, disk) != nil || slices.ContainsFunc(tree.ChildSnapshotList, holds)
	}
	return e.existing.Snapshot != nil && slices.ContainsFunc(e.existing.Snapshot.RootSnapshotList, holds)
}

// reconfigureDevices fills in what vSphere works out for itself, around the simulator's own reconfiguration.
func reconfigureDevices(c *call) (any, *refusal) {
	e := c.edit()
	if e == nil || len(e.spec.DeviceChange) == 0 && !c.user.Fixture {
		return c.performBuiltIn()
	}
	for _, change := range e.diskChanges() {
		switch {
		case change.creates():
			e.mappingsShowTheirLUN(change.disk)
		case change.destroys() && e.inASnapshot(change.disk):
			// Only the delta would go, and the simulator's snapshots have none. Reports.
			change.FileOperation = ""
		case change.removes():
			e.storage().detached[backingText(change.disk, "FileName")] = change.old
		}
	}
	result, refused := c.performBuiltIn()
	if refused != nil {
		return nil, refused
	}
	vm := e.existing
	devices := deepCopy(vm.Config.Hardware.Device)
	for _, device := range devices {
		controllersListTheirDevices(device, devices)
		if disk, isDisk := device.(*types.VirtualDisk); isDisk {
			disksShowTheirAllocation(disk)
			e.datastoresListTheirVMs(disk)
		}
	}
	e.newNICsAreLabelledByTheirPlace(devices)
	c.set(vm, "config.hardware.device", devices)
	return result, nil
}

// mappingsShowTheirLUN: by its size, and by a vml name that holds the digits of its naa name. API, lunUuid and diskMode; reports for the name.
func (e *edit) mappingsShowTheirLUN(disk *types.VirtualDisk) {
	mapping, raw := disk.Backing.(*rawDisk)
	if !raw {
		return
	}
	name := path.Base(mapping.DeviceName)
	disk.CapacityInKB, disk.CapacityInBytes = e.storage().luns[name], 0
	mapping.LunUuid = "0200010000" + strings.TrimPrefix(name, "naa.") + "4c554e"
	mapping.DeviceName = "vml." + mapping.LunUuid
	if mapping.CompatibilityMode == "physicalMode" {
		mapping.DiskMode = "independent_persistent"
	}
}

// attachedDisksShowTheirFile: the size, the format and the mapping belong to the file. API, thinProvisioned and compatibilityMode.
func (e *edit) attachedDisksShowTheirFile(disk *types.VirtualDisk) {
	known := e.diskInFile(e.this, backingText(disk, "FileName"))
	if known == nil {
		return
	}
	disk.CapacityInKB, disk.CapacityInBytes = known.CapacityInKB, known.CapacityInBytes
	mode, sharing := backingText(disk, "DiskMode"), backingText(disk, "Sharing")
	switch file := known.Backing.(type) {
	case *flatDisk:
		own := *file
		own.DiskMode, own.Sharing, disk.Backing = mode, sharing, &own
	case *rawDisk:
		own := *file
		own.Sharing, disk.Backing = sharing, &own
		if own.CompatibilityMode != "physicalMode" {
			own.DiskMode = mode
		}
	}
}

// disksShowTheirAllocation, which is no limit and normal shares unless it was set. API, StorageIOAllocationInfo and SharesLevel.
func disksShowTheirAllocation(disk *types.VirtualDisk) {
	allocation := cmp.Or(disk.StorageIOAllocation, &types.StorageIOAllocationInfo{})
	allocation.Limit = cmp.Or(allocation.Limit, new(int64(-1)))
	shares := cmp.Or(allocation.Shares, &types.SharesInfo{Level: types.SharesLevelNormal})
	shares.Shares = cmp.Or(map[types.SharesLevel]int32{"low": 500, "normal": 1000, "high": 2000}[shares.Level], shares.Shares)
	allocation.Shares, disk.StorageIOAllocation, disk.Shares = shares, allocation, new(*shares)
}

// controllersListTheirDevices: API, VirtualController.device.
func controllersListTheirDevices(device types.BaseVirtualDevice, devices []types.BaseVirtualDevice) {
	typed, isController := device.(types.BaseVirtualController)
	if !isController {
		return
	}
	controller := typed.GetVirtualController()
	controller.Device = nil
	for _, other := range devices {
		if base := other.GetVirtualDevice(); base.ControllerKey == controller.Key {
			controller.Device = append(controller.Device, base.Key)
		}
	}
}

// datastoresListTheirVMs, also those that have only a disk there. API, Datastore.vm.
func (e *edit) datastoresListTheirVMs(disk *types.VirtualDisk) {
	if datastore, ok := e.inDatacenter(e.this, "datastore", fileOf(disk).Datastore).(*simulator.Datastore); ok {
		e.registry.AddReference(e.ctx, datastore, &datastore.Vm, e.this)
	}
}

// newNICsAreLabelledByTheirPlace, whatever label the request gave them. Reports.
func (e *edit) newNICsAreLabelledByTheirPlace(devices []types.BaseVirtualDevice) {
	const firstUnit = 7
	for _, change := range e.deviceChanges() {
		for _, nic := range nicsOf(devices) {
			if change.adds() && nic.Key == change.Device.GetVirtualDevice().Key {
				nic.DeviceInfo.GetDescription().Label = fmt.Sprint("Network adapter ", unitOf(&nic.VirtualDevice)-firstUnit+1)
			}
		}
	}
}
