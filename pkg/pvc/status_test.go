package pvc

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/pkg/kube"
)

// claimFrom takes YAML, in which P. stands for CDI's prefix.
func claimFrom(t *testing.T, phase, annotations, spec string) kube.Object {
	text, err := yaml.YAMLToJSON([]byte(`{metadata: {name: data, namespace: vms, annotations: {` + strings.ReplaceAll(annotations, "P.", cdiPrefix) +
		`}}, spec: {` + spec + `}, status: {phase: ` + phase + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	return kube.Parse(string(text))
}

const (
	importing       = `P.import.source: http, `
	importPopulator = `dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeImportSource}`
)

// These are the states of CDI that tests/integration/kube does not play.
func TestJudge(t *testing.T) {
	for _, c := range []struct{ name, phase, annotations, spec, want string }{
		{"a populator is done before its claim binds", "Pending", `P.pod.phase: Succeeded`, importPopulator, ""},
		{"a populator's bound claim", "Bound", ``, importPopulator, "populated"},
		{"a populator's upload", "Pending", `P.pod.phase: Running, P.pod.ready: "true"`, strings.Replace(importPopulator, "Import", "Upload", 1), "upload_ready"},
		{"a snapshot is not CDI's", "Bound", ``, `dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot}`, "bound"},
		{"a restored claim", "Bound", importing + `P.populatedFor: dv`, ``, "populated"},
		{"restarts that are over", "Bound", importing + `P.pod.restarts: "9", P.condition.running: "true"`, ``, ""},
		{"an OOM kill is retried", "Bound", importing + `P.pod.phase: Failed, P.condition.running.reason: OOMKilled`, ``, ""},
		{"a clone's source crashes", "Bound", `k8s.io/CloneRequest: vms/a, P.pod.restarts: "3", P.condition.running: "true", P.condition.source.running: "false"`, ``, "clone_failed"},
		{"someone's clone with no token", "Bound", `k8s.io/CloneRequest: images/a`, ``, "clone_impossible"},
	} {
		claim := claimFrom(t, c.phase, c.annotations, c.spec)
		var seen history
		seen.note(claim)
		verdict := judge(claim, seen, 3)
		got := string(verdict.outcome)
		if verdict.fatal != nil {
			got = verdict.fatal.cause
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDiagnose(t *testing.T) {
	for _, c := range []struct {
		phase, annotations string
		event              kube.Event
		cause, words       string
	}{
		{"Pending", ``, kube.Event{Reason: "ProvisioningFailed", Message: "pool is full"}, "provisioning_failed", "pool is full"},
		{"Pending", ``, kube.Event{}, "pending", "kube-controller-manager"},
		{"Bound", importing, kube.Event{Reason: "ImportTargetInUse", Message: "pod vm uses it"}, "cdi_blocked", "pod vm uses it"},
		{"Bound", importing + `P.pod.phase: Pending, P.pod.schedulable: "false"`, kube.Event{}, "pod_unschedulable", "CDI's worker"},
		{"Bound", importing + `P.pod.phase: Pending, P.condition.running.reason: ImagePullFailed`, kube.Event{}, "image_pull_failed", "cannot pull"},
		{"Bound", importing + `P.pod.phase: Running, P.populator.progress: 12.5%`, kube.Event{Reason: "ErrImportFailed", Message: "reset"}, "import_unfinished", "Running at 12.5%. The worker said: reset"},
	} {
		facts := evidence{StorageClass: classFacts{Name: "fast"}, Events: []kube.Event{c.event}}
		if got := diagnose(claimFrom(t, c.phase, c.annotations, ""), facts); got.cause != c.cause || !strings.Contains(got.text, c.words) {
			t.Errorf("got %+v, want %s with %q", got, c.cause, c.words)
		}
	}
}
