package vmwareguest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/placement"
	"settle/pkg/vsphere/vm/vmread"
)

// plan is what a run would do: the change sets of all concerns, in the order that vSphere allows.
type plan struct {
	change.Set
	// goals are the waits that end the run.
	goals []change.Goal
	// badValues are those of the options' bad values that the plan uses.
	badValues []ansible.Problem
	// unmet words each option that a power state would leave unmet, and so fails on.
	unmet []string
	// hopeless is the failure of a wait that cannot end well.
	hopeless error
	// listsDrift says that the result has the key drift even if nothing differs.
	listsDrift bool
	// needsDowntime is the result's key. restoresPower says that the VM is taken down only for a while.
	needsDowntime, restoresPower bool
	// target is the VM as the writes so far leave it, which is what the next concern plans for.
	target change.Target
}

// makePlan reads nothing from the server, and changes neither want nor seen.
func makePlan(want *options, seen *observed) *plan {
	var made *plan
	switch {
	case seen.VM == nil && want.creates():
		return planCreation(want, seen)
	case seen.VM == nil:
		return &plan{}
	case want.State == stateAbsent:
		made = planRemoval(want, seen)
	default:
		made = planUpdate(want, seen)
	}
	checkInTouch(made, want, seen.VM)
	return made
}

// planFor starts a plan for a VM that exists.
func planFor(server *change.Server, machine *vsphere.VM) *plan {
	target := change.TargetOf(server, machine)
	if target.Config != nil {
		target.Placement.Datastore = placement.HomeDatastore(target)
	}
	return &plan{target: target}
}

// add appends a concern's change set.
func (p *plan) add(set change.Set) {
	set.Writes = slices.Clone(set.Writes)
	for i := range set.Writes {
		set.Writes[i].Target = cmp.Or(set.Writes[i].Target, p.target.Path)
	}
	p.Include(set)
}

// err gives every problem in one message.
func (p *plan) err(want *options) error {
	if p.NeedsPowerOff() {
		return fmt.Errorf("%w. %s", p.Err(), downtimeAdvice(want, p.target.VM.Runtime.PowerState == change.Suspended))
	}
	return p.Err()
}

// shortfall is why the task fails even if all of its writes succeed, or nil.
func (p *plan) shortfall(want *options) error {
	return cmp.Or(p.unmetError(want), p.hopeless)
}

// wouldWrite reports whether the plan has a write, or would have one but for a problem.
func (p *plan) wouldWrite() bool {
	return len(p.Writes) > 0 || len(p.Problems) > 0
}

// checkInTouch keeps a plan from trusting what vCenter last saw of a VM that it cannot reach now.
// Such a VM can still be unregistered, and destroyed unless its host is away.
func checkInTouch(made *plan, want *options, machine *vsphere.VM) {
	state := vmread.OutOfTouch(machine)
	hostAway := state == string(types.VirtualMachineConnectionStateDisconnected)
	switch {
	case state == "":
	case want.State == stateAbsent && (!hostAway || want.DeleteFromInventory && len(made.Writes) == 1):
	case want.State != stateAbsent && machine.Config == nil:
		made.Problems[0].Cause = state
	case made.wouldWrite() || want.waits():
		made.RefuseOutOfTouch(made.target)
		made.Needs = change.Needs{}
	default:
		made.Warn("%s", vm.StaleWords(machine))
	}
}
