package provision

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab/rookrecord"
)

func TestParseFailures(t *testing.T) {
	lines := []string{
		`failed to create cluster: failed to start ceph osds: 7 failures encountered while running osds on nodes in namespace "ns". `,
		`failed to provision OSD(s) on node a.example.com. &{OSDs:[] Status:failed PvcBackedOSD:false Message:ceph-volume failed:`,
		`no such device}`,
		`failed to run provisioning job for PVC "set-data-0x". quota`,
		`failed to create OSD 31 on node "a": denied`,
		`failed to update OSD deployment "rook-ceph-osd-15": timed out`,
		`failed to update OSD 22: failed to find valid VolumeSource for PVC "x"`,
		`found duplicate volume claim template "data" for device set "set"`,
		`something new`,
	}
	want := []Failure{
		{"a.example.com", "prepare", "ceph-volume failed:\nno such device"}, {"set-data-0x", "prepare", lines[3]},
		{"osd.31", "create", lines[4]}, {"osd.15", "update", lines[5]}, {"osd.22", "update", lines[6]},
		{"set", "device_set", lines[7]}, {"c", "reconcile", lines[8]},
	}
	if diff := cmp.Diff(want, ParseFailures("c", strings.Join(lines, "\n"))); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]Failure{{"c", "reconcile", "no quorum\nat all"}}, ParseFailures("c", "no quorum\nat all")); diff != "" {
		t.Error(diff)
	}
}

func TestAPrepareJobThatFailedTwiceIsListedOnce(t *testing.T) {
	recording := rookrecord.Reduced("prepare-fails-then-recovers")
	const failedAt = 28600 * time.Millisecond
	seen := StatusMaps{}
	for _, step := range recording.Steps {
		if step.Kind() == "ConfigMap" && step.At < failedAt {
			seen.Update(kube.Update{Kind: map[bool]kube.UpdateKind{false: kube.Changed, true: kube.Deleted}[step.Deleted], Object: step.Object})
		}
	}
	message := rook.Cluster{Object: recording.Objects("CephCluster", failedAt)[0]}.Reconcile().Message
	want := []Failure{{"node2", "prepare", "failed to configure devices: failed to initialize osd: failed to run ceph-volume raw. " +
		"stderr: Input/output error\nRuntimeError: Command failed with exit code 250: exit status 1"}}
	for _, reports := range [][]StatusMap{nil, seen.Current()} {
		if diff := cmp.Diff(want, WithReports(ParseFailures("lab", message), reports)); diff != "" {
			t.Error(diff)
		}
	}
}
