// Package planner has vmware_guest's options, and makes a plan of them and of what has been read. It reads and writes nothing.
//
// Each concern, such as hardware or disks, is planned by a package of its own. This one puts their change sets in order:
// for a new VM (create.go, clone.go), an existing one (update.go, power.go), or one to remove (removal.go).
package planner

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

// Plan is what a run would do: the change sets of all concerns, in the order that vSphere allows.
type Plan struct {
	change.Set
	// Goals are the waits that end the run.
	Goals []change.Goal
	// badValues are those of the options' bad values that the plan uses.
	badValues []ansible.Problem
	// Unmet words each option that a power state would leave unmet, and so fails on.
	Unmet []string
	// hopeless is the failure of a wait that cannot end well.
	hopeless error
	// listsDrift says that the result has the key drift even if nothing differs.
	listsDrift bool
	// NeedsDowntime is the result's key. RestoresPower says that the VM is taken down only for a while.
	NeedsDowntime, RestoresPower bool
	// Target is the VM as the writes so far leave it, which is what the next concern plans for.
	Target change.Target
}

// Observed is all that has been read from the server. A plan is made from it and the options alone.
type Observed struct {
	vm.Found
	// SourcesByUUID are the VMs whose UUID is the template option.
	SourcesByUUID []vsphere.Ref
	// Created says that this run has just made the VM, and Customized that it did so with a customization.
	Created, Customized bool
	// ClonedUnshown says that its clone was sent a value that vSphere does not show, and may have dropped it.
	ClonedUnshown bool
	// OwesPowerOn says that this run set out to take the VM down, and to start it again.
	OwesPowerOn bool
}

// Make reads nothing from the server, and changes neither want nor seen.
func Make(want *Options, seen *Observed) *Plan {
	var made *Plan
	switch {
	case seen.VM == nil && want.Creates():
		return planCreation(want, seen)
	case seen.VM == nil:
		return &Plan{}
	case want.State == StateAbsent:
		made = planRemoval(want, seen)
	default:
		made = planUpdate(want, seen)
	}
	checkInTouch(made, want, seen.VM)
	return made
}

// planFor starts a plan for a VM that exists.
func planFor(server *change.Server, machine *vsphere.VM) *Plan {
	target := change.TargetOf(server, machine)
	if target.Config != nil {
		target.Placement.Datastore = placement.HomeDatastore(target)
	}
	return &Plan{Target: target}
}

// add appends a concern's change set.
func (p *Plan) add(set change.Set) {
	set.Writes = slices.Clone(set.Writes)
	for i := range set.Writes {
		set.Writes[i].Target = cmp.Or(set.Writes[i].Target, p.Target.Path)
	}
	p.Include(set)
}

// Refusal gives every problem in one message.
func (p *Plan) Refusal(want *Options) error {
	if p.NeedsPowerOff() {
		return fmt.Errorf("%w. %s", p.Err(), downtimeAdvice(want, p.Target.VM.Runtime.PowerState == change.Suspended))
	}
	return p.Err()
}

// Shortfall is why the task fails even if all of its writes succeed, or nil.
func (p *Plan) Shortfall(want *Options) error {
	return cmp.Or(p.unmetError(want), p.hopeless)
}

// checkInTouch keeps a plan from trusting what vCenter last saw of a VM that it cannot reach now.
// Such a VM can still be unregistered, and destroyed unless its host is away.
func checkInTouch(made *Plan, want *Options, machine *vsphere.VM) {
	state := vmread.OutOfTouch(machine)
	hostAway := state == string(types.VirtualMachineConnectionStateDisconnected)
	switch {
	case state == "":
	case want.State == StateAbsent && (!hostAway || want.DeleteFromInventory && len(made.Writes) == 1):
	case want.State != StateAbsent && machine.Config == nil:
		made.Problems[0].Cause = state
	case made.WouldWrite() || want.waits():
		made.RefuseOutOfTouch(made.Target)
		made.Needs = change.Needs{}
	default:
		made.Warn("%s", vm.StaleWords(machine))
	}
}
