package pass

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab/rookrecord"
)

// conclusions follows a recording's statuses from a time on, and lists each Ready and each failure that it believes.
func conclusions(recording rookrecord.Recording, from time.Duration, events []kube.Event) (found []string) {
	var start time.Time
	tracker := NewTracker(rook.Cluster{Object: recording.Objects("CephCluster", from)[0]}, start.Add(from))
	for _, step := range recording.Steps {
		if step.At <= from || step.Kind() != "CephCluster" {
			continue
		}
		cluster, now := rook.Cluster{Object: step.Object}, start.Add(step.At)
		if source := tracker.See(cluster, now); source != NoFailure && (Failure{cluster, source}).Weigh(events) == Latest {
			found = append(found, fmt.Sprint("failed at ", step.At))
		}
		if tracker.Reconcile(now.Add(10*time.Second)).State == rook.Ready {
			found = append(found, fmt.Sprint("ready at ", step.At))
		}
	}
	return found
}

func TestPassesOfTheRealOperator(t *testing.T) {
	for _, c := range []struct {
		name, recording string
		from            time.Duration
		want            []string
	}{
		{"a patch cancels the first pass", "add-device-set", 0, []string{"ready at 24.63s"}},
		{"a pass from rest", "add-node", 0, []string{"ready at 34.18s"}},
		{"a pass that is joined at the monitors", "add-node", 10 * time.Second, []string{"ready at 34.18s"}},
		{"a pass that is joined at the OSDs", "missing-node", 30 * time.Second, []string{"ready at 39.12s"}},
		{"a pass that hangs", "encrypt-existing-set", 0, nil},
		{"a cancelled pass fails", "fix-stuck-update", 0, nil},
		{"a cancelled pass fails, and the wait began after the patch", "fix-stuck-update", 49 * time.Second, nil},
		{"a cancelled pass fails, and the wait began in the next pass", "fix-stuck-update", 50 * time.Second, nil},
		{"a true failure, and a retry", "prepare-fails-then-recovers", 0, []string{"failed at 28.6s", "ready at 1m0.99s"}},
		{"a cancelled pass writes Ready", "ready-too-early", 0, nil},
		{"a cancelled pass writes Ready, and the wait began after the patch", "ready-too-early", 500 * time.Millisecond, nil},
		{"a cancelled pass writes Ready, and the wait began in the next pass", "ready-too-early", time.Second, nil},
		{"Ready is never written", "ready-write-lost", 0, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			recording := rookrecord.Reduced(c.recording)
			if diff := cmp.Diff(c.want, conclusions(recording, c.from, kube.SummarizeEvents(recording.Objects("Event", recording.End())))); diff != "" {
				t.Error("with events:", diff)
			}
			if diff := cmp.Diff(c.want, conclusions(recording, c.from, nil)); diff != "" {
				t.Error("without events:", diff)
			}
		})
	}
}

// follow takes words for statuses, and returns what the last one is taken for.
func follow(words string) (Tracker, Source) {
	messages := map[string]string{
		"detect": "Detecting Ceph version", "mons": "Configuring Ceph Mons", "osds": "Configuring Ceph OSDs", "osd": `Processing OSD 1 on node "a"`,
		"fail": "failed to start ceph monitors", "cancel": "context canceled",
	}
	var tracker Tracker
	var source Source
	generation, observed, counted, conditions := 1, 1, 0, []jsontree.Tree{}
	for i, word := range strings.Fields(words) {
		switch word {
		case "gap":
			tracker.Missed()
		case "patch":
			generation++
		case "count":
			counted++
		case "ready":
			observed, conditions = generation, []jsontree.Tree{}
		default:
			status := map[bool]string{false: "True", true: "False"}[word == "fail" || word == "cancel"]
			conditions = []jsontree.Tree{{"type": "Progressing", "status": status, "message": messages[word], "lastHeartbeatTime": i}}
		}
		cluster := rook.Cluster{Object: kube.ObjectOf(jsontree.Tree{
			"metadata": jsontree.Tree{"generation": generation}, "status": jsontree.Tree{"observedGeneration": observed, "conditions": conditions, "storage": counted},
		})}
		if i == 0 {
			tracker = NewTracker(cluster, time.Time{})
		}
		source = tracker.See(cluster, time.Time{})
	}
	return tracker, source
}

