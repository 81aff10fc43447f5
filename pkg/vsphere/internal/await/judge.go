package await

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/vm"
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
	case condition == change.PoweredOff && now.power != change.Off:
		return wait.NotYet("still_running", "the guest has not shut down")
	case condition == change.Created && !now.configured:
		return wait.NotYet(CauseTaskTimeout, "someone else is still making a VM of this name")
	}
	return wait.Done
}

func notRunning(now state) wait.Verdict {
	return wait.Never("not_running", "the VM is %s", change.PowerWords(now.power))
}

func judgeAddress(now state) wait.Verdict {
	switch {
	case now.power != change.On:
		return notRunning(now)
	case vm.UsableAddress(&now.guest) != "":
		return wait.Done
	case now.guest.IpAddress != "":
		return wait.NotYet("link_local_only", "the guest has only the address %s; check its network and DHCP", now.guest.IpAddress)
	case now.guest.ToolsRunningStatus != string(types.VirtualMachineToolsRunningStatusGuestToolsRunning):
		return wait.NotYet("tools_not_running", "the guest reports no IP address, since VMware Tools is not running")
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
			return wait.Never("customization_failed", "%s", failureWords(event))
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
	text := fmt.Sprintf("guest customization failed (%s)", vsphere.Method(event))
	for _, part := range []string{failure.FullFormattedMessage, failure.Reason, failure.LogLocation} {
		part = strings.TrimRight(part, ". ")
		if part != "" && !strings.Contains(text, part) {
			text += "; " + part
		}
	}
	return text
}
