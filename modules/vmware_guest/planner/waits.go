package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/gueststate"
)

// The names of the waits, as op gives them.
const (
	opWaitForIP            = "wait_for_ip"
	opWaitForNewGuest      = "customization"
	opWaitForExistingGuest = "wait_for_customize_exist"
)

// addWaits adds the waits that end a run.
func (p *Plan) addWaits(want *Options, seen *Observed) {
	failed := vm.CustomizationStatus(seen.VM) == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_FAILED
	isTemplate := p.Target.StaysTemplate || p.Plans(change.OpMarkTemplate)
	switch {
	case !want.waits():
	case want.WaitForCustomization && failed && !seen.Created && !p.customizationAhead():
		p.hopeless = gueststate.Hopeless(opWaitForExistingGuest, gueststate.CauseCustomizationFailed, seen.VM, fmt.Errorf(
			"the guest's last customization failed: %s. Make the VM anew, or customize it again with customization.existing_vm; "+
				"if the guest has been repaired, leave out wait_for_customization",
			cmp.Or(strings.TrimRight(seen.VM.Guest.CustomizationInfo.ErrorMsg, ". "), "vSphere gives no reason")))
	case p.Target.Power == change.On:
		p.waitForGuest(want, seen)
	case want.Stops() || isTemplate:
		p.warnOfNoGuest()
	default:
		op, option := opWaitForIP, "wait_for_ip_address"
		if !want.WaitForIP {
			op, option = opWaitForExistingGuest, "wait_for_customization"
		}
		p.hopeless = gueststate.Hopeless(op, gueststate.CauseNotRunning, seen.VM, fmt.Errorf(
			"the VM is %s, and state %s does not start it. Give state: poweredon, or leave out %s if the VM is meant to be off",
			change.PowerWords(p.Target.Power), want.State, option))
	}
}

func (p *Plan) warnOfNoGuest() {
	p.Warn("The VM is %s, so there is nothing for wait_for_ip_address or wait_for_customization to wait for.",
		change.PowerWords(p.Target.Power))
}

func (p *Plan) waitForGuest(want *Options, seen *Observed) {
	if want.WaitForCustomization {
		p.waitForCustomization(want, seen)
	}
	reported := seen.VM.Guest != nil && vm.UsableAddress(seen.VM.Guest) != ""
	if want.WaitForIP && (!reported || len(p.Goals) > 0 || p.Plans(change.OpPower)) {
		p.Goals = append(p.Goals, change.Goal{Op: opWaitForIP, Until: change.HasAddress, Limit: clock.Seconds(want.WaitForIPTimeout)})
	}
}

func (p *Plan) waitForCustomization(want *Options, seen *Observed) {
	switch {
	case slices.ContainsFunc(p.Writes, func(write change.Write) bool { return write.WaitBefore != nil }):
		// The write that connects the NICs has waited already.
	case p.customizationAhead() || seen.Customized || vm.CustomizationStaged(p.Target):
		p.Goals = append(p.Goals, p.customizationGoal(want, seen))
	}
}

// customizationAhead reports whether the guest will be customized when it next starts.
func (p *Plan) customizationAhead() bool {
	return vm.CustomizationPending(p.Target.VM) || p.Plans(change.OpCustomize)
}

func (p *Plan) customizationGoal(want *Options, seen *Observed) change.Goal {
	op := opWaitForExistingGuest
	if seen.Created {
		op = opWaitForNewGuest
	}
	return change.Goal{Op: op, Until: change.Customized, Limit: clock.Seconds(want.WaitForCustomizationTimeout), Underway: !p.Plans(change.OpPower)}
}
