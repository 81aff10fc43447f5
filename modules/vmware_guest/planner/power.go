package planner

import (
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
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
