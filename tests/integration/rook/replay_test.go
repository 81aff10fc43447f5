package rook

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"settle/modules/rook_osds"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
	"settle/tests/lab/rookrecord"
)

const (
	// longestReplayPause shortens the recordings. The module acts on a silence only by looking for a lost Ready,
	// and the tests of pkg/rook weigh that evidence at every step.
	longestReplayPause = 100 * time.Millisecond
	// replayPatience is how long a wait must go on after an unfinished recording. It covers several of those looks.
	replayPatience = 8 * time.Second
)

// The ways in which the module takes part in a recording's last change of spec.
const (
	patching      = "patching"
	patchingBlind = "patching without events and nodes"
	onlyWaiting   = "only waiting"
)

const (
	// missingNode is the one node of the recordings that did not exist.
	missingNode = "storage-4"
	// stillWaiting is the cause of a wait that the test had to end.
	stillWaiting = "cancelled"
)

// replayed is what a recording must end in.
type replayed struct {
	// done is the time of the step before which no success may come.
	done time.Duration
	want args
	// except holds the ways that end otherwise.
	except map[string]args
}

var (
	unfinished = args{"diagnosis.cause": stillWaiting, "failures": none}
	refused    = args{"op": "validate", "changed": false}

	replays = map[string]replayed{
		"add-device-set": {done: 33110 * time.Millisecond, want: args{"failed": false, "created": span(0, 3), "provisioning.#": 3}},
		"add-node":       {done: 34180 * time.Millisecond, want: args{"failed": false, "created": []int{4, 5}, "updated": []int{3}, "warnings": nil}},
		"encrypt-existing-set": {want: refused, except: map[string]args{
			onlyWaiting: unfinished.With(args{"pending.#.target": []string{"osd.4"}}),
		}},
		"fix-stuck-update": {want: unfinished.With(args{"updated": []int{2}, "will_restart": []int{2}}), except: map[string]args{
			onlyWaiting: unfinished.With(args{"updated": []int{2}}),
		}},
		"missing-node": {done: 39120 * time.Millisecond, want: refused, except: map[string]args{
			patchingBlind: {"diagnosis.cause": "node_skipped", "changed": true},
			onlyWaiting:   {"failed": false, "updated": []int{4, 5}, `warnings.#(%"*` + missingNode + `*does not exist*")#|#`: 1},
		}},
		"prepare-fails-then-recovers": {want: args{"diagnosis.cause": "reconcile_failed", "failures.#.[target,stage]": [][]string{{"node2", "prepare"}}}},
		"ready-too-early":             {want: unfinished.With(args{"reconcile.state": "progressing"})},
		"ready-write-lost": {
			done: 49160 * time.Millisecond, want: args{"failed": false, "created": []int{13}, "updated": []int{12}, "reconcile.state": "ready"},
			except: map[string]args{patchingBlind: unfinished},
		},
	}
)

func TestReplayOfTheRealOperator(t *testing.T) {
	t.Parallel()
	if os.Getenv(rookrecord.FolderVariable) == "" {
		t.Skipf("%s does not name the folder of recordings", rookrecord.FolderVariable)
	}
	recordings := rookrecord.Whole(t)
	own := rooklab.Start(t)
	least := leastUser(t, own)
	for _, recording := range recordings {
		addRecordedNodes(t, own, recording)
		for way, user := range map[string]args{patching: nil, patchingBlind: least, onlyWaiting: nil} {
			player := rookrecord.NewPlayer(own.Cluster, own.Namespace(t), recording)
			t.Run(recording.Name+"/"+way, func(t *testing.T) {
				t.Parallel()
				replay(t, player, recording, way, own.Args().With(user, args{"namespace": player.Namespace, "ceph_via": "none"}))
			})
		}
	}
	// The subtests start once this function has returned.
	own.StopControllers()
}

func addRecordedNodes(t *testing.T, own *rooklab.Plane, recording rookrecord.Recording) {
	for _, name := range recording.Objects("CephCluster", recording.End())[0].Get("spec.storage.nodes.#.name").Array() {
		if name.String() != missingNode && !own.Get(t, kube.Nodes.In("").Named(name.String())).Exists() {
			own.Create(t, `{apiVersion: v1, kind: Node, metadata: {name: %[1]s, labels: {kubernetes.io/hostname: %[1]s}}}`, name)
		}
	}
}

