package vmwareguest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/await"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/customize"
)

// The names of the waits, as op gives them.
const (
	opWaitForIP            = "wait_for_ip"
	opWaitForNewGuest      = "customization"
	opWaitForExistingGuest = "wait_for_customize_exist"
)

// addWaits adds the waits that end a run.
func (p *plan) addWaits(want *options, seen *observed) {
	failed := customize.Status(seen.VM) == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_FAILED
	isTemplate := p.target.StaysTemplate || p.Plans(change.OpMarkTemplate)
	switch {
	case !want.waits():
	case want.WaitForCustomization && failed && !seen.created && !p.customizationAhead():
		p.hopeless = await.Hopeless(opWaitForExistingGuest, await.CauseCustomizationFailed, seen.VM, fmt.Errorf(
			"the guest's last customization failed: %s. Make the VM anew, or customize it again with customization.existing_vm; "+
				"if the guest has been repaired, leave out wait_for_customization",
			cmp.Or(strings.TrimRight(seen.VM.Guest.CustomizationInfo.ErrorMsg, ". "), "vSphere gives no reason")))
	case p.target.Power == change.On:
		p.waitForGuest(want, seen)
	case want.stops() || isTemplate:
		p.warnOfNoGuest()
	default:
		op, option := opWaitForIP, "wait_for_ip_address"
		if !want.WaitForIP {
			op, option = opWaitForExistingGuest, "wait_for_customization"
		}
		p.hopeless = await.Hopeless(op, await.CauseNotRunning, seen.VM, fmt.Errorf(
			"the VM is %s, and state %s does not start it. Give state: poweredon, or leave out %s if the VM is meant to be off",
			change.PowerWords(p.target.Power), want.State, option))
	}
}

func (p *plan) warnOfNoGuest() {
	p.Warn("The VM is %s, so there is nothing for wait_for_ip_address or wait_for_customization to wait for.",
		change.PowerWords(p.target.Power))
}

func (p *plan) waitForGuest(want *options, seen *observed) {
	if want.WaitForCustomization {
		p.waitForCustomization(want, seen)
	}
	reported := seen.VM.Guest != nil && vm.UsableAddress(seen.VM.Guest) != ""
	if want.WaitForIP && (!reported || len(p.goals) > 0 || p.Plans(change.OpPower)) {
		p.goals = append(p.goals, change.Goal{Op: opWaitForIP, Until: change.HasAddress, Limit: clock.Seconds(want.WaitForIPTimeout)})
	}
}

func (p *plan) waitForCustomization(want *options, seen *observed) {
	switch {
	case slices.ContainsFunc(p.Writes, func(write change.Write) bool { return write.WaitBefore != nil }):
		// The write that connects the NICs has waited already.
	case p.customizationAhead() || seen.customized || customize.Staged(p.target):
		p.goals = append(p.goals, p.customizationGoal(want, seen))
	}
}

// customizationAhead reports whether the guest will be customized when it next starts.
func (p *plan) customizationAhead() bool {
	return customize.Pending(p.target.VM) || p.Plans(change.OpCustomize)
}

func (p *plan) customizationGoal(want *options, seen *observed) change.Goal {
	op := opWaitForExistingGuest
	if seen.created {
		op = opWaitForNewGuest
	}
	return change.Goal{Op: op, Until: change.Customized, Limit: clock.Seconds(want.WaitForCustomizationTimeout), Underway: !p.Plans(change.OpPower)}
}
