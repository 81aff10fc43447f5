package strict

import (
	"cmp"
	"slices"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// customization is one that has been staged on a VM and has not ended.
type customization struct {
	spec *types.CustomizationSpec
	// reconnect has the keys of the NICs that were to start connected.
	reconnect []int32
	// boot is the call that powered the VM on. It is nil until then.
	boot    *call
	started *time.Time
}

// stagingDisconnectsNICs, so that the guest does not boot on the network under its source's name and address. Reports.
func (c *call) stagingDisconnectsNICs(vm *simulator.VirtualMachine, spec *types.CustomizationSpec) {
	staged, devices := &customization{spec: spec}, deepCopy(vm.Config.Hardware.Device)
	for _, nic := range nicsOf(devices) {
		if nic.Connectable.StartConnected {
			nic.Connectable.StartConnected, staged.reconnect = false, append(staged.reconnect, nic.Key)
		}
	}
	c.staged[vm.Self] = staged
	c.set(vm, "config.hardware.device", devices)
	c.set(vm, "config.tools.pendingCustomization", "imcf-"+vm.Self.Value)
	c.set(vm, "guest.customizationInfo", types.GuestInfoCustomizationInfo{CustomizationStatus: "TOOLSDEPLOYPKG_PENDING"})
}

// onlySuccessReconnectsNICs: after a failure they stay off the network. Reports.
func (c *call) onlySuccessReconnectsNICs(vm *simulator.VirtualMachine, staged *customization) {
	devices := deepCopy(vm.Config.Hardware.Device)
	for _, nic := range nicsOf(devices) {
		if slices.Contains(staged.reconnect, nic.Key) {
			nic.Connectable.StartConnected, nic.Connectable.Connected = true, true
		}
	}
	c.set(vm, "config.hardware.device", devices)
}

// HoldCustomizations keeps each guest that boots from now on in the middle of its customization, until finish is called.
// With a reason, those customizations then fail.
func (l *Layer) HoldCustomizations() (finish func(reasonToFail string)) {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.holding = true
	return func(reasonToFail string) {
		l.writing.Lock()
		defer l.writing.Unlock()
		l.holding = false
		for ref, staged := range l.staged {
			if vm, c := l.vm(ref), staged.boot; vm != nil && c != nil {
				c.ctx.WithLock(vm, func() { c.endCustomization(vm, reasonToFail) })
			}
		}
	}
}

func (c *call) startCustomization(vm *simulator.VirtualMachine) {
	staged := c.staged[vm.Self]
	if staged == nil {
		return
	}
	staged.boot, staged.started = c, new(time.Now())
	c.set(vm, "guest.customizationInfo", types.GuestInfoCustomizationInfo{CustomizationStatus: "TOOLSDEPLOYPKG_RUNNING", StartTime: staged.started})
	c.post(vm, &types.CustomizationStartedEvent{})
	if !c.holding {
		c.endCustomization(vm, "")
	}
}

func (c *call) endCustomization(vm *simulator.VirtualMachine, reasonToFail string) {
	staged := c.staged[vm.Self]
	delete(c.staged, vm.Self)
	reasonToFail = cmp.Or(reasonToFail, autologonNeedsAPassword(staged.spec))
	if eachNICHasAMapping(customizing{staged.spec, len(vm.Guest.Net)}) != nil {
		reasonToFail = cmp.Or(reasonToFail, "NicSettingMismatch")
	}
	info := types.GuestInfoCustomizationInfo{CustomizationStatus: "TOOLSDEPLOYPKG_FAILED", StartTime: staged.started, EndTime: new(time.Now()), ErrorMsg: reasonToFail}
	var event types.BaseEvent = &types.CustomizationFailed{Reason: reasonToFail}
	if reasonToFail == "" {
		info.CustomizationStatus, event = "TOOLSDEPLOYPKG_SUCCEEDED", &types.CustomizationSucceeded{}
		c.onlySuccessReconnectsNICs(vm, staged)
		c.reportIdentity(vm, staged.spec)
	}
	c.set(vm, "config.tools.pendingCustomization", "")
	c.set(vm, "guest.customizationInfo", info)
	c.everyChangeMovesTheVersion(vm)
	c.post(vm, event)
}

// autologonNeedsAPassword: vCenter takes the spec, and the guest then fails. API, CustomizationGuiUnattended.autoLogon.
func autologonNeedsAPassword(spec *types.CustomizationSpec) (reasonToFail string) {
	if sysprep, windows := spec.Identity.(*types.CustomizationSysprep); windows && sysprep.GuiUnattended.AutoLogon {
		if password := sysprep.GuiUnattended.Password; password == nil || password.Value == "" {
			return "The administrator's password is blank, so the automatic logon failed."
		}
	}
	return ""
}

// reportIdentity does what VMware Tools does once the guest has its name and its fixed addresses. There is no DHCP.
func (c *call) reportIdentity(vm *simulator.VirtualMachine, spec *types.CustomizationSpec) {
	name := vm.Name
	if fixed, ok := guestName(spec).(*types.CustomizationFixedName); ok {
		name = fixed.Name
	}
	if _, windows := spec.Identity.(*types.CustomizationSysprep); windows {
		name = windowsNamesAreCut(name)
	}
	reported, nics, first := deepCopy(vm.Guest.Net), nicsOf(vm.Config.Hardware.Device), ""
	for i, mapping := range spec.NicSettingMap {
		fixed, isFixed := mapping.Adapter.Ip.(*types.CustomizationFixedIp)
		at := slices.IndexFunc(reported, func(nic types.GuestNicInfo) bool { return i < len(nics) && nic.DeviceConfigId == nics[i].Key })
		if isFixed && at >= 0 {
			reported[at].IpAddress, first = []string{fixed.IpAddress}, cmp.Or(first, fixed.IpAddress)
			reported[at].IpConfig = &types.NetIpConfigInfo{IpAddress: []types.NetIpConfigInfoIpAddress{{IpAddress: fixed.IpAddress}}}
		}
	}
	c.set(vm, "guest.net", reported)
	for _, root := range []string{"summary.guest.", "guest."} {
		c.set(vm, root+"hostName", name)
		c.set(vm, root+"ipAddress", first)
	}
}

func (c *call) post(vm *simulator.VirtualMachine, event types.BaseEvent) {
	event.GetEvent().Vm = &types.VmEventArgument{EntityEventArgument: types.EntityEventArgument{Name: vm.Name}, Vm: vm.Self}
	manager := c.registry.EventManager().Self
	c.simulate(manager, &types.PostEvent{This: manager, EventToPost: event})
}
