package guest

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/customize"
	"settle/pkg/vsphere/internal/vm"
	"settle/pkg/wait"
)

// The names of the waits, as op gives them.
const (
	opWaitForIP            = "wait_for_ip"
	opWaitForNewGuest      = "customization"
	opWaitForExistingGuest = "wait_for_customize_exist"
)

// addWaits adds the waits that end a run.
func (p *plan) addWaits(want *Options, seen *observed) {
	if !want.WaitForIP && !want.WaitForCustomization {
		return
	}
	if p.target.Power != change.On {
		p.Warn("The VM is %s, so there is nothing for wait_for_ip_address or wait_for_customization to wait for.", change.PowerWords(p.target.Power))
		return
	}
	if want.WaitForCustomization {
		p.waitForCustomization(want, seen)
	}
	reported := seen.VM.Guest != nil && vm.UsableAddress(seen.VM.Guest) != ""
	if want.WaitForIP && (!reported || len(p.goals) > 0 || p.Plans(change.OpPower)) {
		p.goals = append(p.goals, change.Goal{Op: opWaitForIP, Until: change.HasAddress, Limit: wait.Seconds(want.WaitForIPTimeout)})
	}
}

func (p *plan) waitForCustomization(want *Options, seen *observed) {
	switch status := customize.Status(seen.VM); {
	case slices.ContainsFunc(p.Writes, func(write change.Write) bool { return write.WaitBefore != nil }):
		// The write that connects the NICs has waited already.
	case p.customizationAhead() || seen.customized || status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING:
		p.goals = append(p.goals, p.customizationGoal(want, seen))
	case status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_FAILED:
		p.Warn("The guest's last customization failed: %s", seen.VM.Guest.CustomizationInfo.ErrorMsg)
	}
}

// customizationAhead reports whether the guest will be customized when it next starts.
func (p *plan) customizationAhead() bool {
	return customize.Pending(p.target.VM) || p.Plans(change.OpCustomize)
}

func (p *plan) customizationGoal(want *Options, seen *observed) change.Goal {
	op := opWaitForExistingGuest
	if seen.created {
		op = opWaitForNewGuest
	}
	return change.Goal{Op: op, Until: change.Customized, Limit: wait.Seconds(want.WaitForCustomizationTimeout), Underway: !p.Plans(change.OpPower)}
}
