package guest

import (
	"cmp"
	"errors"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

const (
	powerOn        = types.VirtualMachinePowerStatePoweredOn
	powerOff       = types.VirtualMachinePowerStatePoweredOff
	powerSuspended = types.VirtualMachinePowerStateSuspended
)

// errNoTrace is the effect of a write that leaves no mark to read.
var errNoTrace = errors.New("the VM does not show whether it happened")

func powerWords(state types.VirtualMachinePowerState) string {
	return strings.Replace(strings.ToLower(string(state)), "powered", "powered ", 1)
}

// stopsForEdits reports whether the state takes the VM down, so that the edits go after that.
func (p *planner) stopsForEdits() bool {
	if p.power == powerOff {
		return false
	}
	if p.want.State == stateRestarted {
		return trial(p.want, p.seen, p.vm).needsPowerOff()
	}
	return p.want.State == stateOff || p.want.State == stateShutdown
}

func (p *planner) stopThenEdit() {
	if p.want.State == stateRestarted {
		p.checkLeavingSuspension()
		p.powerOff()
		p.edits()
		p.powerOn()
		return
	}
	p.changePower()
	p.edits()
	if len(p.steps) > 1 && p.want.State == stateShutdown {
		p.steps[0].then = new(offGoal(cmp.Or(p.want.StateChangeTimeout, p.want.TaskTimeout)))
	}
}

func (p *planner) checkLeavingSuspension() {
	if p.power == powerSuspended && p.want.State != stateSuspended && !p.want.Force {
		p.refuse("state", "%s needs force: true, since the VM is suspended", p.want.State)
	}
}

// changePower plans the way from the present power state to the wanted one.
func (p *planner) changePower() {
	state := p.want.State
	if state == statePresent {
		if p.want.WaitForCustomization && isTrue(p.want.Customization.ExistingVM) && p.customizationAhead() && p.power == powerOff {
			p.powerOn()
		}
		return
	}
	p.checkLeavingSuspension()
	switch {
	case state == stateOff && p.power != powerOff:
		p.powerOff()
	case (state == stateOn || state == stateRestarted) && p.power != powerOn:
		p.powerOn()
	case state == stateRestarted:
		p.differ("power", stateOn, stateRestarted)
		p.add(step{op: opPower, request: &types.ResetVM_Task{This: p.vm.Self}, effect: p.resetEffect})
	case state == stateSuspended && p.power == powerOn:
		p.powerStep(&types.SuspendVM_Task{This: p.vm.Self}, powerSuspended)
	case (state == stateSuspended || state == stateReboot) && p.power == powerOff:
		p.warn("State %s does nothing to a VM that is powered off.", state)
	case (state == stateShutdown || state == stateReboot) && p.power != powerOff:
		p.askGuest()
	}
}

func (p *planner) startNewVM() {
	if p.want.startsNewVM() && p.power != powerOn {
		p.powerOn()
	}
}

func (p *planner) powerOn() {
	if p.staysTemplate() || p.planned(opMarkTemplate) || p.origin != existingVM && isTrue(p.want.IsTemplate) {
		p.refuse("", "a template cannot be powered on; make it a VM with is_template: false and reconfigure: true, or drop the state and the waits")
	}
	resumes := p.power == powerSuspended
	p.powerStep(&types.PowerOnVM_Task{This: p.vm.Self}, powerOn)
	if !resumes && (p.want.edits() || p.origin != existingVM || p.seen.fresh) {
		p.connectAfterStart()
	}
}

func (p *planner) powerOff() {
	p.powerStep(&types.PowerOffVM_Task{This: p.vm.Self}, powerOff)
}

func (p *planner) powerStep(request any, to types.VirtualMachinePowerState) {
	p.differ("power", strings.ToLower(string(p.power)), strings.ToLower(string(to)))
	p.power = to
	p.add(step{op: opPower, request: request, effect: func(vm *vsphere.VM) (ansible.Effect, error) {
		switch {
		case vm == nil:
			return ansible.NoEffect, errVMGone
		case vm.Runtime.PowerState == to:
			return ansible.FullEffect, nil
		}
		return ansible.NoEffect, nil
	}})
}

// resetEffect cannot rule a reset out, since a host need not give a reset VM a new boot time.
func (p *planner) resetEffect(vm *vsphere.VM) (ansible.Effect, error) {
	switch {
	case vm == nil:
		return ansible.NoEffect, errVMGone
	case vm.Runtime.PowerState != powerOn:
		return ansible.PartialEffect, nil
	case vm.Runtime.BootTime != nil && p.vm.Runtime.BootTime != nil && vm.Runtime.BootTime.After(*p.vm.Runtime.BootTime):
		return ansible.FullEffect, nil
	}
	return ansible.NoEffect, errNoTrace
}

func (p *planner) askGuest() {
	if p.power == powerSuspended {
		p.refuse("state", "%s needs a running VM, and this one is suspended", p.want.State)
	} else if !toolsRunning(p.vm) {
		p.refuse("state", "%s needs VMware Tools, which is not running in the guest", p.want.State)
	}
	if p.want.State == stateReboot {
		p.differ("power", stateOn, "rebooted")
		p.add(step{op: opPower, request: &types.RebootGuest{This: p.vm.Self}})
		return
	}
	p.differ("power", stateOn, stateOff)
	p.power = powerOff
	shutdown := step{op: opPower, request: &types.ShutdownGuest{This: p.vm.Self}, effect: func(vm *vsphere.VM) (ansible.Effect, error) {
		if vm != nil && vm.Runtime.PowerState == powerOff {
			return ansible.FullEffect, nil
		}
		return ansible.NoEffect, errNoTrace
	}}
	if p.want.StateChangeTimeout > 0 {
		shutdown.then = new(offGoal(p.want.StateChangeTimeout))
	}
	p.add(shutdown)
}

func toolsRunning(vm *vsphere.VM) bool {
	return vm.Guest != nil && vm.Guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
}
