package strict

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// staleEditsAreRefused: nothing is applied if the config has changed since it was read. API, VirtualMachineConfigSpec.changeVersion.
func staleEditsAreRefused(e *edit) *refusal {
	if e.existing != nil && e.spec.ChangeVersion != "" && e.spec.ChangeVersion != e.before.ChangeVersion {
		return refuse(&types.ConcurrentAccess{}, "Cannot complete operation due to concurrent modification by another operation.")
	}
	return nil
}

// running is true of a suspended VM too.
func (e *edit) running() bool {
	return e.existing != nil && e.existing.Runtime.PowerState != types.VirtualMachinePowerStatePoweredOff
}

func needsPowerOff(vm *simulator.VirtualMachine) *refusal {
	return refuse(&types.InvalidPowerState{RequestedState: types.VirtualMachinePowerStatePoweredOff, ExistingState: vm.Runtime.PowerState},
		"The attempted operation cannot be performed in the current state (%s).", vm.Runtime.PowerState)
}

// differs reports whether an optional value is given and is not the current one.
func differs[V comparable](given, current *V) bool {
	return given != nil && *given != *cmp.Or(current, new(V))
}

// runningVMsRefuseColdSettings: API, the three hot-plug fields of VirtualMachineConfigSpec and ReconfigVM_Task's InvalidPowerState.
// Reports name the other settings.
func runningVMsRefuseColdSettings(e *edit) *refusal {
	spec, before := e.spec, e.before
	flags := cmp.Or(spec.Flags, &before.Flags)
	cold := differs(spec.CpuHotAddEnabled, before.CpuHotAddEnabled) || differs(spec.CpuHotRemoveEnabled, before.CpuHotRemoveEnabled) ||
		differs(spec.MemoryHotAddEnabled, before.MemoryHotAddEnabled) || differs(spec.NumCoresPerSocket, before.Hardware.NumCoresPerSocket) ||
		differs(spec.NestedHVEnabled, before.NestedHVEnabled) || differs(spec.VPMCEnabled, before.VPMCEnabled) ||
		differs(flags.VvtdEnabled, before.Flags.VvtdEnabled) || differs(flags.VbsEnabled, before.Flags.VbsEnabled) ||
		cmp.Or(spec.GuestId, before.GuestId) != before.GuestId || cmp.Or(spec.Firmware, before.Firmware) != before.Firmware
	if cold && e.running() {
		return needsPowerOff(e.existing)
	}
	return nil
}

// hotPlugNeedsEnabling: memory is never removed from a running VM. API, ReconfigVM_Task's CpuHotPlugNotSupported and MemoryHotPlugNotSupported.
func hotPlugNeedsEnabling(e *edit) *refusal {
	if !e.running() {
		return nil
	}
	cpus, memory := e.spec.NumCPUs-e.before.Hardware.NumCPU, e.addedMemory()
	switch {
	case e.spec.NumCPUs != 0 && (cpus > 0 && !isTrue(e.before.CpuHotAddEnabled) || cpus < 0 && !isTrue(e.before.CpuHotRemoveEnabled)):
		return refuse(&types.CpuHotPlugNotSupported{}, "CPU hot plug is not supported for this virtual machine.")
	case memory < 0 || memory > 0 && !isTrue(e.before.MemoryHotAddEnabled):
		return refuse(&types.MemoryHotPlugNotSupported{}, "Memory hot plug is not supported for this virtual machine.")
	}
	return nil
}

func (e *edit) addedMemory() int64 {
	current := int64(e.before.Hardware.MemoryMB)
	return cmp.Or(e.spec.MemoryMB, current) - current
}

// hotAddedMemoryHasALimitAndAStep: API, VirtualMachineConfigInfo.hotPlugMemoryLimit and hotPlugMemoryIncrementSize.
func hotAddedMemoryHasALimitAndAStep(e *edit) *refusal {
	limit, step := e.before.HotPlugMemoryLimit, e.before.HotPlugMemoryIncrementSize
	if e.running() && e.addedMemory() > 0 && (limit > 0 && e.spec.MemoryMB > limit || step > 0 && e.addedMemory()%step != 0) {
		return invalidArgument("spec.memoryMB")
	}
	return nil
}

// powerOn boots a VM. Its guest then takes up to 16 times its memory, in steps of 128 MB, as reports say of most guests.
func (c *call) powerOn(vm *simulator.VirtualMachine) *refusal {
	if _, refused := c.run(vm.Self, &types.PowerOnVM_Task{This: vm.Self}); refused != nil {
		return refused
	}
	if isTrue(vm.Config.MemoryHotAddEnabled) {
		c.set(vm, "config.hotPlugMemoryLimit", 16*int64(vm.Config.Hardware.MemoryMB))
		c.set(vm, "config.hotPlugMemoryIncrementSize", int64(128))
	}
	c.automaticCoresAreAssigned(vm)
	c.startCustomization(vm)
	return nil
}

