package vsphere_test

import (
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func (s *site) snapshotTasks() func(options ...string) lab.Result {
	return s.onWeb(vmwareguestsnapshot.Module, vmwareguestsnapshot.Privileges)
}

func (s *site) expectSnapshots(want string) {
	s.t.Helper()
	if got := s.VM(s.t, web).Snapshots(); got != want {
		s.t.Fatalf("the snapshots are %q, want %q", got, want)
	}
}

func TestTheLifeOfSnapshots(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Running().WithTools().WithFullSnapshots()
	snap, list := s.snapshotTasks(), s.onWeb(vmwareguestsnapshotinfo.Module, vmwareguestsnapshotinfo.Privileges)
	s.expect(list().Unchanged(t), `guest_snapshots: {}, consolidation_needed: false`)
	for _, step := range []struct{ options, result, tree string }{
		{`snapshot_name: a, description: first, quiesce: true`,
			`op: create_snapshot, snapshot_results.current_snapshot.description: first, snapshot_results.snapshots.0.quiesced: true`, "a*"},
		{`snapshot_name: "50% <b>/c", memory_dump: true`, `snapshot_results.current_snapshot.state: poweredOn`, "a(50% <b>/c*)"},
		{`snapshot_name: "50% <b>/c", new_snapshot_name: b, new_description: second`, `renamed: true, snapshot_results.snapshots.1.description: second`, "a(b*)"},
		{`snapshot_name: c`, `removed: []`, "a(b(c*))"},
		{`snapshot_name: d`, `snapshot_results.snapshots.#.name: [a, b, c, d]`, "a(b(c(d*)))"},
		{`snapshot_id: 2, state: absent`, `op: remove_snapshot, removed.#.name: [b]`, "a(c(d*))"},
		{`snapshot_name: c, state: absent, remove_children: true`, `removed.#.name: [c, d]`, "a*"},
		{`state: remove_all`, `removed.#.name: [a], snapshot_results: {}`, ""},
	} {
		s.Reset(nil)
		planned := snap(step.options, checkMode).Changed(t)
		s.expectNoWrites()
		result := snap(step.options, `_ansible_diff: true`).Changed(t)
		s.expect(result, step.result)
		result.Expect(t, lab.Args{"diff": planned.Get("diff").Value(), "removed": planned.Get("removed").Value()})
		s.expectSnapshots(step.tree)
		s.expectWarnings(snap(step.options).Unchanged(t))
		list().Expect(t, lab.Args{"guest_snapshots": result.Get("snapshot_results").Value()})
	}

	vm.Snapshot("base").Configure(types.VirtualMachineConfigSpec{Annotation: "broken"})
	s.expect(snap(`snapshot_name: base, state: revert, _ansible_diff: true`).Changed(t), `op: revert_snapshot, diff.after.power: poweredoff`)
	s.expect(vm.Read(), `config.annotation: null, runtime.powerState: poweredOff`)
}

func TestTwoSnapshotsOfOneNameAreNeverGuessedAt(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Snapshot("a").Snapshot("a")
	snap := s.snapshotTasks()
	for _, options := range []string{`state: present`, `state: absent`, `state: revert`, `new_snapshot_name: b`} {
		snap(`snapshot_name: a`, options).Failed(t, "validate", `2 snapshots named "a"`, "id 1", "id 2")
	}
	s.expectNoWrites()
	snap(`snapshot_id: 2, new_snapshot_name: b`).Changed(t)
	s.expectSnapshots("a(b*)")
}

func TestARunTakesBackASnapshotThatAnotherHasJustTaken(t *testing.T) {
	s := vcenter(t)
	vm, snap := s.AddVM(t, web), s.snapshotTasks()
	s.Reset(func(call vspherelab.Call) (none vspherelab.Fault) {
		if call.Number == 0 {
			vm.Snapshot("a")
		}
		return none
	})
	result := snap(`snapshot_name: a`).Changed(t)
	s.expect(result, `ops.#.op: [create_snapshot, remove_snapshot], snapshot_results.snapshots.#.id: [1]`)
	s.expectWarnings(result, "Someone else took")
}

func TestSnapshotsAreRemovedByAge(t *testing.T) {
	s := vcenter(t)
	const day = 24 * time.Hour
	vm := s.AddVM(t, web).Snapshot("nightly").Later(day).Snapshot("manual").Later(day).Snapshot("nightly").Later(day).Snapshot("nightly")
	snap := s.snapshotTasks()
	s.expect(snap(`state: absent, older_than: 36h`, checkMode).Changed(t), `removed.#.id: [1, 2], snapshot_results.snapshots.#: 4`)
	s.expectNoWrites()

	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Number == 1 {
			return vspherelab.Fault{Fail: "No space."}
		}
		return vspherelab.Fault{}
	})
	const nightly = `state: absent, older_than: 12 hours, snapshot_name: nightly`
	s.expect(snap(nightly).Failed(t, "remove_snapshot", "No space"), `changed: true, ops.#.outcome: [applied, failed], removed.#.id: [1]`)

	s.LockDisks(vm.Reference())
	s.expectWarnings(snap(nightly).Changed(t), "need consolidating")
	s.expectSnapshots("manual(nightly*)")
	listed := s.onWeb(vmwareguestsnapshotinfo.Module, vmwareguestsnapshotinfo.Privileges)()
	s.expect(listed, `consolidation_needed: true`)
	s.expectWarnings(listed, "need consolidating")
}

