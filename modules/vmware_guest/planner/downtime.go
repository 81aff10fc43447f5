package planner

import (
	"cmp"
	"slices"

	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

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
