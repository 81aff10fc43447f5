package vm

import "settle/pkg/vsphere"

// SnapshotFacts are a VM's snapshots as community.vmware gives them. A VM without any has neither key.
type SnapshotFacts struct {
	Snapshots []map[string]any `json:"snapshots,omitempty" returned:"when the VM has a snapshot" doc:"Each snapshot's id, name, description, creation_time, state and quiesced. A snapshot comes before its children."`
	Current   map[string]any   `json:"current_snapshot,omitzero" returned:"when the VM has a snapshot" doc:"The snapshot that the VM runs from."`
}

// SnapshotFactsOf lists a VM's snapshots.
func SnapshotFactsOf(vm *vsphere.VM) *SnapshotFacts {
	var instance Instance
	instance.addSnapshots(vm)
	return &SnapshotFacts{instance.Snapshots, instance.CurrentSnapshot}
}

// RunsFrom reports whether a snapshot is the VM's current one.
func RunsFrom(vm *vsphere.VM, snapshot vsphere.Ref) bool {
	return vm.Snapshot != nil && vm.Snapshot.CurrentSnapshot != nil && vm.Snapshot.CurrentSnapshot.Value == snapshot.Value
}

// ConsolidationWords is the warning for a VM whose disks need consolidating.
const ConsolidationWords = "The VM's disks need consolidating: it still writes to the files of a snapshot that is gone, and they grow until that is done. " +
	"Check that no backup holds the disks, and consolidate them in the vSphere Client."
