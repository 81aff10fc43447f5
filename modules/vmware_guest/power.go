package vmwareguest

import (
	"settle/pkg/optional"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

// stopsForEdits reports whether the state takes the VM down, so that the edits go after that.
func stopsForEdits(want *options, p *plan) bool {
	if p.target.Power == change.Off {
		return false
	}
	if want.State == power.StateRestarted {
		return p.needsDowntime
	}
	return want.cutsPower()
}

func (p *plan) stopThenEdit(want *options, seen *observed) {
	if want.State == power.StateRestarted {
		p.add(power.CheckLeavingSuspension(want.powerOptions(), p.target))
		p.addPower(power.Off(p.target), want, seen)
		p.addEdits(want, seen)
		p.addPower(power.On(p.target), want, seen)
		return
	}
	p.changePower(want, seen)
	p.addEdits(want, seen)
	if len(p.Writes) > 1 && want.State == power.StateShutdown {
		p.Writes[0].WaitAfter = power.Down(want.shutdownSeconds())
	}
}

// changePower adds the way to the wanted state. State present starts a VM only to wait for its customization.
func (p *plan) changePower(want *options, seen *observed) {
	if want.State == statePresent {
		if want.WaitForCustomization && optional.IsTrue(want.Customization.ExistingVM) && p.customizationAhead() && p.target.Power == change.Off {
			p.addPower(power.On(p.target), want, seen)
		}
		return
	}
	if softensPowerCut(want) && p.target.Power == change.On {
		p.stopGently(want, seen)
		return
	}
	set := power.Plan(want.powerOptions(), p.target)
	if want.State == power.StateShutdown && want.StateChangeTimeout > 0 && len(set.Writes) > 0 {
		set.Writes[0].WaitAfter = power.Down(want.StateChangeTimeout)
	}
	p.addPower(set, want, seen)
}

func (p *plan) startNewVM(want *options, seen *observed) {
	if want.startsNewVM() && p.target.Power != change.On {
		p.addPower(power.On(p.target), want, seen)
	}
}

// addPower adds a change of power, and what goes with it if it starts the VM.
func (p *plan) addPower(set change.Set, want *options, seen *observed) {
	before := p.target.Power
	p.add(set)
	p.target.Power = power.After(set, before)
	if before == change.On || p.target.Power != change.On {
		return
	}
	isNew := p.target.Origin != change.Existing
	if p.target.StaysTemplate || p.Plans(change.OpMarkTemplate) || isNew && optional.IsTrue(want.IsTemplate) {
		p.Refuse("", "a template cannot be powered on; make it a VM with is_template: false and reconfigure: true, or drop the state and the waits")
	}
	if before != change.Suspended && (want.edits() || isNew || seen.created) {
		p.connectAfterStart(want, seen)
	}
}
