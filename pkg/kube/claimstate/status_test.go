package claimstate

import (
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/tests/lab/kubelab/pvctest"
)

const (
	importPopulator = `dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeImportSource}`
	running         = `P.condition.running: "true", P.condition.running.reason: Pod is running, `
)

// These are the states of CDI that no recording has. Each is reached during the wait.
func TestJudge(t *testing.T) {
	stopped := func(restarts, reason string) string {
		return `P.condition.running: "false", P.pod.restarts: "` + restarts + `", P.condition.running.reason: ` + reason
	}
	for _, c := range []struct{ name, phase, annotations, spec, want string }{
		{name: "a snapshot is not CDI's", phase: "Bound", spec: `dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot}`, want: "bound"},
		{name: "a restored claim", phase: "Bound", annotations: pvctest.Importing + `P.populatedFor: dv`, want: "populated"},
		{name: "restarts that are over", phase: "Bound", annotations: pvctest.Importing + running + `P.pod.restarts: "9"`},
		{name: "a new pod after restarts", phase: "Bound", annotations: pvctest.Importing + stopped("9", "ContainerCreating")},
		{name: "a refused pod after restarts", phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Failed, ` + stopped("9", "ErrStartingPod")},
		{name: "asking for scratch space", phase: "Bound", annotations: pvctest.Importing + stopped("9", "Scratch space required")},
		{name: "an evicted pod", phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Failed, ` + stopped("0", "Error")},
		{name: "an importer's first OOM kill", phase: "Bound", annotations: pvctest.Importing + stopped("3", "OOMKilled")},
		{name: "an upload's OOM kills", phase: "Bound", annotations: `P.upload.target: "", ` + stopped("3", "OOMKilled"), want: "upload_failed"},
		{name: "a populator's crash loop", phase: "Pending", annotations: stopped("3", "Error"), spec: importPopulator, want: "import_failed"},
		{name: "a clone's source crashes", phase: "Bound", annotations: pvctest.Cloning + stopped("3", "Pod is running") + `, P.condition.source.running: "true", P.condition.source.running.reason: Error`, want: "clone_failed"},
		{name: "a clone's source succeeds at last", phase: "Bound", annotations: pvctest.Cloning + stopped("3", "Pod is running") + `, P.condition.source.running.reason: Completed`},
		{name: "someone's clone with no token", phase: "Bound", annotations: `k8s.io/CloneRequest: images/a`, want: "clone_impossible"},
		{name: "a clone request with no namespace", phase: "Bound", annotations: `k8s.io/CloneRequest: a, P.clone.token: t`, want: "clone_impossible"},
		{name: "the final checkpoint is still to copy", phase: "Bound", annotations: pvctest.Warm + `P.checkpoint.final: "true", P.checkpoint.copied.snap-1: a`},
		{name: "the final checkpoint is copied", phase: "Bound", annotations: pvctest.Warm + `P.checkpoint.final: "true", P.checkpoint.copied.snap-2: a`, want: "populated"},
		{name: "a warm import is done", phase: "Bound", annotations: pvctest.Importing + `P.pod.phase: Succeeded, P.checkpoint.done: "true"`, want: "populated"},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim := pvctest.Claim(t, c.phase, c.annotations, c.spec)
			var seen History
			seen.Note(pvctest.Claim(t, "Pending", "", ""))
			seen.Note(claim)
			if got := Judge(claim, seen, 3).Cause; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOnlyALivePodMakesEarlierRestartsCount(t *testing.T) {
	const backingOff = `"status": {"containerStatuses": [{"restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}]}`
	for name, c := range map[string]struct{ pod, want string }{
		"no pod":                  {},
		"the pod that crashed":    {pod: `{` + backingOff + `}`, want: "import_failed"},
		"that pod, being deleted": {pod: `{"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}, ` + backingOff + `}`},
		"that pod, running":       {pod: `{"status": {"containerStatuses": [{"restartCount": 6, "state": {"running": {}}}]}}`},
		"a new pod's first crash": {pod: `{"status": {"containerStatuses": [{"restartCount": 0, "state": {"terminated": {"exitCode": 1}}}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			claim := pvctest.Claim(t, "Bound", pvctest.Importing+`P.pod.restarts: "5", P.condition.running.reason: Error`, "")
			var seen History
			seen.Note(claim)
			seen.CDI.NotePod(cdi.WorkerPods(claim)[0], kube.Parse(c.pod))
			if got := Judge(claim, seen, 3).Cause; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
