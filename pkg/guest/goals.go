package guest

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

// goal is something to wait for. Its judge is a pure function of what the watch has seen.
type goal struct {
	op    string
	limit time.Duration
	// events says that the judge needs the guest's customization events, and underway that they began before this run.
	events, underway bool
	// config says that the judge needs to know whether the VM has a configuration.
	config bool
	judge  func(guestState) verdict
}

// guestState is what a wait sees of a VM.
type guestState struct {
	power  types.VirtualMachinePowerState
	guest  types.GuestInfo
	events []types.BaseEvent
	// configured is false while the VM is being made.
	configured bool
}

// verdict ends a wait if it is met or hopeless. Otherwise cause and reason explain a time-out.
type verdict struct {
	met, hopeless bool
	cause, reason string
}

// plannedWaits adds the waits that end a run.
func (p *planner) plannedWaits() {
	want := p.want
	if !want.WaitForIP && !want.WaitForCustomization {
		return
	}
	if p.power != powerOn {
		p.warn("The VM is %s, so there is nothing for wait_for_ip_address or wait_for_customization to wait for.", powerWords(p.power))
		return
	}
	if want.WaitForCustomization {
		p.waitForCustomization()
	}
	reported := p.vm.Guest != nil && usableAddress(p.vm.Guest) != ""
	if want.WaitForIP && (!reported || len(p.goals) > 0 || p.planned(opPower)) {
		p.goals = append(p.goals, goal{op: opWaitForIP, limit: wait.Seconds(want.WaitForIPTimeout), judge: judgeAddress})
	}
}

func (p *planner) waitForCustomization() {
	switch {
	case slices.ContainsFunc(p.steps, func(planned step) bool { return planned.first != nil }):
		// That step has waited already.
	case p.customizationAhead() || p.seen.customized || customizationStatus(p.vm) == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING:
		p.goals = append(p.goals, p.customizationGoal())
	case customizationStatus(p.vm) == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_FAILED:
		p.warn("The guest's last customization failed: %s", p.vm.Guest.CustomizationInfo.ErrorMsg)
	}
}

func (p *planner) customizationGoal() goal {
	op := opWaitCustomizeOld
	if p.seen.fresh {
		op = opWaitCustomization
	}
	return goal{op: op, limit: wait.Seconds(p.want.WaitForCustomizationTimeout), judge: judgeCustomization, events: true, underway: !p.planned(opPower)}
}

func offGoal(seconds int64) goal {
	return goal{op: opPower, limit: wait.Seconds(seconds), judge: func(state guestState) verdict {
		return verdict{met: state.power == powerOff, cause: "still_running", reason: "the guest has not shut down"}
	}}
}

func createdGoal(op string, seconds int64) goal {
	return goal{op: op, limit: wait.Seconds(seconds), config: true, judge: func(state guestState) verdict {
		return verdict{met: state.configured, cause: causeTaskTimeout, reason: "someone else is still making a VM of this name"}
	}}
}

func stopped(state guestState) verdict {
	return verdict{hopeless: true, cause: "not_running", reason: "the VM is " + powerWords(state.power)}
}

func judgeAddress(state guestState) verdict {
	switch {
	case state.power != powerOn:
		return stopped(state)
	case usableAddress(&state.guest) != "":
		return verdict{met: true}
	case state.guest.IpAddress != "":
		return verdict{cause: "link_local_only", reason: "the guest has only the address " + state.guest.IpAddress + "; check its network and DHCP"}
	case state.guest.ToolsRunningStatus != string(types.VirtualMachineToolsRunningStatusGuestToolsRunning):
		return verdict{cause: "tools_not_running", reason: "the guest reports no IP address, since VMware Tools is not running"}
	}
	return verdict{cause: "no_address", reason: "VMware Tools is running but reports no IP address; check the guest's network"}
}

// usableAddress is the guest's main address, or if that is link-local, another one of its NICs, or else "".
func usableAddress(guest *types.GuestInfo) string {
	if guest.IpAddress == "" {
		return ""
	}
	candidates := []string{guest.IpAddress}
	for _, card := range guest.Net {
		if card.DeviceConfigId > 0 {
			candidates = append(candidates, card.IpAddress...)
		}
	}
	for _, candidate := range candidates {
		if address, err := netip.ParseAddr(candidate); err == nil && address.IsGlobalUnicast() {
			return candidate
		}
	}
	return ""
}

func judgeCustomization(state guestState) verdict {
	events := slices.SortedFunc(slices.Values(state.events), func(a, b types.BaseEvent) int { return cmp.Compare(a.GetEvent().Key, b.GetEvent().Key) })
	for _, event := range events {
		switch event := event.(type) {
		case *types.CustomizationSucceeded:
			return verdict{met: true}
		case types.BaseCustomizationFailed:
			return verdict{hopeless: true, cause: "customization_failed", reason: failureWords(event)}
		}
	}
	switch {
	case state.power != powerOn:
		return stopped(state)
	case len(events) > 0:
		return verdict{cause: "customization_running", reason: "guest customization has started and not ended"}
	}
	return verdict{cause: "customization_not_started", reason: "guest customization has not started; check that the guest boots and has VMware Tools"}
}

func failureWords(event types.BaseCustomizationFailed) string {
	failure := event.GetCustomizationFailed()
	text := fmt.Sprintf("guest customization failed (%s)", vsphere.Method(event))
	for _, part := range []string{failure.FullFormattedMessage, failure.Reason, failure.LogLocation} {
		if part = strings.TrimRight(part, ". "); part != "" && !strings.Contains(text, part) {
			text += "; " + part
		}
	}
	return text
}
