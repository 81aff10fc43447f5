package guest

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/power"
	"settle/pkg/vsphere/internal/storage"
)

// planRemoval plans for state absent. It needs no configuration, so it can remove an orphaned VM.
func planRemoval(want *Options, seen *observed) *plan {
	p := planFor(seen.Server, seen.VM)
	switch {
	case p.target.Power != change.Off && want.Force:
		p.addPower(power.Off(p.target), want, seen)
	case p.target.Power == change.On:
		p.Refuse("", "%s is running; power it off first, or give force: true", p.target.Path)
	}
	p.add(remove(p.target, want.DeleteFromInventory))
	return p
}

func remove(target change.Target, keepFiles bool) (set change.Set) {
	set.Differ("state", statePresent, stateAbsent)
	set.Differ("path", target.Path, nil)
	if keepFiles {
		set.Add(change.Write{Op: change.OpUnregister, Request: &types.UnregisterVM{This: target.VM.Self}})
		return set
	}
	if target.Config != nil {
		set.Differences = append(set.Differences, storage.RemovedDisks(target.Config.Hardware.Device)...)
	}
	set.Add(change.Write{Op: change.OpDestroy, Request: &types.Destroy_Task{This: target.VM.Self}})
	return set
}
