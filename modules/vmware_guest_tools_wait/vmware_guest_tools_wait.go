// Package vmwareguesttoolswait is vmware_guest_tools_wait.
package vmwareguesttoolswait

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/gueststate"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
)

type result struct {
	Instance *vm.Instance `json:"instance,omitempty" returned:"when the VM was found" doc:"The VM at the end of the wait."`
}

// Module is vmware_guest_tools_wait.
var Module = vm.Define(docs, inform)

type options struct {
	vm.Identity
	Timeout int64 `option:"timeout" default:"500" min:"0" doc:"How many seconds to wait. A VM that is off is waited for too, since something else may start it."`
	vsphere.Connection
}

func inform(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	if vmread.OutOfTouch(found.VM) != "" {
		s.Run.Warn("%s", vm.StaleWords(found.VM))
	}

	runner := apply.For(s, found, want.Timeout)
	var err error
	switch verdict := judge(found.VM); {
	case verdict.Status == wait.Ready:
	case verdict.Status == wait.Failed:
		err = ansible.Fail(ansible.OpWait, ansible.Diagnose(errors.New(verdict.Message), verdict.Cause, nil))
	case s.Run.CheckMode:
		s.Run.Warn("Check mode does not wait, and %s.", verdict.Message)
	default:
		err = runner.Await(ctx, change.Goal{Op: ansible.OpWait, Until: change.ToolsRunning, Limit: clock.Seconds(want.Timeout)})
	}
	result.Instance, err = runner.Instance(ctx, err)
	return err
}

// IfMissing only warns in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return vm.ExcuseMissing(run, err)
}

// judge says whether the VM, as it was found, needs a wait at all, and whether one can succeed.
func judge(machine *vsphere.VM) wait.Verdict {
	if machine.Config != nil && machine.Config.Template {
		return wait.Never("template", "the VM is a template, which never runs")
	}
	guest := optional.ValueOr(machine.Guest, types.GuestInfo{})
	guest.GuestId = optional.ValueOr(machine.Summary.Guest, types.VirtualMachineGuestSummary{}).GuestId
	if state := vmread.OutOfTouch(machine); state != "" && machine.Runtime.PowerState == change.On && vm.ToolsRun(&guest) {
		return wait.Never(state, "the VM is %s, so vSphere cannot tell whether VMware Tools still runs; "+
			"check its host and datastores, and run the task again", state)
	}
	return gueststate.Tools(machine.Runtime.PowerState, guest)
}