func replay(t *testing.T, player *rookrecord.Player, recording rookrecord.Recording, way string, task args) {
	expected, known := replays[recording.Name]
	if !known {
		expected.want = plainOutcome(recording, way)
	}
	want := expected.want
	if other, differs := expected.except[way]; differs {
		want = other
	}
	last := recording.Objects("CephCluster", recording.End())[0]
	change := slices.IndexFunc(recording.Steps, func(step rookrecord.Step) bool {
		return step.Kind() == "CephCluster" && step.Text("metadata.generation") == last.Text("metadata.generation")
	})
	var before kube.Object
	if way == onlyWaiting || recording.Steps[change].At == 0 {
		change = max(change+1, slices.IndexFunc(recording.Steps, func(step rookrecord.Step) bool { return step.At > 0 }))
	}
	for _, step := range recording.Steps[:change] {
		player.Play(t, step)
		if step.Kind() == "CephCluster" {
			before = step.Object
		}
	}
	if way != onlyWaiting {
		task = task.With(taskFor(before, last))
	}

	module := startModule(t, task)
	for i, step := range recording.Steps[change:] {
		time.Sleep(min(step.At-recording.Steps[change+i-1].At, longestReplayPause))
		if step.At == expected.done && want["failed"] == false && module.endsWithin(time.Second) {
			t.Fatalf("it returned before the step at %s: %s", step.At, module.result.Raw)
		}
		player.Play(t, step)
	}
	patience := 2 * time.Minute
	if want["diagnosis.cause"] == stillWaiting {
		patience = replayPatience
	}
	if !module.endsWithin(patience) {
		module.cancel()
	}
	<-module.ended
	module.result.Expect(t, want)
}

// plainOutcome is for a recording that replays does not know. It goes by how the recording ends.
func plainOutcome(recording rookrecord.Recording, way string) args {
	if slices.ContainsFunc(recording.Steps, func(step rookrecord.Step) bool { return step.Text("reason") == "ReconcileFailed" }) {
		return args{"diagnosis.cause": "reconcile_failed"}
	}
	cluster := recording.Objects("CephCluster", recording.End())[0]
	ready := cluster.Text("status.phase") == "Ready" && cluster.Text("status.observedGeneration") == cluster.Text("metadata.generation")
	announced := way != patchingBlind && recording.Steps[len(recording.Steps)-1].Text("reason") == "ReconcileSucceeded"
	down := slices.ContainsFunc(recording.Objects("Deployment", recording.End()), func(osd kube.Object) bool { return osd.Get("status.readyReplicas").Int() == 0 })
	if (ready || announced) && !down {
		return args{"failed": false}
	}
	return args{"failed": true, "diagnosis.cause": stillWaiting}
}

// taskFor is the task that turns one spec.storage into the other.
func taskFor(before, after kube.Object) args {
	task := args{}
	for option, key := range map[string]string{"device_sets": "storageClassDeviceSets", "nodes": "nodes"} {
		items, _ := after.Get("spec.storage." + key).Value().([]any)
		for _, name := range before.Get("spec.storage." + key + ".#.name").Array() {
			if !after.Get("spec.storage." + key + ".#(name==" + name.Raw + ")").Exists() {
				items = append(items, args{"name": name.String(), "state": "absent"})
			}
		}
		task[option] = items
	}
	for option, key := range map[string]string{"use_all_nodes": "useAllNodes", "use_all_devices": "useAllDevices", "device_filter": "deviceFilter"} {
		task[option] = after.Get("spec.storage." + key).Value()
	}
	return task
}

// runningModule is rook_osds in this process. Its result is there once ended is closed.
type runningModule struct {
	cancel context.CancelFunc
	ended  chan struct{}
	result lab.Result
}

// startModule returns when the module waits, or has ended.
func startModule(t *testing.T, task args) *runningModule {
	ctx, cancel := context.WithCancel(t.Context())
	module := &runningModule{cancel: cancel, ended: make(chan struct{})}
	log := lab.WriteFile(t, filepath.Join(t.TempDir(), "log"), "")
	input := strings.NewReader(lab.JSON(t, task.With(args{"log_file": log})))
	go func() {
		defer close(module.ended)
		output, _ := rookosds.Module.Execute(ctx, input)
		module.result = lab.Result{Result: gjson.ParseBytes(output)}
	}()
	lab.Eventually(t, "the module waits", func() bool {
		return strings.Contains(lab.ReadFile(t, log), "msg=waiting") || module.endsWithin(time.Millisecond)
	})
	return module
}

func (m *runningModule) endsWithin(limit time.Duration) bool {
	select {
	case <-m.ended:
		return true
	case <-time.After(limit):
		return false
	}
}
