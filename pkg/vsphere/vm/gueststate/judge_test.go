package gueststate

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
)

func TestJudge(t *testing.T) {
	const tools = string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
	running := func(guest types.GuestInfo) state { return state{power: change.On, guest: guest} }
	event := func(key int32) (event types.CustomizationEvent) {
		event.Key = key
		return event
	}
	started := &types.CustomizationStartedEvent{CustomizationEvent: event(1)}
	failed := &types.CustomizationFailed{CustomizationEvent: event(2)}
	succeeded := &types.CustomizationSucceeded{CustomizationEvent: event(3)}
	after := func(power types.VirtualMachinePowerState, events ...types.BaseEvent) state {
		return state{power: power, events: events}
	}
	for name, c := range map[string]struct {
		until  change.Condition
		now    state
		status wait.Status
		cause  string
	}{
		"the VM is off":       {change.PoweredOff, state{power: change.Off}, wait.Ready, ""},
		"the VM is suspended": {change.PoweredOff, state{power: change.Suspended}, wait.Pending, "still_running"},

		"Tools runs":                 {change.ToolsRunning, running(types.GuestInfo{ToolsRunningStatus: tools, GuestId: "otherGuest"}), wait.Ready, ""},
		"Tools has reported no id":   {change.ToolsRunning, running(types.GuestInfo{ToolsRunningStatus: tools}), wait.Pending, "no_guest_id"},
		"Tools is starting":          {change.ToolsRunning, running(types.GuestInfo{ToolsRunningStatus: "guestToolsExecutingScripts"}), wait.Pending, "tools_starting"},
		"Tools has never run":        {change.ToolsRunning, running(types.GuestInfo{ToolsVersionStatus2: "guestToolsNotInstalled"}), wait.Pending, "tools_not_installed"},
		"Tools has stopped":          {change.ToolsRunning, running(types.GuestInfo{ToolsVersionStatus2: "guestToolsCurrent"}), wait.Pending, "tools_not_running"},
		"the old Tools of an off VM": {change.ToolsRunning, state{power: change.Off, guest: types.GuestInfo{ToolsRunningStatus: tools}}, wait.Pending, "not_running"},

		"the VM has been made": {change.Created, state{configured: true}, wait.Ready, ""},
		"the VM is being made": {change.Created, state{}, wait.Pending, "task_timeout"},

		"an address":                   {change.HasAddress, running(types.GuestInfo{IpAddress: "192.0.2.1"}), wait.Ready, ""},
		"a link-local address":         {change.HasAddress, running(types.GuestInfo{IpAddress: "169.254.0.1"}), wait.Pending, "link_local_only"},
		"no Tools":                     {change.HasAddress, running(types.GuestInfo{}), wait.Pending, "tools_not_running"},
		"Tools and no address":         {change.HasAddress, running(types.GuestInfo{ToolsRunningStatus: tools}), wait.Pending, "no_address"},
		"the old address of an off VM": {change.HasAddress, state{power: change.Off, guest: types.GuestInfo{IpAddress: "192.0.2.1"}}, wait.Failed, "not_running"},

		"no event":                      {change.Customized, after(change.On), wait.Pending, "customization_not_started"},
		"customization has started":     {change.Customized, after(change.On, started), wait.Pending, "customization_running"},
		"it succeeded, and the VM shut": {change.Customized, after(change.Off, started, succeeded), wait.Ready, ""},
		"the earlier event decides":     {change.Customized, after(change.On, succeeded, failed), wait.Failed, "customization_failed"},
		"the VM shut half way":          {change.Customized, after(change.Off, started), wait.Failed, "not_running"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := judge(c.until, c.now); got.Status != c.status || got.Cause != c.cause {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAFailedCustomizationSaysEachThingOnce(t *testing.T) {
	event := &types.CustomizationLinuxIdentityFailed{}
	event.FullFormattedMessage, event.Reason, event.LogLocation = "Perl is missing.", "Perl is missing", "/var/log/imc.log"
	const want = "guest customization failed (CustomizationLinuxIdentityFailed); Perl is missing; /var/log/imc.log"
	if got := failureWords(event); got != want {
		t.Errorf("got %q", got)
	}
}
