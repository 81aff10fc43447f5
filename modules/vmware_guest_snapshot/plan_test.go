package vmwareguestsnapshot

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

const day = 24 * time.Hour

type tree = types.VirtualMachineSnapshotTree

// node is a snapshot that was taken on the day of its id.
func node(id int32, name string, children ...tree) tree {
	return tree{
		Id: id, Name: name, Snapshot: vsphere.Ref{Value: fmt.Sprint("snapshot-", id)}, State: change.Off,
		CreateTime: time.Unix(0, 0).Add(time.Duration(id) * day), ChildSnapshotList: children,
	}
}

func runningWith(roots ...tree) change.Target {
	target := plantest.Target(types.VirtualMachineConfigInfo{}, change.On)
	if len(roots) > 0 {
		target.VM.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: roots}
	}
	return target
}

// outline gives each write with what it changes, and then the problems and the warnings.
func outline(set change.Set) string {
	var parts []string
	for _, write := range set.Writes {
		var changed []string
		for _, found := range write.Differences {
			changed = append(changed, found.Option)
		}
		parts = append(parts, fmt.Sprintf("%s(%s)", vsphere.TypeName(write.Request), strings.Join(changed, ", ")))
	}
	set.Writes = nil
	return strings.Join(append(parts, plantest.Lines(set)...), "; ")
}

func TestPlan(t *testing.T) {
	some, none := runningWith(node(1, "a", node(2, "b", node(3, "c")), node(4, "1%252f2"))), runningWith()
	capable := types.VirtualMachineCapability{QuiescedSnapshotsSupported: true}
	for name, c := range map[string]struct {
		want       options
		target     change.Target
		capability types.VirtualMachineCapability
		// starts is all of the outline, or its start if it ends in a space.
		starts string
	}{
		"a new name":                  {want: options{State: statePresent, SnapshotName: new("d")}, target: some, starts: "CreateSnapshot_Task(snapshot)"},
		"a name deep in the tree":     {want: options{State: statePresent, SnapshotName: new("c")}, target: some},
		"a name as the client has it": {want: options{State: statePresent, SnapshotName: new("1/2")}, target: some},
		"a name as the API has it":    {want: options{State: statePresent, SnapshotName: new("1%252f2")}, target: some},
		"memory that cannot be kept": {
			want: options{State: statePresent, SnapshotName: new("a"), MemoryDump: true}, target: none,
			starts: "CreateSnapshot_Task(snapshot); refuse: memory_dump cannot be done, ",
		},
		"quiescing without Tools": {
			want: options{State: statePresent, SnapshotName: new("a"), Quiesce: true}, target: none, capability: capable,
			starts: "CreateSnapshot_Task(snapshot); refuse: quiesce needs VMware Tools, ",
		},

		"a rename":                 {want: options{State: statePresent, SnapshotName: new("a"), NewName: "z"}, target: some, starts: "RenameSnapshot(name)"},
		"a rename that was made":   {want: options{State: statePresent, SnapshotName: new("z"), NewName: "a"}, target: some},
		"a description by id":      {want: options{State: statePresent, SnapshotID: new(int32(2)), NewDescription: "x"}, target: some, starts: "RenameSnapshot(description)"},
		"a rename to a taken name": {want: options{State: statePresent, SnapshotName: new("a"), NewName: "b"}, target: some, starts: `RenameSnapshot(name); refuse: new_snapshot_name "b" `},
		"a rename of nothing":      {want: options{State: statePresent, SnapshotName: new("y"), NewName: "z"}, target: some, starts: `refuse: /DC/vm/web has no snapshot named "y" to rename; `},

		"a revert":                 {want: options{State: stateRevert, SnapshotName: new("b")}, target: some, starts: "RevertToSnapshot_Task(reverted_to, power)"},
		"a revert to a wrong name": {want: options{State: stateRevert, SnapshotName: new("B")}, target: some, starts: `refuse: /DC/vm/web has no snapshot named "B" to revert to; it has a (id 1), `},
		"a revert with none":       {want: options{State: stateRevert, SnapshotName: new("b")}, target: none, starts: `refuse: /DC/vm/web has no snapshot named "b" to revert to; it has none`},

		"a removal":                    {want: options{State: stateAbsent, SnapshotName: new("b")}, target: some, starts: "RemoveSnapshot_Task(snapshot 2)"},
		"one with children":            {want: options{State: stateAbsent, SnapshotName: new("b"), RemoveChildren: true}, target: some, starts: "RemoveSnapshot_Task(snapshot 2, snapshot 3)"},
		"a removal of nothing":         {want: options{State: stateAbsent, SnapshotID: new(int32(9))}, target: some},
		"a removal of a mistyped name": {want: options{State: stateAbsent, SnapshotName: new("B ")}, target: some, starts: `warn: No snapshot is named "B ". The name of b (id 2) `},
		"all of none":                  {want: options{State: stateRemoveAll}, target: none},
		"all, despite a name": {
			want: options{State: stateRemoveAll, SnapshotName: new("a")}, target: runningWith(node(1, "a", node(2, "b"))),
			starts: "RemoveAllSnapshots_Task(snapshot 1, snapshot 2); refuse: state remove_all is not limited ",
		},
		"by age, and not of just that age": {
			want: options{State: stateRemoveAll, OlderThan: new(age(2 * day))}, target: some, starts: "RemoveSnapshot_Task(snapshot 1); RemoveSnapshot_Task(snapshot 2)",
		},
		"by age and id": {want: options{State: stateAbsent, OlderThan: new(age(2 * day)), SnapshotID: new(int32(4))}, target: some},
	} {
		t.Run(name, func(t *testing.T) {
			got := outline(plan(&c.want, observed{time.Unix(0, 0).Add(5 * day), c.capability}, c.target))
			if got != c.starts && (!strings.HasSuffix(c.starts, " ") || !strings.HasPrefix(got, c.starts)) {
				t.Errorf("got %q, want %q", got, c.starts)
			}
		})
	}
}

func TestOnlyTheLaterOfTwoRunsTakesItsSnapshotBack(t *testing.T) {
	first, second := node(1, "a"), node(2, "a")
	target := runningWith(first, second)
	if got := outline(planTakeBack("a", first.Snapshot, target)); got != "" {
		t.Errorf("the first run plans %s", got)
	}
	if got := outline(planTakeBack("a", second.Snapshot, target)); !strings.HasPrefix(got, "RemoveSnapshot_Task(snapshot 2)") {
		t.Errorf("the second run plans %s", got)
	}
}

func TestAge(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"7d": 7 * day, " 7 Days ": 7 * day, "1d12h": 36 * time.Hour, "1 week, 1 day": 8 * day, "1.5d": 36 * time.Hour, "90m": 90 * time.Minute, "0d": 0,
	} {
		var got age
		if err := got.UnmarshalText([]byte(text)); err != nil || time.Duration(got) != want {
			t.Errorf("%q gives %v and %v, want %v", text, time.Duration(got), err, want)
		}
	}
	for _, text := range []string{"", "7", "d", "-1d", "1d12", "1M", "1 month", "1,5d", "1e3d"} {
		if err := new(age).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
	var huge age
	if err := huge.UnmarshalText([]byte("99999999999999w")); err != nil || time.Duration(huge) < 10*365*day {
		t.Errorf("a huge age gives %v and %v", time.Duration(huge), err)
	}
}
