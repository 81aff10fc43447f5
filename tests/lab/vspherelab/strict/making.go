package strict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/simulator/esx"
	"github.com/vmware/govmomi/vim25/types"
)

// create makes a VM in a folder, where the call places it. The result is its reference.
func (c *call) create(folder Ref, spec types.VirtualMachineConfigSpec) (any, *refusal) {
	stored, place := storedName(spec.Name), c.placement()
	if refused := c.namesAreUniqueInAFolder(folder, stored); refused != nil {
		return nil, refused
	}
	// The simulator cannot make the files of a name that has an escape.
	spec.Name = strings.ReplaceAll(stored, "%", "_")
	c.prepare(&edit{c, &spec, &types.VirtualMachineConfigInfo{}, nil})
	pool := cmp.Or(place.pool, &refsAt(place.compute(), "resourcePool")[0])
	made, refused := c.run(folder, &types.CreateVM_Task{This: folder, Config: spec, Pool: *pool, Host: place.chooseHost()})
	if refused != nil {
		return nil, refused
	}
	vm := c.vm(made.(Ref))
	c.setName(vm, stored)
	if !c.config.WholeSpecs {
		spec.VPMCEnabled, spec.MaxMksConnections = nil, 0
	}
	c.storeWhatTheSimulatorDrops(vm, spec, "")
	if pool.Type == "VirtualApp" {
		c.moveIntoVApp(vm, folder)
	}
	c.noteChange(vm.Self)
	return vm.Self, nil
}

// moveIntoVApp takes a VM out of its folder. The simulator needs the VM's parent, so that is only hidden from clients.
func (c *call) moveIntoVApp(vm *simulator.VirtualMachine, folder Ref) {
	c.set(vm, "parentVApp", *vm.ResourcePool)
	holder := c.registry.Get(folder).(*simulator.Folder)
	c.registry.RemoveReference(c.ctx, holder, &holder.ChildEntity, vm.Self)
}

// sourceConfig is what a clone starts from: the config of a snapshot, or of the VM. It is nil if that is missing.
func (c *call) sourceConfig(request *types.CloneVM_Task) *types.VirtualMachineConfigInfo {
	if request.Spec.Snapshot == nil {
		return c.vm(c.this).Config
	}
	if snapshot, exists := c.registry.Get(*request.Spec.Snapshot).(*simulator.VirtualMachineSnapshot); exists {
		return &snapshot.Config
	}
	return nil
}

// cloneEdits joins the two places where a clone's spec can change devices.
func cloneEdits(spec types.VirtualMachineCloneSpec) *types.VirtualMachineConfigSpec {
	edits := *cmp.Or(spec.Config, &types.VirtualMachineConfigSpec{})
	edits.DeviceChange = slices.Concat(spec.Location.DeviceChange, edits.DeviceChange)
	return &edits
}

func (c *call) clone(request *types.CloneVM_Task) (any, *refusal) {
	source := deepCopy(c.sourceConfig(request))
	if source == nil {
		return nil, invalidArgument("spec.snapshot")
	}
	made, refused := c.create(request.Folder, c.copySpec(request, source))
	if refused != nil {
		return nil, refused
	}
	vm := c.vm(made.(Ref))
	defer c.registry.AcquireLock(c.ctx, vm)()
	inherit(vm.Config, *source, request.Spec.Location)
	c.linkedClonesUseTheirParentsDatastores(vm)
	if refused = c.finishClone(vm, request.Spec); refused != nil {
		c.run(vm.Self, &types.Destroy_Task{This: vm.Self})
		made = nil
	}
	c.noteChange(vm.Self)
	return made, refused
}

// copySpec is a spec for a new VM that has the source's devices.
func (c *call) copySpec(request *types.CloneVM_Task, source *types.VirtualMachineConfigInfo) types.VirtualMachineConfigSpec {
	home := c.placement().datastore
	spec := types.VirtualMachineConfigSpec{
		Name: request.Name, Version: source.Version, GuestId: source.GuestId, NumCPUs: source.Hardware.NumCPU, MemoryMB: int64(source.Hardware.MemoryMB),
		Files: &types.VirtualMachineFileInfo{VmPathName: "[" + home + "]"},
	}
	for _, device := range deepCopy(source.Hardware.Device) {
		if object.VirtualDeviceList(esx.VirtualDevice).FindByKey(device.GetVirtualDevice().Key) != nil {
			// The simulator gives these to every VM.
			continue
		}
		change := &types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: device}
		if disk, isDisk := device.(*types.VirtualDisk); isDisk {
			move := locatorsWithoutAMoveTypeCopyAll(request.Spec.Location, disk.Key)
			change.FileOperation = types.VirtualDeviceConfigSpecFileOperationCreate
			clonesHaveTheirOwnDisks(disk, cmp.Or(c.datastoreName(move.datastore), home), move.format)
		}
		if nic := asNIC(device); nic != nil {
			clonesHaveTheirOwnAddresses(nic)
		}
		spec.DeviceChange = append(spec.DeviceChange, change)
	}
	return spec
}

// diskMove is what a clone does with one disk.
type diskMove struct {
	linked    bool
	datastore *Ref
	format    *types.VirtualDiskFlatVer2BackingInfo
}

