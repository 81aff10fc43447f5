package planner

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/power"
)

// planRemoval plans for state absent. It needs no configuration, so it can remove an orphaned VM.
func planRemoval(want *Options, seen *Observed) *Plan {
	p := planFor(seen.Server, seen.VM)
	var release change.Set
	var lost []plan.Difference
	if p.Target.Config != nil && !want.DeleteFromInventory {
		release, lost = disk.PlanRelease(p.Target)
	}
	spec := takeSpec(&release)
	detaches := len(spec.DeviceChange) > 0
	switch {
	case p.Target.Power == change.On && !want.Force:
		p.Refuse("", "%s is running; power it off first, or give force: true", p.Target.Path)
	case p.Target.Power != change.Off && (want.Force || detaches):
		// A suspended VM gives up no device, and its memory is lost with it in any case.
		p.addPower(power.Off(p.Target), want, seen)
	}
	if detaches {
		if len(p.Writes) == 0 {
			spec.ChangeVersion = p.Target.Config.ChangeVersion
		}
		release.Add(change.Write{Op: change.OpDetachDisks, Request: &types.ReconfigVM_Task{This: seen.VM.Self, Spec: spec}})
	}
	p.add(release)
	p.add(remove(p.Target, want.DeleteFromInventory, lost))
	return p
}

func remove(target change.Target, keepFiles bool, lost []plan.Difference) (set change.Set) {
	set.Differ("state", StatePresent, StateAbsent)
	set.Differ("path", target.Path, nil)
	if keepFiles {
		set.Add(change.Write{Op: change.OpUnregister, Request: &types.UnregisterVM{This: target.VM.Self}})
		return set
	}
	set.Add(change.Write{Op: change.OpDestroy, Request: &types.Destroy_Task{This: target.VM.Self}, Differences: lost})
	return set
}

// stillAttached lists the disks that a write was to detach and that the VM still has, as that write's differences.
// It goes by device key, since a disk's position moves when an earlier one goes.
func stillAttached(write change.Write, config *types.VirtualMachineConfigInfo) (set change.Set) {
	for i, removal := range write.Request.(*types.ReconfigVM_Task).Spec.DeviceChange {
		key := removal.GetVirtualDeviceConfigSpec().Device.GetVirtualDevice().Key
		for _, attached := range config.Hardware.Device {
			if attached.GetVirtualDevice().Key == key {
				set.Differences = append(set.Differences, write.Differences[i])
			}
		}
	}
	set.Add(change.Write{Op: write.Op})
	return set
}
