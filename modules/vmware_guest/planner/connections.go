package planner

import (
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/nic"
)

// Staging a guest customization turns each NIC's startConnected off, and the host connects the NICs once the guest
// has its own name and address. To connect one sooner would put a copy of the template on the network.

// customizationStaged reports whether the VM has a customization that is pending or running.
func (p *Plan) customizationStaged(seen *Observed) bool {
	return seen.Customized || vm.CustomizationStaged(p.Target)
}

// stagesCustomization reports whether a planned write stages one.
func (p *Plan) stagesCustomization() bool {
	return slices.ContainsFunc(p.Writes, func(write change.Write) bool {
		clone, cloned := write.Request.(*types.CloneVM_Task)
		return write.Op == change.OpCustomize || cloned && clone.Spec.Customization != nil
	})
}

func (p *Plan) nicOptions(want *Options, seen *Observed) nic.Options {
	return nic.Options{
		Networks: want.Networks, Moves: p.Plans(change.OpRelocate),
		Staged: p.customizationStaged(seen), WaitsForCustomization: want.WaitForCustomization,
	}
}

// connectAfterStart adds a deferred write for the connections that power-on, or the customization after it, leaves wrong.
func (p *Plan) connectAfterStart(want *Options, seen *Observed) {
	write := change.Write{Op: change.OpReconfig, Deferred: true}
	var set change.Set
	var needed bool
	if staged := p.customizationStaged(seen); staged || p.stagesCustomization() {
		set, needed = nic.AfterCustomization(want.Networks, want.WaitForCustomization, staged && !seen.Created)
		write.WaitBefore = new(p.customizationGoal(want, seen))
	} else {
		set = nic.AfterStart(want.Networks, p.Target)
		needed = len(set.Differences) > 0
	}
	if needed {
		set.Add(write)
	}
	p.add(set)
}
