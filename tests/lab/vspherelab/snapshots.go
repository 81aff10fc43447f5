package vspherelab

import (
	"context"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

func (m Machine) snapshotInfo() types.VirtualMachineSnapshotInfo {
	var vm mo.VirtualMachine
	lab.Must(m.t, m.Properties(context.Background(), m.Reference(), []string{"snapshot"}, &vm))
	if vm.Snapshot == nil {
		return types.VirtualMachineSnapshotInfo{}
	}
	return *vm.Snapshot
}

// Snapshots draws the tree of snapshots by name, such as "a(b* c)". The star marks the current one.
func (m Machine) Snapshots() string {
	info := m.snapshotInfo()
	return drawSnapshots(info.RootSnapshotList, info.CurrentSnapshot)
}

func drawSnapshots(level []types.VirtualMachineSnapshotTree, current *Ref) string {
	var drawn []string
	for _, node := range level {
		text := node.Name
		if current != nil && *current == node.Snapshot {
			text += "*"
		}
		if len(node.ChildSnapshotList) > 0 {
			text += "(" + drawSnapshots(node.ChildSnapshotList, current) + ")"
		}
		drawn = append(drawn, text)
	}
	return strings.Join(drawn, " ")
}

// Later makes every snapshot that the VM has older by that much.
func (m Machine) Later(by time.Duration) Machine {
	var age func([]types.VirtualMachineSnapshotTree)
	age = func(level []types.VirtualMachineSnapshotTree) {
		for i := range level {
			level[i].CreateTime = level[i].CreateTime.Add(-by)
			age(level[i].ChildSnapshotList)
		}
	}
	roots := m.snapshotInfo().RootSnapshotList
	age(roots)
	return m.Set("snapshot.rootSnapshotList", roots)
}

// WithFullSnapshots lets the VM be quiesced and put its memory in a snapshot, as a real one can.
func (m Machine) WithFullSnapshots() Machine {
	return m.Set("capability.memorySnapshotsSupported", true).Set("capability.quiescedSnapshotsSupported", true)
}
