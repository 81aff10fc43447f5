package hardware

import (
	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
)

// Plan compares every option but the version and the SCSI type, which need writes and devices of their own.
func Plan(want Hardware, target change.Target) change.Set {
	return change.Merge(processors(want, target), memory(want, target), allocations(want, target), platform(want, target))
}

// coldSwitch plans a switch that needs the VM off. It returns the value for the spec, or nil.
func coldSwitch(set *change.Set, target change.Target, option string, wanted, current *bool) *bool {
	if !plan.Differs(&set.Differences, option, wanted, optional.IsTrue(current)) {
		return nil
	}
	set.NeedOff(target, option)
	return wanted
}

// hotChange refuses a change to a VM that is not off, unless it runs and allows that.
func hotChange(set *change.Set, target change.Target, option string, allowed *bool, switchName string) {
	if !optional.IsTrue(allowed) {
		set.NeedOffSince(target, option, switchName+" is off")
	} else if target.Power != change.On {
		set.NeedOff(target, option)
	}
}
