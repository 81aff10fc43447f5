package outcome

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"settle/modules/rook_osds/inventory"
	"settle/modules/rook_osds/storagespec"
	"settle/pkg/rook"
	"settle/tests/lab/rookrecord"
)

func TestWhatTheRealOperatorLeftPending(t *testing.T) {
	for _, c := range []struct {
		name, recording string
		at              time.Duration
		want            []string
	}{
		{"Ready comes before the pods", "add-device-set", 25 * time.Second, []string{"osd.0", "osd.1", "osd.2"}},
		{"the pods are ready", "add-device-set", time.Hour, nil},
		{"an OSD does not come back", "encrypt-existing-set", time.Hour, []string{"osd.4"}},
		{"the claim of a dropped set is left", "ready-too-early", time.Hour, nil},
		{"a claim has no OSD yet", "ready-write-lost", 30 * time.Second, []string{"fast-data-10fpvlm"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec, have := recorded(rookrecord.Reduced(c.recording), c.at)
			var got []string
			for _, entry := range lacking(have, spec) {
				got = append(got, entry.Target)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func recorded(recording rookrecord.Recording, at time.Duration) (spec storagespec.Spec, have inventory.Inventory) {
	for _, step := range recording.Steps {
		if step.At <= at && step.Get("spec.storage").Exists() {
			spec = storagespec.Of(rook.Cluster{Object: step.Object})
		}
	}
	for _, deployment := range recording.Objects("Deployment", at) {
		have.OSDs = append(have.OSDs, rook.ParseOSD(deployment))
	}
	for _, claim := range recording.Objects("PersistentVolumeClaim", at) {
		have.Claims = append(have.Claims, rook.ParseClaim(claim))
	}
	return spec, have
}