// typedKeys are keys of a .vmx file that have a field of their own in the spec.
var typedKeys = strings.Fields(`displayname annotation guestos firmware virtualhw.version uuid.bios numvcpus memsize
	vcpu.hotadd vcpu.hotremove mem.hotadd vhv.enable vpmc.enable uefi.secureboot.enabled`)

// typedKeysAreIgnored in extraConfig, silently. API, VirtualMachineConfigSpec.extraConfig.
func typedKeysAreIgnored(spec *types.VirtualMachineConfigSpec) {
	spec.ExtraConfig = slices.DeleteFunc(spec.ExtraConfig, func(option types.BaseOptionValue) bool {
		return slices.Contains(typedKeys, strings.ToLower(option.GetOptionValue().Key))
	})
}

// versionCountsOnlyAtCreation: later it takes UpgradeVM_Task. API, VirtualMachineConfigSpec.version.
func versionCountsOnlyAtCreation(spec *types.VirtualMachineConfigSpec) {
	spec.Version = ""
}

// unsetMembersStay fills a nested value of a spec from the current one. API, VirtualMachineConfigSpec.
func unsetMembersStay[V any](given, current *V) {
	if given == nil || current == nil {
		return
	}
	for field, member := range reflect.ValueOf(given).Elem().Fields() {
		if member.IsZero() {
			member.Set(reflect.ValueOf(current).Elem().FieldByIndex(field.Index))
		}
	}
}

// reconfigure applies a spec that the rules have let through.
func (c *call) reconfigure(vm *simulator.VirtualMachine, spec types.VirtualMachineConfigSpec) *refusal {
	if spec.Name != "" {
		if refused := c.rename(vm, spec.Name); refused != nil {
			return refused
		}
	}
	spec.Name, spec.ChangeVersion = "", ""
	if !c.user.Fixture {
		versionCountsOnlyAtCreation(&spec)
	}
	unsetMembersStay(spec.CpuAllocation, vm.Config.CpuAllocation)
	unsetMembersStay(spec.MemoryAllocation, vm.Config.MemoryAllocation)
	unsetMembersStay(spec.BootOptions, vm.Config.BootOptions)
	unsetMembersStay(spec.Flags, &vm.Config.Flags)
	e := &edit{c, &spec, vm.Config, vm}
	c.prepare(e)
	annotation, kept := vm.Config.Annotation, e.keptKeys()
	if _, refused := c.run(vm.Self, &types.ReconfigVM_Task{This: vm.Self, Spec: spec}); refused != nil {
		return refused
	}
	c.storeWhatTheSimulatorDrops(vm, spec, annotation)
	c.newDevicesGoLast(vm, kept)
	return nil
}

// prepare turns a spec into one that has the same effect on the simulator as the original has on vSphere.
func (c *call) prepare(e *edit) {
	typedKeysAreIgnored(e.spec)
	for _, change := range e.deviceChanges() {
		if disk, isDisk := change.Device.(*types.VirtualDisk); isDisk && change.adds() && change.FileOperation == "" {
			e.attachedDisksShowTheirFile(disk)
		}
		if nic := asNIC(change.Device); nic != nil && !change.removes() {
			nic.ExternalId = emptyElementsClear(nic.ExternalId, cmp.Or(asNIC(change.old), &types.VirtualEthernetCard{}).ExternalId)
			c.bindPort(change.Device)
		}
	}
	if e.spec.VAppConfig == nil {
		return
	}
	// The simulator looks for the key of a removed property in its info.
	properties := e.spec.VAppConfig.GetVmConfigSpec().Property
	for i := range properties {
		if key, removed := properties[i].RemoveKey.(int32); removed {
			properties[i].Info = &types.VAppPropertyInfo{Key: key}
		}
	}
	vAppPropertiesKeepWhatIsUnset(e)
}

func (c *call) storeWhatTheSimulatorDrops(vm *simulator.VirtualMachine, spec types.VirtualMachineConfigSpec, oldAnnotation string) {
	c.ctx.WithLock(vm, func() {
		vm.Config.Annotation = emptyElementsClear(spec.Annotation, oldAnnotation)
		vm.Config.VPMCEnabled = cmp.Or(spec.VPMCEnabled, vm.Config.VPMCEnabled)
		vm.Config.MaxMksConnections = cmp.Or(spec.MaxMksConnections, vm.Config.MaxMksConnections)
		coresAreAutomaticUnlessGiven(&vm.Config.Hardware, spec)
	})
}
