package pass

import (
	"testing"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab/rookrecord"
)

// looksEnded weighs the evidence as Reconcile does, long after the events.
func looksEnded(recording rookrecord.Recording, at time.Duration, events []kube.Event) bool {
	cluster := rook.Cluster{Object: recording.Objects("CephCluster", at)[0]}
	var osds []rook.OSD
	for _, deployment := range recording.Objects("Deployment", at) {
		osds = append(osds, rook.ParseOSD(deployment))
	}
	return successAnnounced(cluster, events, time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)) && osdWorkDone(cluster, osds, len(recording.Objects("ConfigMap", at)))
}

func TestOnlyALostReadyWriteLooksLikeOne(t *testing.T) {
	for _, name := range []string{
		"add-device-set", "add-node", "encrypt-existing-set", "fix-stuck-update", "missing-node", "prepare-fails-then-recovers", "ready-too-early", "ready-write-lost",
	} {
		t.Run(name, func(t *testing.T) {
			recording := rookrecord.Reduced(name)
			for _, step := range recording.Steps {
				want := name == "ready-write-lost" && step.At == recording.End()
				if got := looksEnded(recording, step.At, passEvents(recording.Objects("Event", step.At))); got != want {
					t.Errorf("at %s the pass looks ended: %t", step.At, got)
				}
			}
		})
	}
}

func TestACancelledPassesEventIsNotEnough(t *testing.T) {
	stray := []kube.Event{{Reason: "ReconcileSucceeded", Time: "2099-01-01T00:00:00Z"}}
	for _, c := range []struct {
		name, recording string
		at              time.Duration
	}{
		{"the pass is at the monitors", "missing-node", 10 * time.Second},
		{"a prepare job has yet to report", "missing-node", 20 * time.Second},
		{"an OSD is restarting", "missing-node", 30 * time.Second},
		{"the new OSD is not counted yet", "ready-write-lost", 45 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			if looksEnded(rookrecord.Reduced(c.recording), c.at, stray) {
				t.Error("the pass looks ended")
			}
		})
	}
}

func TestAFreshSuccessIsNotBelievedYet(t *testing.T) {
	recording := rookrecord.Reduced("ready-write-lost")
	cluster, events := rook.Cluster{Object: recording.Objects("CephCluster", recording.End())[0]}, passEvents(recording.Objects("Event", recording.End()))
	if successAnnounced(cluster, events, eventTime(events[0]).Add(time.Second)) {
		t.Error("an event of one second ago counts")
	}
}
