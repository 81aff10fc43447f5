package strict

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// methodPrivileges are what a method needs on the object that it is called on. From pyVmomi; for Destroy_Task and Rename_Task, from the API.
var methodPrivileges = map[string]string{
	"CreateFolder":               "Folder.Create",
	"CreateVM_Task":              "VirtualMachine.Inventory.Create",
	"CreateChildVM_Task":         "VirtualMachine.Inventory.Create",
	"Destroy_Task":               "VirtualMachine.Inventory.Delete",
	"UnregisterVM":               "VirtualMachine.Inventory.Unregister",
	"Rename_Task":                "VirtualMachine.Config.Rename",
	"UpgradeVM_Task":             "VirtualMachine.Config.UpgradeVirtualHardware",
	"PowerOnVM_Task":             "VirtualMachine.Interact.PowerOn",
	"PowerOffVM_Task":            "VirtualMachine.Interact.PowerOff",
	"ShutdownGuest":              "VirtualMachine.Interact.PowerOff",
	"ResetVM_Task":               "VirtualMachine.Interact.Reset",
	"RebootGuest":                "VirtualMachine.Interact.Reset",
	"SuspendVM_Task":             "VirtualMachine.Interact.Suspend",
	"CustomizeVM_Task":           "VirtualMachine.Provisioning.Customize",
	"MarkAsTemplate":             "VirtualMachine.Provisioning.MarkAsTemplate",
	"MarkAsVirtualMachine":       "VirtualMachine.Provisioning.MarkAsVM",
	"GetCustomizationSpec":       "VirtualMachine.Provisioning.ReadCustSpecs",
	"CreateSnapshot_Task":        "VirtualMachine.State.CreateSnapshot",
	"RelocateVM_Task":            "Resource.ColdMigrate",
	"SetCustomValue":             "Global.SetCustomField",
	"AddCustomFieldDef":          "Global.ManageCustomFields",
	"DoesCustomizationSpecExist": "VirtualMachine.Provisioning.ReadCustSpecs",
}

// callsNeedTheirPrivileges refuses a call before it has a task. It knows the methods that manage VMs and their folders.
func callsNeedTheirPrivileges(c *call) *refusal {
	if c.user.Administrator {
		return nil
	}
	needs := append(c.methodNeeds(), c.addedNeeds()...)
	if e := c.edit(); e != nil {
		needs = append(needs, e.fieldsNeedTheirPrivileges()...)
	}
	missing := slices.DeleteFunc(needs, func(needed need) bool { return c.holds(needed.object, needed.privilege) })
	if len(missing) > 0 {
		return denial(missing...)
	}
	return nil
}

// methodNeeds: API, the description and the parameters of each method.
func (c *call) methodNeeds() (needs []need) {
	if privilege, listed := methodPrivileges[c.method]; listed {
		needs = append(needs, need{c.this, privilege})
	}
	switch request := c.request.(type) {
	case *types.GetCustomizationSpec, *types.DoesCustomizationSpecExist, *types.AddCustomFieldDef:
		needs[0].object = c.root
	case *types.Destroy_Task:
		if c.this.Type == "Folder" {
			return []need{{c.this, "Folder.Delete"}}
		}
		if c.this.Type == "ResourcePool" {
			return c.poolRemovalNeeds()
		}
	case *types.CreateContainerView:
		return []need{{request.Container, systemView}}
	case *types.SetField:
		return []need{{request.Entity, "Global.SetCustomField"}}
	case *types.CreateVM_Task, *types.CreateChildVM_Task:
		place := c.placement()
		return slices.Concat(needs, []need{{*place.pool, "Resource.AssignVMToPool"}}, c.spaceOn(place.datastore))
	case *types.MarkAsVirtualMachine:
		return append(needs, need{request.Pool, "Resource.AssignVMToPool"})
	case *types.RelocateVM_Task:
		return append(needs, c.relocateNeeds(request.Spec)...)
	case *types.CloneVM_Task:
		return c.cloneNeeds(request)
	}
	return needs
}

func (c *call) spaceOn(datastore string) []need {
	if found := c.inDatacenter(c.this, "datastore", datastore); found != nil {
		return []need{{found.Reference(), "Datastore.AllocateSpace"}}
	}
	return nil
}

