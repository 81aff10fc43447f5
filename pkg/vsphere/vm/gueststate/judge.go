package gueststate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
)

// state is what a wait sees of a VM.
type state struct {
	power  types.VirtualMachinePowerState
	guest  types.GuestInfo
	events []types.BaseEvent
	// configured is false while the VM is being made.
	configured bool
}

// judge says whether a condition is met, cannot be met, or why it is not met yet.
func judge(condition change.Condition, now state) wait.Verdict {
	switch {
	case condition == change.HasAddress:
		return judgeAddress(now)
	case condition == change.Customized:
		return judgeCustomization(now)
	case condition == change.ToolsRunning:
		return Tools(now.power, now.guest)
	case condition == change.PoweredOff && now.power != change.Off:
		return wait.NotYet("still_running", "the guest has not shut down: %s", whyStillUp(now))
	case condition == change.Created && !now.configured:
		return wait.NotYet(task.Timeout.Name, "someone else is still making a VM of this name")
	}
	return wait.Done
}

func whyStillUp(now state) string {
	switch {
	case now.power == change.Suspended:
		return "someone has suspended the VM"
	case vm.ToolsRun(&now.guest):
		return "VMware Tools still runs, so the guest has ignored the request or a program in it holds the shutdown up"
	}
	return "VMware Tools has stopped, so the guest is far into its shutdown or hangs there; look at its console"
}

// Tools says whether VMware Tools runs and has reported the guest's id, or why not. A VM that is off may yet be started,
// and an installer may yet bring Tools.
func Tools(power types.VirtualMachinePowerState, guest types.GuestInfo) wait.Verdict {
	switch {
	case power != change.On:
		return wait.NotYet(CauseNotRunning, "the VM is %s, so VMware Tools cannot run", change.PowerWords(power))
	case vm.ToolsRun(&guest) && guest.GuestId == "":
		return wait.NotYet("no_guest_id", "VMware Tools runs, but has not reported the guest's id; check that it supports this guest")
	case vm.ToolsRun(&guest):
		return wait.Done
	case guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsExecutingScripts):
		return wait.NotYet("tools_starting", "VMware Tools is still running its start-up scripts")
	case guest.ToolsVersionStatus2 == string(types.VirtualMachineToolsVersionStatusGuestToolsNotInstalled):
		return wait.NotYet("tools_not_installed", "VMware Tools has never run in this guest; check that it is installed")
	}
	return wait.NotYet("tools_not_running", "VMware Tools is not running; check that the guest has booted")
}

func notRunning(now state) wait.Verdict {
	return wait.Never(CauseNotRunning, "the VM is %s", change.PowerWords(now.power))
}

const noAddressSince = "the guest reports no IP address, since "

func judgeAddress(now state) wait.Verdict {
	switch {
	case now.power != change.On:
		return notRunning(now)
	case vm.UsableAddress(&now.guest) != "":
		return wait.Done
	case now.guest.IpAddress != "":
		return wait.NotYet("link_local_only", "the guest has only the address %s; check its network and DHCP", now.guest.IpAddress)
	case !vm.ToolsRun(&now.guest):
		return wait.NotYet("tools_not_running", noAddressSince+"VMware Tools is not running")
	}
	return wait.NotYet("no_address", "VMware Tools is running but reports no IP address; check the guest's network")
}

func judgeCustomization(now state) wait.Verdict {
	events := slices.SortedFunc(slices.Values(now.events), func(a, b types.BaseEvent) int { return cmp.Compare(a.GetEvent().Key, b.GetEvent().Key) })
	for _, event := range events {
		switch event := event.(type) {
		case *types.CustomizationSucceeded:
			return wait.Done
		case types.BaseCustomizationFailed:
			return wait.Never(CauseCustomizationFailed, "%s", failureWords(event))
		}
	}
	switch {
	case now.power != change.On:
		return notRunning(now)
	case len(events) > 0:
		return wait.NotYet("customization_running", "guest customization has started and not ended")
	}
	return wait.NotYet("customization_not_started", "guest customization has not started; check that the guest boots and has VMware Tools")
}

func failureWords(event types.BaseCustomizationFailed) string {
	failure := event.GetCustomizationFailed()
	text := fmt.Sprintf("guest customization failed (%s)", vsphere.TypeName(event))
	for _, part := range []string{failure.FullFormattedMessage, failure.Reason, failure.LogLocation} {
		part = strings.TrimRight(part, ". ")
		if part != "" && !strings.Contains(text, part) {
			text += "; " + part
		}
	}
	return text
}

// brief words a pending verdict for the console. It leaves out the advice, which is for a wait that has failed.
func brief(condition change.Condition, verdict wait.Verdict) string {
	reason, _, _ := strings.Cut(verdict.Message, "; ")
	if condition != change.HasAddress {
		return reason
	}
	return "waiting for an address (" + strings.TrimPrefix(reason, noAddressSince) + ")"
}
