// Package power plans changes of power, and between VM and template, which has none.
package power

import (
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// The states that a task can ask for.
const (
	StateOn        = "poweredon"
	StateOff       = "poweredoff"
	StateRestarted = "restarted"
	StateSuspended = "suspended"
	StateShutdown  = "shutdownguest"
	StateReboot    = "rebootguest"
)

// Options say which state is wanted. Force allows leaving suspension.
type Options struct {
	State string
	Force bool
}

// Plan is the way from the target's power state to the wanted one. It has at most one write, and no wait.
// It refuses a VM that vSphere cannot reach, even if that was last seen in the wanted state.
func Plan(want Options, target change.Target) (set change.Set) {
	if vmread.OutOfTouch(target.VM) != "" {
		set.RefuseOutOfTouch(target)
		return set
	}
	set = CheckLeavingSuspension(want, target)
	switch state, now := want.State, target.Power; {
	case state == StateOff && now != change.Off:
		set.Include(Off(target))
	case (state == StateOn || state == StateRestarted) && now != change.On:
		set.Include(On(target))
	case state == StateRestarted:
		set.Include(write(&types.ResetVM_Task{This: target.VM.Self}, StateOn, StateRestarted))
	case state == StateSuspended && now == change.On:
		set.Include(write(&types.SuspendVM_Task{This: target.VM.Self}, StateOn, StateSuspended))
	case (state == StateSuspended || state == StateReboot) && now == change.Off:
		set.Warn("State %s does nothing to a VM that is powered off.", state)
	case (state == StateShutdown || state == StateReboot) && now != change.Off:
		set.Include(askGuest(state, target))
	}
	return set
}

// After is the power state in which a set's writes leave a VM that is in the state now.
func After(set change.Set, now types.VirtualMachinePowerState) types.VirtualMachinePowerState {
	for _, planned := range set.Writes {
		switch planned.Request.(type) {
		case *types.PowerOnVM_Task:
			now = change.On
		case *types.PowerOffVM_Task, *types.ShutdownGuest:
			now = change.Off
		case *types.SuspendVM_Task:
			now = change.Suspended
		}
	}
	return now
}

// CheckLeavingSuspension refuses to wake a suspended VM, or to drop its memory, without Force.
func CheckLeavingSuspension(want Options, target change.Target) (set change.Set) {
	if target.Power == change.Suspended && want.State != StateSuspended && !want.Force {
		set.Refuse("state", "%s needs force: true, since the VM is suspended", want.State)
	}
	return set
}

// On powers the VM on, or resumes it.
func On(target change.Target) change.Set {
	return write(&types.PowerOnVM_Task{This: target.VM.Self}, strings.ToLower(string(target.Power)), StateOn)
}

// Off cuts the VM's power.
func Off(target change.Target) change.Set {
	return write(&types.PowerOffVM_Task{This: target.VM.Self}, strings.ToLower(string(target.Power)), StateOff)
}

// ShutDown asks the guest to shut down. vSphere answers as soon as it has asked.
func ShutDown(target change.Target) change.Set {
	return write(&types.ShutdownGuest{This: target.VM.Self}, StateOn, StateOff)
}

// Down is the wait for a guest that has been asked to shut down.
func Down(seconds int64) *change.Goal {
	return &change.Goal{Op: change.OpPower, Until: change.PoweredOff, Limit: clock.Seconds(seconds)}
}

func write(request any, before, after string) (set change.Set) {
	set.Differ(change.OpPower, before, after)
	set.Add(change.Write{Op: change.OpPower, Request: request})
	return set
}

func askGuest(state string, target change.Target) change.Set {
	set := ShutDown(target)
	if state == StateReboot {
		set = write(&types.RebootGuest{This: target.VM.Self}, StateOn, "rebooted")
	}
	if target.Power == change.Suspended {
		set.Refuse("state", "%s needs a running VM, and this one is suspended", state)
	} else if !vm.ToolsRun(target.VM.Guest) {
		set.Refuse("state", "%s needs VMware Tools, which is not running in the guest", state)
	}
	return set
}