func (c *call) relocateNeeds(spec types.VirtualMachineRelocateSpec) (needs []need) {
	if c.vm(c.this).Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn {
		needs = append(needs, need{c.this, "Resource.HotMigrate"})
	}
	if spec.Pool != nil {
		needs = append(needs, need{*spec.Pool, "Resource.AssignVMToPool"})
	}
	return append(needs, c.spaceOn(c.datastoreName(spec.Datastore))...)
}

func (c *call) cloneNeeds(request *types.CloneVM_Task) []need {
	type kinds struct{ fromTemplate, toTemplate bool }
	spec, place := request.Spec, c.placement()
	source := cmp.Or(c.vm(c.this).Config, &types.VirtualMachineConfigInfo{})
	onSource := map[kinds]string{{false, false}: "Clone", {false, true}: "CreateTemplateFromVM", {true, false}: "DeployTemplate", {true, true}: "CloneTemplate"}
	needs := []need{
		{c.this, "VirtualMachine.Provisioning." + onSource[kinds{source.Template, spec.Template}]},
		{request.Folder, "VirtualMachine.Inventory.CreateFromExisting"},
	}
	if source.KeyId != nil {
		needs = append(needs, need{c.this, "Cryptographer.Clone"})
	}
	if spec.Customization != nil {
		needs = append(needs, need{c.this, "VirtualMachine.Provisioning.Customize"})
	}
	if !spec.Template && place.pool != nil {
		needs = append(needs, need{*place.pool, "Resource.AssignVMToPool"})
	}
	for _, locator := range spec.Location.Disk {
		needs = append(needs, need{locator.Datastore, "Datastore.AllocateSpace"})
	}
	return append(needs, c.spaceOn(place.datastore)...)
}

const configPrivilege = "VirtualMachine.Config."

// fieldPrivileges lists the fields of VirtualMachineConfigSpec by the privilege that its comments give.
// For the annotation those say Rename, but ReconfigVM_Task names the privilege of its own.
var fieldPrivileges = []struct{ privilege, fields string }{
	{configPrivilege + "Rename", "Name"},
	{configPrivilege + "Annotation", "Annotation"},
	{configPrivilege + "CPUCount", "NumCPUs CpuHotAddEnabled CpuHotRemoveEnabled"},
	{configPrivilege + "Memory", "MemoryMB MemoryHotAddEnabled"},
	{configPrivilege + "Settings", "Uuid InstanceUuid GuestId AlternateGuestName Files Tools Flags PowerOpInfo BootOptions NestedHVEnabled VPMCEnabled"},
	{configPrivilege + "Resource", "CpuAllocation MemoryAllocation LatencySensitivity CpuAffinity MemoryReservationLockedToMax"},
	{configPrivilege + "AdvancedConfig", "ExtraConfig"},
	{configPrivilege + "SwapPlacement", "SwapPlacement"},
	{configPrivilege + "ChangeTracking", "ChangeTrackingEnabled"},
	{configPrivilege + "MksControl", "MaxMksConnections GuestAutoLockEnabled"},
	{"VApp.ApplicationConfig", "VAppConfigRemoved"},
}

// neededAtCreation are the only privileges of a config spec that a new VM needs. It needs them on its folder. API, CreateVM_Task.
var neededAtCreation = strings.Fields("AddNewDisk AddExistingDisk AdvancedConfig SwapPlacement ChangeTracking")

// fieldsNeedTheirPrivileges: API, VirtualMachineConfigSpec and ReconfigVM_Task.
func (e *edit) fieldsNeedTheirPrivileges() (needs []need) {
	privileges := e.vAppPrivileges()
	for _, row := range fieldPrivileges {
		if slices.ContainsFunc(strings.Fields(row.fields), func(field string) bool { return !reflect.ValueOf(*e.spec).FieldByName(field).IsZero() }) {
			privileges = append(privileges, row.privilege)
		}
	}
	for _, change := range e.deviceChanges() {
		privileges = append(privileges, change.privileges()...)
		needs = append(needs, e.backingNeeds(change)...)
	}
	object := e.this
	if clone, cloning := e.request.(*types.CloneVM_Task); cloning {
		object = clone.Folder
	}
	for _, privilege := range privileges {
		if e.existing != nil || slices.Contains(neededAtCreation, strings.TrimPrefix(privilege, configPrivilege)) {
			needs = append(needs, need{object, privilege})
		}
	}
	return needs
}

