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

const (
	cloning = `k8s.io/CloneRequest: vms/golden, `
	running = `P.condition.running: "true", P.condition.running.reason: Pod is running, `
	warm    = importing + `P.pod.phase: Succeeded, P.checkpoint.current: snap-2, `
)

func word(v verdict) string {
	if v.fatal != nil {
		return v.fatal.cause
	}
	return string(v.outcome)
}

// These are the states of CDI that no recording has. Each is reached during the wait.
func TestJudge(t *testing.T) {
	stopped := func(restarts, reason string) string {
		return `P.condition.running: "false", P.pod.restarts: "` + restarts + `", P.condition.running.reason: ` + reason
	}
	for _, c := range []struct{ name, phase, annotations, spec, want string }{
		{name: "a snapshot is not CDI's", phase: "Bound", spec: `dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot}`, want: "bound"},
		{name: "a restored claim", phase: "Bound", annotations: importing + `P.populatedFor: dv`, want: "populated"},
		{name: "restarts that are over", phase: "Bound", annotations: importing + running + `P.pod.restarts: "9"`},
		{name: "a new pod after restarts", phase: "Bound", annotations: importing + stopped("9", "ContainerCreating")},
		{name: "a refused pod after restarts", phase: "Bound", annotations: importing + `P.pod.phase: Failed, ` + stopped("9", "ErrStartingPod")},
		{name: "asking for scratch space", phase: "Bound", annotations: importing + stopped("9", "Scratch space required")},
		{name: "an evicted pod", phase: "Bound", annotations: importing + `P.pod.phase: Failed, ` + stopped("0", "Error")},
		{name: "an importer's first OOM kill", phase: "Bound", annotations: importing + stopped("3", "OOMKilled")},
		{name: "an upload's OOM kills", phase: "Bound", annotations: `P.upload.target: "", ` + stopped("3", "OOMKilled"), want: "upload_failed"},
		{name: "a populator's crash loop", phase: "Pending", annotations: stopped("3", "Error"), spec: importPopulator, want: "import_failed"},
		{name: "a clone's source crashes", phase: "Bound", annotations: cloning + stopped("3", "Pod is running") + `, P.condition.source.running: "true", P.condition.source.running.reason: Error`, want: "clone_failed"},
		{name: "a clone's source succeeds at last", phase: "Bound", annotations: cloning + stopped("3", "Pod is running") + `, P.condition.source.running.reason: Completed`},
		{name: "someone's clone with no token", phase: "Bound", annotations: `k8s.io/CloneRequest: images/a`, want: "clone_impossible"},
		{name: "a clone request with no namespace", phase: "Bound", annotations: `k8s.io/CloneRequest: a, P.clone.token: t`, want: "clone_impossible"},
		{name: "the final checkpoint is still to copy", phase: "Bound", annotations: warm + `P.checkpoint.final: "true", P.checkpoint.copied.snap-1: a`},
		{name: "the final checkpoint is copied", phase: "Bound", annotations: warm + `P.checkpoint.final: "true", P.checkpoint.copied.snap-2: a`, want: "populated"},
		{name: "a warm import is done", phase: "Bound", annotations: importing + `P.pod.phase: Succeeded, P.checkpoint.done: "true"`, want: "populated"},
	} {
		t.Run(c.name, func(t *testing.T) {
			claim := claimFrom(t, c.phase, c.annotations, c.spec)
			var seen history
			seen.note(claimFrom(t, "Pending", "", ""))
			seen.note(claim)
			if got := word(judge(claim, seen, 3)); got != c.want {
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
			claim := claimFrom(t, "Bound", importing+`P.pod.restarts: "5", P.condition.running.reason: Error`, "")
			var seen history
			seen.note(claim)
			seen.crashes.notePod(workerPods(claim)[0], kube.Parse(c.pod))
			if got := word(judge(claim, seen, 3)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDiagnose(t *testing.T) {
	event := func(reason, message string) []kube.Event {
		return []kube.Event{{Type: "Warning", Reason: reason, Message: message}}
	}
	pendingHelper := func(role string, events []kube.Event) []helperFacts {
		return []helperFacts{{Name: "helper", Role: role, Phase: "Pending", Events: events}}
	}
	noNode := []podFacts{{Name: "importer-data", Role: targetWorker, Unschedulable: "Insufficient cpu"}}
	for name, c := range map[string]struct {
		phase, annotations, spec string
		facts                    evidence
		cause, words             string
	}{
		"a provisioner fails": {phase: "Pending", facts: evidence{Events: event("ProvisioningFailed", "pool is full")}, cause: "provisioning_failed", words: "pool is full"},
		"nothing says why":    {phase: "Pending", cause: "pending", words: "kube-controller-manager"},
		"a conflict is no failure": {
			phase: "Pending", annotations: `volume.kubernetes.io/storage-provisioner: csi`,
			facts: evidence{Events: event("ProvisioningFailed", "Error saving claim: the object has been modified")}, cause: "provisioner_silent",
		},
		"the target is in use": {phase: "Bound", annotations: importing, facts: evidence{Events: event("ImportTargetInUse", "pod vm uses it")}, cause: "cdi_blocked", words: "pod vm uses it"},
		"the target was in use": {
			phase: "Bound", annotations: importing + `P.pod.phase: Running`, facts: evidence{Events: event("ImportTargetInUse", "pod vm uses it")}, cause: "import_unfinished",
		},
		"the worker has no node": {phase: "Bound", annotations: importing + `P.pod.phase: Pending, P.pod.schedulable: "false"`, cause: "pod_unschedulable", words: "CDI's worker"},
		"a scratch claim waits for that worker": {
			phase: "Bound", annotations: importing + `P.pod.phase: Pending`,
			facts: evidence{Pods: noNode, HelperClaims: pendingHelper("scratch", event("WaitForPodScheduled", ""))}, cause: "pod_unschedulable", words: "Insufficient cpu",
		},
		"no volume is free for a scratch claim": {
			phase: "Bound", annotations: importing + `P.pod.phase: Pending`, cause: "cdi_blocked", words: "scratch claim helper cannot bind (WaitForPodScheduled",
			facts: evidence{
				Pods:         []podFacts{{Unschedulable: "1 node(s) didn't find available persistent volumes to bind"}},
				HelperClaims: pendingHelper("scratch", event("WaitForPodScheduled", "")),
			},
		},
		"someone else's pod has no node": {
			phase: "Bound", annotations: importing + `P.pod.phase: Running`, facts: evidence{Pods: []podFacts{{Name: "vm", Unschedulable: "no"}}}, cause: "import_unfinished",
		},
		"a populator's claim is not provisioned": {
			phase: "Pending", spec: importPopulator, facts: evidence{HelperClaims: pendingHelper("staging", event("ProvisioningFailed", "pool is full"))},
			cause: "cdi_blocked", words: "staging claim helper cannot bind (ProvisioningFailed: pool is full)",
		},
		"a populator's claim is over quota": {
			phase: "Pending", spec: importPopulator,
			facts: evidence{HelperClaims: []helperFacts{{Name: "prime-1"}}, Events: event("ErrCreatingPVCPrime", `persistentvolumeclaims "prime-1" is forbidden: exceeded quota`)},
			cause: "cdi_blocked", words: "exceeded quota",
		},
		"a slow import": {
			phase: "Bound", annotations: importing + `P.pod.phase: Running, P.populator.progress: 12.5%`, facts: evidence{Events: event("ErrImportFailed", "reset")},
			cause: "import_unfinished", words: "Running at 12.5%. The worker said: reset",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.facts.StorageClass.Name = "fast"
			if got := diagnose(claimFrom(t, c.phase, c.annotations, c.spec), c.facts); got.cause != c.cause || !strings.Contains(got.text, c.words) {
				t.Errorf("got %+v, want %s with %q", got, c.cause, c.words)
			}
		})
	}
}
