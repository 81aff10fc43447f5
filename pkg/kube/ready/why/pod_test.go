package why

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab/kubelab/pvctest"
)

// The lab's kubelet does not bring these about. They follow the kubelet's wording.
func TestAPodsProblem(t *testing.T) {
	container := func(state string) string { return "phase: Running, containerStatuses: [{name: main, " + state + "}]" }
	const killedBefore = "restartCount: 2, lastState: {terminated: {exitCode: 137}}, "
	creating := container("state: {waiting: {reason: ContainerCreating}}")
	for name, c := range map[string]struct{ status, reason, message, cause, words string }{
		"a liveness probe kills it": {
			container(killedBefore + "state: {waiting: {reason: CrashLoopBackOff}}"), "Unhealthy", "Liveness probe failed: refused", "probe_failed", "Liveness probe",
		},
		"its crash was long ago": {
			container(killedBefore + `state: {running: {startedAt: "2020-01-01T00:00:00Z"}}`), "Unhealthy", "Readiness probe failed: 503", "probe_failed", "runs and is not ready",
		},
		"it ends well, and should run": {container("state: {terminated: {exitCode: 0}}"), "", "", "crash_loop", "exited with code 0"},
		"it was evicted":               {"phase: Failed, reason: Evicted, message: low on memory", "", "", "pod_failed", "Evicted: low on memory"},
		"its volume is elsewhere":      {creating, "FailedAttachVolume", "Multi-Attach error", "mount_failed", "Multi-Attach"},
		"it has no network":            {creating, "FailedCreatePodSandBox", "no IP addresses", "container_not_started", "no IP addresses"},
		"it was unschedulable before":  {creating, "FailedScheduling", "0/3 nodes", "not_ready", "ContainerCreating"},
	} {
		p := podOf(pvctest.Object(t, `{metadata: {name: a}, spec: {nodeName: node0, restartPolicy: Always}, status: {`+c.status+`}}`))
		p.learnFrom([]kube.Event{{Type: "Warning", Reason: c.reason, Message: c.message}})
		if p.problem.Cause != c.cause || !strings.Contains(p.problem.Message, c.words) {
			t.Errorf("%s: %+v", name, p.problem)
		}
	}
}

// A status flips between two states as the kubelet backs off, and the cause must not.
func TestWhoEndsAContainerThatRestarts(t *testing.T) {
	warning := func(reason, message string) kube.Event {
		return kube.Event{Type: "Warning", Reason: reason, Message: message}
	}
	liveness, readiness := warning("Unhealthy", "Liveness probe failed: refused"), warning("Unhealthy", "Readiness probe failed: 503")
	killing := kube.Event{Type: "Normal", Reason: "Killing", Message: "Container main failed liveness probe, will be restarted"}
	hook := warning("FailedPostStartHook", "PostStartHook failed")
	for name, c := range map[string]struct {
		end          string
		events       []kube.Event
		cause, words string
	}{
		"the readiness probe failed last": {"exitCode: 137", []kube.Event{liveness, killing, readiness}, "probe_failed", "Liveness probe"},
		"it stops well when asked":        {"exitCode: 0", []kube.Event{liveness, killing}, "probe_failed", "Liveness probe"},
		"it crashes as it is probed":      {"exitCode: 1", []kube.Event{liveness}, "crash_loop", "exited with code 1"},
		"it has too little memory":        {"exitCode: 137, reason: OOMKilled", []kube.Event{liveness}, "crash_loop", "out of memory"},
		"its hook fails":                  {"exitCode: 137", []kube.Event{hook, readiness}, "container_not_started", "postStart hook"},
		"it crashes under its hook":       {"exitCode: 1", []kube.Event{hook}, "crash_loop", "exited with code 1"},
		"its program is missing":          {"exitCode: 128, reason: StartError, message: nope not found", nil, "container_not_started", "nope not found"},
	} {
		ended := "{terminated: {" + c.end + "}}"
		for _, state := range []string{ended, "{waiting: {reason: CrashLoopBackOff}}, lastState: " + ended} {
			p := podOf(pvctest.Object(t, `{spec: {nodeName: node0, restartPolicy: Always}, status: {containerStatuses: [{name: main, state: `+state+`}]}}`))
			if p.learnFrom(c.events); p.problem.Cause != c.cause || !strings.Contains(p.problem.Message, c.words) {
				t.Errorf("%s, in the state %s: %+v", name, state, p.problem)
			}
		}
	}
}

func TestWhichPodsExplainADeployment(t *testing.T) {
	const unpulled = "status: {containerStatuses: [{name: main, state: {waiting: {reason: ErrImagePull}}}]}"
	const refusal = "conditions: [{type: ReplicaFailure, message: exceeded quota}]"
	ownedBy := func(set string) string {
		return "{kind: ReplicaSet, controller: true, uid: " + set + ", name: " + set + "}"
	}
	for name, c := range map[string]struct{ status, setsOwner, podsOwner, cause string }{
		"its own":                     {"", "web", ownedBy("set"), pullFailed},
		"another Deployment's":        {"", "api", ownedBy("set"), ""},
		"one whose set is not seen":   {"", "web", ownedBy("web-5d8f"), pullFailed},
		"another's, which is unseen":  {"", "web", ownedBy("web-api-5d8f"), ""},
		"one with no owner":           {"", "web", "", pullFailed},
		"a refusal before a stranger": {refusal, "web", "", "quota_exceeded"},
	} {
		web := pvctest.Object(t, `{kind: Deployment, metadata: {name: web, uid: web}, status: {`+c.status+`}}`)
		f := FamilyOf(web, ThroughReplicaSets)
		f.sets["set"] = replicaSet{controller: c.setsOwner}
		f.members["a"] = podOf(pvctest.Object(t, `{metadata: {name: a, ownerReferences: [`+c.podsOwner+`]}, `+unpulled+`}`))
		if trouble, _ := f.Trouble(web); trouble.Cause != c.cause {
			t.Errorf("%s: %+v", name, trouble)
		}
	}
}
