package planner

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/power"
)

// stopsForEdits reports whether the state takes the VM down, so that the edits go after that.
func stopsForEdits(want *Options, p *Plan) bool {
	if p.Target.Power == change.Off {
		return false
	}
	if want.State == power.StateRestarted {
		return p.NeedsDowntime
	}
	return want.cutsPower()
}

func (p *Plan) stopThenEdit(want *Options, seen *Observed) {
	if want.State == power.StateRestarted {
		p.add(power.CheckLeavingSuspension(want.powerOptions(), p.Target))
		p.addPower(power.Off(p.Target), want, seen)
		p.addEdits(want, seen)
		p.addPower(power.On(p.Target), want, seen)
		return
	}
	p.changePower(want, seen)
	p.addEdits(want, seen)
	if len(p.Writes) > 1 && want.State == power.StateShutdown {
		p.Writes[0].WaitAfter = power.Down(want.ShutdownSeconds())
	}
}

// changePower adds the way to the wanted state. State present starts a VM only to wait for its customization.
func (p *Plan) changePower(want *Options, seen *Observed) {
	if want.State == StatePresent {
		if want.WaitForCustomization && optional.IsTrue(want.Customization.ExistingVM) && p.customizationAhead() && p.Target.Power == change.Off {
			p.addPower(power.On(p.Target), want, seen)
		}
		return
	}
	if softensPowerCut(want) && p.Target.Power == change.On {
		p.stopGently(want, seen)
		return
	}
	set := power.Plan(want.powerOptions(), p.Target)
	if want.State == power.StateShutdown && want.StateChangeTimeout > 0 && len(set.Writes) > 0 {
		set.Writes[0].WaitAfter = power.Down(want.StateChangeTimeout)
	}
	p.addPower(set, want, seen)
}

func (p *Plan) startNewVM(want *Options, seen *Observed) {
	if want.startsNewVM() && p.Target.Power != change.On {
		p.addPower(power.On(p.Target), want, seen)
	}
}

// addPower adds a change of power, and what goes with it if it starts the VM.
func (p *Plan) addPower(set change.Set, want *Options, seen *Observed) {
	before := p.Target.Power
	p.add(set)
	p.Target.Power = power.After(set, before)
	if before == change.On || p.Target.Power != change.On {
		return
	}
	isNew := p.Target.Origin != change.Existing
	if p.Target.StaysTemplate || p.Plans(change.OpMarkTemplate) || isNew && optional.IsTrue(want.IsTemplate) {
		p.Refuse("", "a template cannot be powered on; make it a VM with is_template: false and reconfigure: true, or drop the state and the waits")
	}
	if before != change.Suspended && (want.Edits() || isNew || seen.Created) {
		p.connectAfterStart(want, seen)
	}
}

// The values of the option downtime.
const (
	downtimeNever    = "never"
	downtimeGraceful = "graceful"
	downtimeHard     = "hard"
)

// needsDowntime reports whether the task has an edit that the VM must be off for, and the VM is not off.
func needsDowntime(want *Options, seen *Observed) bool {
	return want.Edits() && seen.VM.Runtime.PowerState != change.Off && planEdits(want, seen, seen.VM).NeedsPowerOff()
}

// allowsDowntime reports whether the option downtime, and not the state, takes the VM down for such an edit.
// A suspended VM is left to the state, since neither its guest nor its memory could be brought back.
func allowsDowntime(want *Options, seen *Observed) bool {
	allowed := want.Downtime == downtimeGraceful || want.Downtime == downtimeHard && want.State != power.StateShutdown
	return allowed && seen.VM.Runtime.PowerState == change.On
}

// forbidsPowerCut reports whether the option downtime keeps the state from cutting the power for such an edit.
func forbidsPowerCut(want *Options) bool {
	return want.Downtime == downtimeGraceful || want.Downtime == downtimeNever && want.State == power.StateRestarted
}

// softensPowerCut reports whether the state would cut the power, and the option downtime asks for a shutdown in its place.
func softensPowerCut(want *Options) bool {
	return want.Downtime == downtimeGraceful && (want.State == power.StateOff || want.State == power.StateRestarted)
}

