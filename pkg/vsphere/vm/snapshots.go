package vm

import (
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Snapshots lists a VM's snapshots, each before its children.
func Snapshots(vm *vsphere.VM) (all []types.VirtualMachineSnapshotTree) {
	var walk func([]types.VirtualMachineSnapshotTree)
	walk = func(level []types.VirtualMachineSnapshotTree) {
		for _, snapshot := range level {
			all = append(all, snapshot)
			walk(snapshot.ChildSnapshotList)
		}
	}
	if vm.Snapshot != nil {
		walk(vm.Snapshot.RootSnapshotList)
	}
	return all
}

// SnapshotFacts are a VM's snapshots as community.vmware gives them. A VM without any has neither key.
type SnapshotFacts struct {
	Snapshots []map[string]any `json:"snapshots,omitempty" returned:"when the VM has a snapshot" doc:"Each snapshot's id, name, description, creation_time, state and quiesced. A snapshot comes before its children."`
	Current   map[string]any   `json:"current_snapshot,omitzero" returned:"when the VM has a snapshot" doc:"The snapshot that the VM runs from."`
}

// SnapshotFactsOf lists a VM's snapshots.
func SnapshotFactsOf(vm *vsphere.VM) *SnapshotFacts {
	facts := &SnapshotFacts{Snapshots: []map[string]any{}}
	if vm.Snapshot != nil {
		facts.Current = map[string]any{}
	}
	for _, snapshot := range Snapshots(vm) {
		shown := map[string]any{
			"id": snapshot.Id, "name": snapshot.Name, "description": snapshot.Description, "state": snapshot.State, "quiesced": snapshot.Quiesced,
			// As Python writes a time.
			"creation_time": strings.Replace(snapshot.CreateTime.UTC().Format("2006-01-02T15:04:05.000000-07:00"), ".000000", "", 1),
		}
		facts.Snapshots = append(facts.Snapshots, shown)
		if RunsFrom(vm, snapshot.Snapshot) {
			facts.Current = shown
		}
	}
	return facts
}

// RunsFrom reports whether a snapshot is the VM's current one.
func RunsFrom(vm *vsphere.VM, snapshot vsphere.Ref) bool {
	return vm.Snapshot != nil && vm.Snapshot.CurrentSnapshot != nil && vm.Snapshot.CurrentSnapshot.Value == snapshot.Value
}

// ConsolidationWords is the warning for a VM whose disks need consolidating.
const ConsolidationWords = "The VM's disks need consolidating: it still writes to the files of a snapshot that is gone, and they grow until that is done. " +
	"Check that no backup holds the disks, and consolidate them in the vSphere Client."