func TestSnapshotWritesWhoseReplyIsLost(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, web).Snapshot("a").Snapshot("b").Snapshot("c")
	snap := s.snapshotTasks()
	for _, step := range []struct {
		options string
		fault   lab.Fault
		result  string
	}{
		{`snapshot_name: c, new_snapshot_name: d`, lab.DropReply, `failed: false, ops.#.outcome: [applied]`},
		{`snapshot_name: d, state: absent`, lab.Status500, `failed: true, changed: false`},
		{`snapshot_name: d, state: absent`, lab.DropReply, `failed: false, ops.#.outcome: [applied], removed.#.name: [d]`},
		{`snapshot_name: a, state: revert`, lab.Status500, `failed: true, changed: false`},
		{`snapshot_name: a, state: revert`, lab.DropReply, `failed: false, ops.#.outcome: [applied]`},
		// Nothing on the VM shows a revert to the current snapshot.
		{`snapshot_name: a, state: revert`, lab.DropReply, `failed: true, changed: true, ops.#.outcome: [unknown]`},
		{`state: remove_all`, lab.DropReply, `failed: false, ops.#.outcome: [applied]`},
	} {
		proxy.Reset(lab.Once(step.fault, vspherelab.IsWrite))
		s.expect(snap(step.options), step.result)
	}
}

func TestASnapshotThatSomeoneElseHasJustRemoved(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web).Snapshot("a")
	s.Reset(func(vspherelab.Call) (none vspherelab.Fault) {
		s.Finish(t)(vm.RemoveAllSnapshot(t.Context(), nil))
		return none
	})
	s.expect(s.snapshotTasks()(`snapshot_name: a, state: absent`), `failed: false, changed: false, removed: []`)
}

func TestBadSnapshotOptions(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Snapshot("a")
	snap := s.snapshotTasks()
	for options, phrase := range map[string]string{
		`state: absent`:                                        "needs snapshot_name or snapshot_id",
		`snapshot_id: 1`:                                       "vSphere picks its id",
		`snapshot_name: a, snapshot_id: 1`:                     "mutually exclusive",
		`snapshot_name: "a\x01"`:                               "control character",
		`state: remove_all, older_than: ""`:                    "with a unit",
		`state: remove_all, older_than: 7`:                     "with a unit",
		`state: absent, older_than: 1s, snapshot_name: ""`:     "must not be empty",
		`state: remove_all, older_than: 1d, snapshot_name: a`:  "use state absent",
		`snapshot_name: a, new_snapshot_name: " "`:             "must not be blank",
		`state: revert, older_than: 1d`:                        "needs state absent",
		`state: absent, older_than: 1d, remove_children: true`: "children are younger",
	} {
		snap(options).Failed(t, "args", phrase)
	}
	snap(`state: revert, snapshot_name: "a "`).Failed(t, "validate", `no snapshot named "a " to revert to`, "a (id 1)")
	s.expectNoWrites()
}
