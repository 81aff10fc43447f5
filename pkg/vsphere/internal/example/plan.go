package example

import (
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/power"
	"settle/pkg/wait"
)

// plan is a pure function of the options and the VM, so check mode prints just what a real run does.
func plan(want *Options, target change.Target) change.Set {
	set := power.Plan(power.Options{State: want.State, Force: want.Force}, target)
	if len(set.Writes) == 0 {
		return set
	}
	if target.StaysTemplate {
		set.Refuse("", "%s is a template, which has no power", target.Path)
	}
	if want.State == power.StateShutdown {
		// vSphere answers as soon as it has asked the guest.
		set.Writes[0].WaitAfter = &change.Goal{Op: change.OpPower, Until: change.PoweredOff, Limit: wait.Seconds(want.Timeout)}
	}
	return set
}