// privileges are those that a change of a device needs on its VM. API, VirtualMachineConfigSpec.deviceChange.
func (d deviceChange) privileges() (privileges []string) {
	_, isDisk := d.Device.(*types.VirtualDisk)
	switch {
	case isDisk && d.adds() && d.FileOperation == "":
		return []string{configPrivilege + "AddExistingDisk"}
	case isDisk && d.adds():
		return []string{configPrivilege + "AddNewDisk"}
	case isDisk && d.removes():
		return []string{configPrivilege + "RemoveDisk"}
	case d.old == nil || d.removes():
		return []string{configPrivilege + "AddRemoveDevice"}
	}
	device, old := d.Device.GetVirtualDevice(), d.old.GetVirtualDevice()
	if _, isDrive := d.Device.(*types.VirtualCdrom); !isDrive {
		privileges = append(privileges, configPrivilege+"EditDevice")
	} else if !reflect.DeepEqual(device.Backing, old.Backing) {
		privileges = append(privileges, "VirtualMachine.Interact.SetCDMedia")
	}
	if differs(device.Connectable, old.Connectable) {
		privileges = append(privileges, "VirtualMachine.Interact.DeviceConnection")
	}
	if d.growsDisk() {
		privileges = append(privileges, configPrivilege+"DiskExtend")
	}
	return privileges
}

// backingNeeds: space for a disk that is made or grows, and the network of a NIC whose backing is set. API, ReconfigVM_Task and deviceChange.
func (e *edit) backingNeeds(change deviceChange) []need {
	if _, isDisk := change.Device.(*types.VirtualDisk); isDisk && (change.adds() && change.FileOperation != "" || change.growsDisk() && e.existing != nil) {
		return e.spaceOn(cmp.Or(fileOf(change.Device).Datastore, e.homeDatastore()))
	}
	if network := e.networkOf(change.Device); network != nil && !change.removes() {
		return []need{{network.Reference(), "Network.Assign"}}
	}
	return nil
}

func (e *edit) homeDatastore() string {
	if e.existing == nil {
		return e.placement().datastore
	}
	return datastoreIn(e.before.Files.VmPathName)
}

func (c *call) networkOf(device types.BaseVirtualDevice) mo.Reference {
	switch backing := device.GetVirtualDevice().Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		return c.inDatacenter(c.this, "network", backing.DeviceName)
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		return c.registry.Get(Ref{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey})
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		for _, network := range c.registry.AllReference("OpaqueNetwork") {
			if property(network, "summary.opaqueNetworkId") == backing.OpaqueNetworkId {
				return network
			}
		}
	}
	return nil
}

// vAppPrivileges: a property's value needs one privilege, and all else about it another. API, VAppPropertyInfo and VmConfigSpec.property.
func (e *edit) vAppPrivileges() (privileges []string) {
	if e.spec.VAppConfig == nil {
		return nil
	}
	current := cmp.Or[types.BaseVmConfigInfo](e.before.VAppConfig, &types.VmConfigInfo{}).GetVmConfigInfo().Property
	for _, change := range e.spec.VAppConfig.GetVmConfigSpec().Property {
		var old types.VAppPropertyInfo
		given := *cmp.Or(change.Info, &old)
		if i := slices.IndexFunc(current, func(property types.VAppPropertyInfo) bool { return property.Key == given.Key }); i >= 0 {
			old = current[i]
		}
		if change.Operation != types.ArrayUpdateOperationRemove && emptyElementsClear(given.Value, old.Value) != old.Value {
			privileges = append(privileges, "VApp.InstanceConfig")
		}
		unsetMembersStay(&given, &old)
		given.Value = old.Value
		if change.Operation != types.ArrayUpdateOperationEdit || !reflect.DeepEqual(given, old) {
			privileges = append(privileges, "VApp.ApplicationConfig")
		}
	}
	return privileges
}

// policiesNeedAPrivilege is the handler of the storage policy service. Its reference gives StorageProfile.View for each query.
func (l *Layer) policiesNeedAPrivilege(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	if ctx.Session == nil || method.Name == "PbmRetrieveServiceContent" {
		return nil, nil
	}
	const privilege = "StorageProfile.View"
	if c := (&call{Layer: l, user: l.user(ctx.Session.UserName)}); c.user != nil && !c.holds(l.root, privilege) {
		return nil, newerElementsAreLeftOut(denial(need{l.root, privilege}).Fault, l.version)
	}
	return nil, nil
}