// locatorsWithoutAMoveTypeCopyAll: a disk's locator does not take the spec's move type. API, VirtualMachineRelocateSpecDiskLocator.diskMoveType.
func locatorsWithoutAMoveTypeCopyAll(location types.VirtualMachineRelocateSpec, disk int32) (move diskMove) {
	moveType := location.DiskMoveType
	for _, locator := range location.Disk {
		if locator.DiskId == disk {
			moveType, move.datastore = locator.DiskMoveType, &locator.Datastore
			move.format, _ = locator.DiskBackingInfo.(*types.VirtualDiskFlatVer2BackingInfo)
		}
	}
	move.linked = moveType == string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	return move
}

// clonesHaveTheirOwnDisks: each is a new file, in the format that its locator gives. API, VirtualMachineRelocateDiskMoveOptions and diskBackingInfo.
func clonesHaveTheirOwnDisks(disk *types.VirtualDisk, datastore string, format *types.VirtualDiskFlatVer2BackingInfo) {
	backing := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
	backing.FileName, backing.Parent, backing.Uuid = "["+datastore+"]", nil, ""
	if format != nil {
		backing.ThinProvisioned, backing.EagerlyScrub = format.ThinProvisioned, format.EagerlyScrub
	}
}

// clonesHaveTheirOwnAddresses: a NIC gets a new port, and a new MAC address unless that was set by hand. API, VirtualEthernetCard.addressType.
func clonesHaveTheirOwnAddresses(nic *types.VirtualEthernetCard) {
	if !strings.EqualFold(nic.AddressType, "manual") {
		nic.MacAddress = ""
	}
	if connection := portOf(nic); connection != nil {
		connection.PortKey = ""
	}
}

// inherit gives a new VM the source's settings, and links the disks that are children of the source's.
func inherit(own *types.VirtualMachineConfigInfo, source types.VirtualMachineConfigInfo, location types.VirtualMachineRelocateSpec) {
	for _, device := range source.Hardware.Device {
		if disk, isDisk := device.(*types.VirtualDisk); isDisk && locatorsWithoutAMoveTypeCopyAll(location, disk.Key).linked {
			child := object.VirtualDeviceList(own.Hardware.Device).FindByKey(disk.Key).GetVirtualDevice()
			child.Backing.(*types.VirtualDiskFlatVer2BackingInfo).Parent = disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
		}
	}
	source.Name, source.Uuid, source.InstanceUuid, source.Files, source.CreateDate = own.Name, own.Uuid, own.InstanceUuid, own.Files, own.CreateDate
	source.Template, source.Tools, source.Hardware.Device = false, own.Tools, own.Hardware.Device
	*own = source
}

// linkedClonesUseTheirParentsDatastores, and are listed there. API, VirtualMachine.datastore and Datastore.vm.
func (c *call) linkedClonesUseTheirParentsDatastores(vm *simulator.VirtualMachine) {
	for _, device := range object.VirtualDeviceList(vm.Config.Hardware.Device).SelectByType(&types.VirtualDisk{}) {
		for file := device.GetVirtualDevice().Backing.(*flatDisk).Parent; file != nil; file = file.Parent {
			parent := &types.VirtualDisk{VirtualDevice: types.VirtualDevice{Backing: file}}
			if datastore, ok := c.inDatacenter(vm.Self, "datastore", fileOf(parent).Datastore).(*simulator.Datastore); ok {
				c.registry.AddReference(c.ctx, datastore, &datastore.Vm, vm.Self)
				c.registry.AddReference(c.ctx, vm, &vm.Datastore, datastore.Self)
			}
		}
	}
}

func (c *call) finishClone(vm *simulator.VirtualMachine, spec types.VirtualMachineCloneSpec) *refusal {
	edits := cloneEdits(spec)
	if !c.config.WholeSpecs {
		edits = &types.VirtualMachineConfigSpec{
			Uuid: edits.Uuid, InstanceUuid: edits.InstanceUuid, NumCPUs: edits.NumCPUs, MemoryMB: edits.MemoryMB,
			ExtraConfig: edits.ExtraConfig, DeviceChange: edits.DeviceChange,
		}
	}
	edits.Name = ""
	for _, change := range (&edit{c, edits, vm.Config, nil}).deviceChanges() {
		aimAtTheClone(change)
	}
	if refused := c.reconfigure(vm, *edits); refused != nil {
		return refused
	}
	if spec.Template {
		return c.templatesAreNeitherCustomizedNorStarted(vm)
	}
	if spec.Customization != nil {
		c.stagingDisconnectsNICs(vm, spec.Customization)
	}
	if spec.PowerOn {
		return c.powerOn(vm)
	}
	return nil
}

// templatesAreNeitherCustomizedNorStarted: such a clone is only marked. API, VirtualMachineCloneSpec.customization and powerOn.
func (c *call) templatesAreNeitherCustomizedNorStarted(vm *simulator.VirtualMachine) *refusal {
	_, refused := c.run(vm.Self, &types.MarkAsTemplate{This: vm.Self})
	return refused
}

// aimAtTheClone keeps an edit of one of the source's devices from giving the clone the source's file or address.
func aimAtTheClone(change deviceChange) {
	if disk, isDisk := change.Device.(*types.VirtualDisk); isDisk && change.old != nil {
		own := *change.old.GetVirtualDevice().Backing.(*types.VirtualDiskFlatVer2BackingInfo)
		if given, ok := disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo); ok {
			own.DiskMode = given.DiskMode
		}
		disk.Backing = &own
	}
	if nic, own := asNIC(change.Device), asNIC(change.old); nic != nil && own != nil && !strings.EqualFold(nic.AddressType, "manual") {
		nic.MacAddress = own.MacAddress
	}
}
