package vmwareguestsnapshot

import (
	"fmt"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// observed is what has been read beside the VM. Each part is read only for the options that need it.
type observed struct {
	// now is the time on the server's clock.
	now        time.Time
	capability types.VirtualMachineCapability
}

func plan(want *options, seen observed, target change.Target) (set change.Set) {
	all := snapshotsOf(target.VM)
	switch matches := meant(want, all); {
	case want.State == stateRemoveAll:
		set = planRemoveAll(want, seen, target, all)
	case want.OlderThan != nil:
		set = removeOld(want, seen, target, matches)
	case len(matches) > 1:
		set.Refuse("", "%s has %d snapshots %s: %s. Rename or remove the others by snapshot_id, or give the snapshot_id of the one that is meant",
			target.Path, len(matches), want.label(), listed(matches, idAndTime))
	case want.renames():
		set = planRename(want, target, all, matches)
	case want.State == statePresent && len(matches) == 0:
		set = take(want, seen, target)
	case want.State == stateRevert && len(matches) == 0:
		// A roll-back that did nothing must not look like one that worked.
		set.Refuse("", "%s has no snapshot %s to revert to; it has %s", target.Path, want.label(), labels(all))
	case want.State == stateRevert:
		set = revert(target, matches[0])
	case want.State == stateAbsent && len(matches) == 1:
		set = remove(target, all, matches[0], want.RemoveChildren)
	}
	if near := nearlyNamed(all, optional.ValueOr(want.SnapshotName, "")); len(near) > 0 && (want.takes() || want.State == stateAbsent) {
		set.Warn("No snapshot is %s. The name of %s differs only in case or in the spaces around it.", want.label(), labels(near))
	}
	if len(set.Writes) > 0 && target.StaysTemplate {
		set.Refuse("", "%s is a template, and vSphere changes only the snapshots of a VM; make it one with is_template: false in vmware_guest", target.Path)
	}
	return set
}

func take(want *options, seen observed, target change.Target) (set change.Set) {
	request := &types.CreateSnapshot_Task{
		This: target.VM.Self, Name: *want.SnapshotName, Description: want.Description,
		Memory: want.MemoryDump && seen.capability.MemorySnapshotsSupported, Quiesce: want.Quiesce && seen.capability.QuiescedSnapshotsSupported,
	}
	running := target.Power == change.On
	if running && want.MemoryDump && !request.Memory {
		set.Refuse("memory_dump", "cannot be done, since %s cannot put its memory in a snapshot; "+
			"leave memory_dump out to take only its disks", target.Path)
	}
	const otherwise = "leave quiesce out to take its disks as after a power cut"
	if running && want.Quiesce && !request.Quiesce {
		set.Refuse("quiesce", "cannot be done, since %s does not support it; %s", target.Path, otherwise)
	} else if running && want.Quiesce && !vm.ToolsRun(target.VM.Guest) {
		set.Refuse("quiesce", "needs VMware Tools, which is not running in %s; wait with vmware_guest_tools_wait, or %s",
			target.Path, otherwise)
	}
	set.Differ("snapshot", nil, map[string]any{"name": request.Name, "description": request.Description, "memory_dump": request.Memory, "quiesce": request.Quiesce})
	set.Add(change.Write{Op: change.OpCreateSnapshot, Target: target.Path + ": " + request.Name, Request: request})
	return set
}

func planRename(want *options, target change.Target, all, matches []snapshot) (set change.Set) {
	var holders []snapshot
	if want.NewName != "" {
		holders = named(all, want.NewName)
	}
	if len(matches) == 0 && len(holders) == 1 && want.SnapshotID == nil {
		// An earlier run has renamed it.
		matches = holders
	}
	if len(matches) == 0 {
		set.Refuse("", "%s has no snapshot %s to rename; it has %s. Give one of those, or leave out new_snapshot_name "+
			"and new_description to take a snapshot", target.Path, want.label(), labels(all))
		return set
	}
	chosen := matches[0]
	request := &types.RenameSnapshot{This: chosen.Snapshot}
	if want.NewName != "" && !chosen.hasName(want.NewName) {
		if len(holders) > 0 {
			set.Refuse("new_snapshot_name", "%q is the name of another snapshot: %s", want.NewName, listed(holders, idAndTime))
		}
		request.Name = want.NewName
		set.Differ("name", vsphere.Unescape(chosen.Name), want.NewName)
	}
	if want.NewDescription != "" && want.NewDescription != chosen.Description {
		request.Description = want.NewDescription
		set.Differ("description", chosen.Description, want.NewDescription)
	}
	if len(set.Differences) > 0 {
		set.Add(writeTo(target, chosen, change.OpRenameSnapshot, request))
	}
	return set
}

func revert(target change.Target, to snapshot) (set change.Set) {
	set.Differ("reverted_to", nil, to.facts)
	if to.State != target.Power {
		set.Differ(change.OpPower, strings.ToLower(string(target.Power)), strings.ToLower(string(to.State)))
	}
	set.Add(writeTo(target, to, change.OpRevertSnapshot, &types.RevertToSnapshot_Task{This: to.Snapshot}))
	return set
}

func planRemoveAll(want *options, seen observed, target change.Target, all []snapshot) (set change.Set) {
	if want.OlderThan != nil {
		set = removeOld(want, seen, target, all)
	} else if len(all) > 0 {
		noteRemovals(&set, all)
		set.Add(change.Write{Op: change.OpRemoveSnapshot, Request: &types.RemoveAllSnapshots_Task{This: target.VM.Self}})
	}
	namesOne := want.SnapshotID != nil || optional.ValueOr(want.SnapshotName, "") != ""
	if namesOne && len(meant(want, all)) < len(all) {
		set.Refuse("state", "remove_all is not limited to the snapshot %s, and would remove %s; "+
			"give state: absent to remove only that one, or name none to remove all", want.label(), labels(all))
	}
	return set
}

func removeOld(want *options, seen observed, target change.Target, candidates []snapshot) (set change.Set) {
	for _, one := range candidates {
		if seen.now.Sub(one.CreateTime) > time.Duration(*want.OlderThan) {
			set.Include(remove(target, nil, one, false))
		}
	}
	return set
}

// remove needs all only to list the children.
func remove(target change.Target, all []snapshot, chosen snapshot, withChildren bool) (set change.Set) {
	going := []snapshot{chosen}
	if withChildren {
		going = lists.Keep(all, func(other snapshot) bool { return holds(chosen.VirtualMachineSnapshotTree, other) })
	}
	noteRemovals(&set, going)
	set.Add(writeTo(target, chosen, change.OpRemoveSnapshot, &types.RemoveSnapshot_Task{This: chosen.Snapshot, RemoveChildren: withChildren}))
	return set
}

func noteRemovals(set *change.Set, going []snapshot) {
	for _, one := range going {
		set.Differ(fmt.Sprint("snapshot ", one.Id), one.facts, nil)
	}
}

func writeTo(target change.Target, one snapshot, op string, request any) change.Write {
	return change.Write{Op: op, Target: target.Path + ": " + one.label(), Request: request}
}

// planTakeBack removes the snapshot that this run took, if another run took one of the same name just before.
// vSphere allows both, and every later task with that name would fail.
func planTakeBack(name string, ours vsphere.Ref, target change.Target) (set change.Set) {
	twins := named(snapshotsOf(target.VM), name)
	for _, one := range twins {
		earlier := lists.Keep(twins, func(other snapshot) bool { return other.Id < one.Id })
		if one.Snapshot.Value == ours.Value && len(earlier) > 0 {
			set = remove(target, nil, one, false)
			set.Warn("Someone else took the snapshot %s at the same time, so this task takes its own back.", earlier[0].label())
		}
	}
	return set
}
