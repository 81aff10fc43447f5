package vmwareguestpowerstate

import (
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
	"settle/pkg/vsphere/vm/vmread"
)

// planPower is a pure function of the options and the VM, so check mode prints just what a real run does.
func planPower(want *options, target change.Target) change.Set {
	set := power.Plan(power.Options{State: want.State, Force: want.Force}, target)
	if len(set.Writes) > 0 {
		set.Include(checkHasPower(target))
		if want.State == power.StateShutdown && want.StateChangeTimeout > 0 {
			set.Writes[0].WaitAfter = power.Down(want.StateChangeTimeout)
		}
	}
	set.Include(checkQuestion(want, target, len(set.Writes) > 0))
	return set
}

func checkHasPower(target change.Target) (set change.Set) {
	if target.StaysTemplate {
		set.Refuse("", "%s is a template, which has no power", target.Path)
	}
	return set
}

// checkQuestion looks at a question that no answer has settled. vSphere changes no power while one is open.
func checkQuestion(want *options, target change.Target, writes bool) (set change.Set) {
	switch question := target.VM.Runtime.Question; {
	case question == nil:
	case writes || len(want.Answer) > 0:
		set.Refuse("", "%s. %s", questionWords(question), adviceFor(question))
	default:
		set.Warn("Its power is as wanted, but %s. %s.", questionWords(question), adviceFor(question))
	}
	return set
}

// answerable reports whether the VM was found waiting on a question that the task answers. The plan refuses the others.
func answerable(want *options, found vm.Found) bool {
	if found.VM.Runtime.Question == nil || found.ReadOnly != nil || vmread.OutOfTouch(found.VM) != "" {
		return false
	}
	_, _, fits := choose(want.Answer, found.VM.Runtime.Question)
	return fits
}