func TestWhenReadyIsBelieved(t *testing.T) {
	for _, c := range []struct {
		name, statuses   string
		atOnce, onceHeld bool
	}{
		{"no other pass could have written it", "ready patch ready", true, true},
		{"the old pass ends before the new one begins", "osd patch ready", false, false},
		{"the old pass names an OSD on its way out", "osd patch detect osd ready", false, false},
		{"the old pass ends while the new one is at the monitors", "osd patch detect mons ready", false, false},
		{"the new pass follows the false Ready", "osd patch detect ready mons osds ready", true, true},
		{"the first write of the new pass is lost", "osd patch mons osds ready", true, true},
		{"the first write about OSDs is lost", "osd patch detect mons osd ready", true, true},
		{"a second patch", "osd patch detect osds patch ready", false, false},
		{"the watch missed the pass", "osd patch ready gap", false, true},
		{"the wait began in a pass that it never saw at the OSDs", "detect ready", false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			tracker, _ := follow(c.statuses)
			for after, want := range map[time.Duration]bool{0: c.atOnce, unseenReadyHold: c.onceHeld} {
				if got := tracker.Reconcile(tracker.since.Add(after)); (got.State == rook.Ready) != want {
					t.Errorf("after %s the operator %s", after, got)
				}
			}
		})
	}
}

func TestWhoseFailureItIs(t *testing.T) {
	for _, c := range []struct {
		name, statuses string
		want           Source
	}{
		{"the only pass", "ready patch detect fail", Latest},
		{"one from before the run", "fail patch", NoFailure},
		{"the pass after a failed one", "fail patch detect fail", Latest},
		{"the cancelled pass says so", "mons patch cancel", NoFailure},
		{"the pass after that", "mons patch cancel detect fail", Latest},
		{"the cancelled pass outlasts the start of the OSDs", "mons patch detect osds fail", MaybeCancelled},
		{"the retry fails again", "mons patch detect fail detect fail", Latest},
		{"two passes were cancelled", "mons patch detect patch detect fail fail", MaybeCancelled},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, got := follow(c.statuses); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestEventsOverruleTheStatus(t *testing.T) {
	recording := rookrecord.Reduced("prepare-fails-then-recovers")
	cluster := rook.Cluster{Object: recording.Objects("CephCluster", 28600*time.Millisecond)[0]}
	failed := kube.SummarizeEvents(recording.Objects("Event", 29*time.Second))[0]
	earlier, other, succeeded := failed, failed, failed
	earlier.Time, other.Message, succeeded.Reason = "2020-01-01T00:00:00Z", "no quorum", "ReconcileSucceeded"
	for _, c := range []struct {
		name         string
		events       []kube.Event
		status, want Source
	}{
		{"ReconcileFailed", []kube.Event{succeeded, failed}, MaybeCancelled, Latest},
		{"ReconcileSucceeded, as when the operator restarts", []kube.Event{succeeded}, Latest, Cancelled},
		{"the events of other failures", []kube.Event{earlier, other}, MaybeCancelled, MaybeCancelled},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := (Failure{cluster, c.status}).Weigh(c.events); got != c.want {
				t.Errorf("got %d, want %d", got, c.want)
			}
		})
	}
}

func TestWhenReadyMayHaveBeenLost(t *testing.T) {
	for statuses, want := range map[string]bool{
		"osd": true, "ready patch detect osds osd": true, "mons": false, "osd patch": false,
		"osd patch detect osds osd": false, "osd patch detect osds osd count": true, "osd patch detect cancel osds osd": true,
	} {
		if tracker, _ := follow(statuses); tracker.MayHaveLostReady() != want {
			t.Errorf("%s: want %t", statuses, want)
		}
	}
}

func TestUnreportedFailures(t *testing.T) {
	event := func(reason, message, second string) kube.Event {
		return kube.Event{Reason: reason, Message: message, Time: "2026-03-01T12:00:" + second + "Z"}
	}
	failed := event("ReconcileFailed", "failed to load cluster info", "10.500000")
	condition := func(status, message, second string) string {
		return `{"type":"Progressing","status":"` + status + `","message":"` + message + `","lastHeartbeatTime":"2026-03-01T12:00:` + second + `Z"}`
	}
	for _, c := range []struct {
		name, condition string
		events          []kube.Event
		want            bool
	}{
		{"no condition", "", []kube.Event{failed}, true},
		{"a pass has ended since", "", []kube.Event{failed, event("ReconcileSucceeded", "", "11")}, false},
		{"after another failure", condition("False", "no mons", "05"), []kube.Event{failed}, true},
		{"the condition's own", condition("False", "failed to load", "10"), []kube.Event{failed}, false},
		{"after a pass that was killed", condition("True", "Configuring Ceph Mons", "05"), []kube.Event{failed}, true},
		{"the retry has begun", condition("True", "Detecting Ceph version", "10"), []kube.Event{failed}, false},
		{"a rotation of keys", "", []kube.Event{event("ReconcileFailed",
			"successful admin cephx key rotation requires the current cluster reconcile to restart", "10")}, false},
	} {
		cluster := rook.Cluster{Object: kube.Parse(`{"status":{"conditions":[` + c.condition + `]}}`)}
		if _, got := Unreported(cluster, c.events); got != c.want {
			t.Errorf("%s: found is %t", c.name, got)
		}
	}
}