// stopGently reaches such a state for a VM that runs and gets no edits.
func (p *Plan) stopGently(want *Options, seen *Observed) {
	p.takeDown(want, seen)
	if want.State == power.StateRestarted {
		p.RestoresPower = true
		p.addPower(power.On(p.Target), want, seen)
	}
}

// takeDown stops a running VM as the option downtime says.
func (p *Plan) takeDown(want *Options, seen *Observed) {
	set := power.Off(p.Target)
	if want.Downtime == downtimeGraceful {
		set = power.ShutDown(p.Target)
		set.Writes[0].WaitAfter = power.Down(want.ShutdownSeconds())
		if !vm.ToolsRun(seen.VM.Guest) {
			set.Refuse("downtime", "graceful needs VMware Tools, which is not running in the guest; start it, or give downtime: hard if the guest may lose power")
		}
	}
	p.addPower(set, want, seen)
}

// editAndBringBack edits a VM that this run takes down, and starts it again unless the task wants it off or a template.
func (p *Plan) editAndBringBack(want *Options, seen *Observed) {
	p.RestoresPower = !want.cutsPower()
	p.addEdits(want, seen)
	becomesTemplate := want.State == StatePresent && (p.Plans(change.OpMarkTemplate) || p.Target.StaysTemplate)
	if !p.RestoresPower || becomesTemplate {
		return
	}
	p.addPower(power.On(p.Target), want, seen)
	// The start stands in for a reset or a reboot.
	if !slices.Contains([]string{power.StateRestarted, power.StateReboot}, want.State) {
		p.changePower(want, seen)
	}
}

// ShutdownSeconds is how long the guest has to shut down when edits follow.
func (o *Options) ShutdownSeconds() int64 {
	return cmp.Or(o.StateChangeTimeout, o.TaskTimeout)
}

// downtimeAdvice says how to get an edit past a VM that is not off.
func downtimeAdvice(want *Options, suspended bool) string {
	switch {
	case want.Downtime == downtimeNever:
		return "That needs downtime, and downtime is never"
	case want.Downtime != "" && suspended:
		return "downtime takes down only a VM that runs, so resume this one first"
	}
	return "Use state shutdownguest with reconfigure: true, which lets the guest shut down before the change, or downtime: graceful, which also starts it again. " +
		"Power it off first, or use state poweredoff or restarted with reconfigure: true, only if the guest may lose power"
}

// Staging a guest customization turns each NIC's startConnected off, and the host connects the NICs once the guest
// has its own name and address. To connect one sooner would put a copy of the template on the network.

// customizationStaged reports whether the VM has a customization that is pending or running.
func (p *Plan) customizationStaged(seen *Observed) bool {
	return seen.Customized || vm.CustomizationStaged(p.Target)
}

// stagesCustomization reports whether a planned write stages one.
func (p *Plan) stagesCustomization() bool {
	return slices.ContainsFunc(p.Writes, func(write change.Write) bool {
		clone, cloned := write.Request.(*types.CloneVM_Task)
		return write.Op == change.OpCustomize || cloned && clone.Spec.Customization != nil
	})
}

func (p *Plan) nicOptions(want *Options, seen *Observed) nic.Options {
	return nic.Options{
		Networks: want.Networks, Moves: p.Plans(change.OpRelocate),
		Staged: p.customizationStaged(seen), WaitsForCustomization: want.WaitForCustomization,
	}
}

// connectAfterStart adds a deferred write for the connections that power-on, or the customization after it, leaves wrong.
func (p *Plan) connectAfterStart(want *Options, seen *Observed) {
	write := change.Write{Op: change.OpReconfig, Deferred: true}
	var set change.Set
	var needed bool
	if staged := p.customizationStaged(seen); staged || p.stagesCustomization() {
		set, needed = nic.AfterCustomization(want.Networks, want.WaitForCustomization, staged && !seen.Created)
		write.WaitBefore = new(p.customizationGoal(want, seen))
	} else {
		set = nic.AfterStart(want.Networks, p.Target)
		needed = len(set.Differences) > 0
	}
	if needed {
		set.Add(write)
	}
	p.add(set)
}
