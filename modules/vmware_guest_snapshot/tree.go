package vmwareguestsnapshot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
)

// snapshot is one node of a VM's tree.
type snapshot struct {
	types.VirtualMachineSnapshotTree
	// facts are the snapshot as the result gives it.
	facts map[string]any
}

// snapshotsOf lists a VM's snapshots, each before its children.
func snapshotsOf(machine *vsphere.VM) (all []snapshot) {
	facts := vm.SnapshotFactsOf(machine).Snapshots
	for i, node := range vm.Snapshots(machine) {
		all = append(all, snapshot{node, facts[i]})
	}
	return all
}

// hasName also knows the names that the vSphere Client gives, in which a slash is escaped twice, as %252f.
func (s snapshot) hasName(typed string) bool {
	return typed == s.Name || vsphere.SameName(typed, vsphere.Unescape(s.Name))
}

func (s snapshot) label() string {
	return fmt.Sprintf("%s (id %d)", vsphere.Unescape(s.Name), s.Id)
}

// holds reports whether a snapshot is this node or descends from it.
func holds(node types.VirtualMachineSnapshotTree, other snapshot) bool {
	return node.Id == other.Id ||
		slices.ContainsFunc(node.ChildSnapshotList, func(child types.VirtualMachineSnapshotTree) bool { return holds(child, other) })
}

func named(all []snapshot, name string) []snapshot {
	return lists.Keep(all, func(one snapshot) bool { return one.hasName(name) })
}

// nearlyNamed gives the snapshots whose name may have been mistyped as this one, which none has.
func nearlyNamed(all []snapshot, name string) []snapshot {
	if name == "" || len(named(all, name)) > 0 {
		return nil
	}
	return lists.Keep(all, func(one snapshot) bool {
		return strings.EqualFold(strings.TrimSpace(one.Name), strings.TrimSpace(name))
	})
}

// meant gives the snapshots that snapshot_name or snapshot_id names, or with neither, all.
func meant(want *options, all []snapshot) []snapshot {
	switch {
	case want.SnapshotID != nil:
		return lists.Keep(all, func(one snapshot) bool { return one.Id == *want.SnapshotID })
	case want.SnapshotName != nil:
		return named(all, *want.SnapshotName)
	}
	return all
}

func listed(snapshots []snapshot, words func(snapshot) string) string {
	return cmp.Or(phrase.List(lists.Map(snapshots, words)), "none")
}

func labels(snapshots []snapshot) string {
	return listed(snapshots, snapshot.label)
}

func idAndTime(s snapshot) string {
	return fmt.Sprintf("id %d (taken %s)", s.Id, s.CreateTime.UTC().Format(time.RFC3339))
}
