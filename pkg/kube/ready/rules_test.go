package ready

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/ready/judge"
	"settle/pkg/wait"
	"settle/tests/lab/kubelab/pvctest"
)

const (
	deployment  = "apps/Deployment"
	statefulSet = "apps/StatefulSet"
	daemonSet   = "apps/DaemonSet"
	job         = "batch/Job"
	pod         = "/Pod"
	widget      = "example.com/Widget"
	cephCluster = "ceph.rook.io/CephCluster"
	observed    = "observedGeneration: 2, "
)

// objectOf is at generation 2. spec and status are the insides of YAML flow mappings.
func objectOf(t *testing.T, groupKind, spec, status string) (kinds.Kind, kube.Object) {
	group, name, _ := strings.Cut(groupKind, "/")
	kind := kinds.Kind{Group: group, Version: "v1", Name: name}
	return kind, kind.Typed(pvctest.Object(t, `{metadata: {name: a, generation: 2}, spec: {`+spec+`}, status: {`+status+`}}`))
}

// outcome is "ready", "ready with a warning", "wait: CAUSE" or "fail: CAUSE".
func outcome(verdict wait.Verdict) string {
	switch {
	case verdict.Status == wait.Pending:
		return "wait: " + verdict.Cause
	case verdict.Status == wait.Failed:
		return "fail: " + verdict.Cause
	case verdict.Message != "":
		return "ready with a warning"
	}
	return "ready"
}

func has(conditions ...string) string {
	return "conditions: [{type: " + strings.Join(conditions, "}, {type: ") + "}]"
}

func TestEachKindsOwnRule(t *testing.T) {
	const ready, warned, notReady, stale = "ready", "ready with a warning", "wait: not_ready", "wait: stale_status"
	const partitioned, onDelete = "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", "replicas: 2, updateStrategy: {type: OnDelete}"
	const twoNodes = observed + "desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 2, numberAvailable: 2"
	for _, c := range []struct{ name, kind, spec, status, want string }{
		{"rolled out", deployment, "replicas: 2", observed + "replicas: 2, updatedReplicas: 2, availableReplicas: 2", ready},
		{"the earlier rollout", deployment, "replicas: 2", "observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2", stale},
		{"only old pods", deployment, "replicas: 2", observed + "replicas: 2, availableReplicas: 2", notReady},
		{"an old pod is left", deployment, "replicas: 2", observed + "replicas: 3, updatedReplicas: 2, availableReplicas: 3", notReady},
		{"new, with no replicas", deployment, "replicas: 0", "", stale},
		{"no replicas", deployment, "replicas: 0", observed, ready},
		{"paused before a rollout", deployment, "replicas: 2, paused: true", observed + "replicas: 2, availableReplicas: 2", warned},
		{"paused halfway", deployment, "replicas: 2, paused: true", observed + "replicas: 3, updatedReplicas: 1, availableReplicas: 2", warned},
		{"paused and shrinking", deployment, "replicas: 1, paused: true", observed + "replicas: 2, updatedReplicas: 2, availableReplicas: 2", notReady},
		{"paused from the start", deployment, "replicas: 1, paused: true", observed, "wait: paused"},
		{"its share is updated", statefulSet, partitioned, observed + "replicas: 3, readyReplicas: 3, updatedReplicas: 1", ready},
		{"its share is not", statefulSet, partitioned, observed + "replicas: 3, readyReplicas: 3", notReady},
		{"new, with no replicas", statefulSet, "replicas: 0", "", stale},
		{"OnDelete lacks a pod", statefulSet, onDelete, observed + "replicas: 1", notReady},
		{"OnDelete has its pods", statefulSet, onDelete, observed + "replicas: 2", warned},
		{"outdated", daemonSet, "", twoNodes, notReady},
		{"up to date", daemonSet, "", twoNodes + ", updatedNumberScheduled: 2", ready},
		{"OnDelete", daemonSet, onDelete, twoNodes, warned},
		{"no node fits", daemonSet, "", observed + "desiredNumberScheduled: 0", ready},
		{"short of a pod", "/ReplicationController", "replicas: 2", observed + "replicas: 2, availableReplicas: 1", notReady},
		{"started", job, "", `startTime: "2026-01-01T00:00:00Z", active: 1`, notReady},
		{"complete", job, "", has(`Complete, status: "True"`), ready},
		{"failed", job, "", has(`Failed, status: "True"`), "fail: job_failed"},
		{"suspended", job, "suspend: true", "", warned},
		{"succeeded", pod, "", "phase: Succeeded, observedGeneration: 1", ready},
		{"failed", pod, "", "phase: Failed", "fail: pod_failed"},
		{"crashing", pod, "", "phase: Running, containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]", notReady},
		{"only its containers say so", pod, "", "phase: Running, containerStatuses: [{ready: true}]", ready},
		{"its node is lost", pod, "", "phase: Running, containerStatuses: [{ready: true}], " + has(`Ready, status: "False"`), notReady},
		{"closed gate", pod, "readinessGates: [{conditionType: x/y}]", "phase: Running, " + has(`Ready, status: "True"`), notReady},
		{"repaired image", pod, "containers: [{image: a}]", "containerStatuses: [{image: A, state: {waiting: {reason: InvalidImageName}}}]", notReady},
		{"invalid image", pod, "containers: [{image: A}]", "containerStatuses: [{image: A, state: {waiting: {reason: InvalidImageName}}}]", "fail: invalid_image"},
		{"no address", "/Service", "type: LoadBalancer, clusterIP: 10.0.0.1", "loadBalancer: {}", ready},
		{"new", "apiextensions.k8s.io/CustomResourceDefinition", "", "conditions: null", notReady},
		{"names taken", "apiextensions.k8s.io/CustomResourceDefinition", "", has(`NamesAccepted, status: "False"`), "fail: stalled"},
		{"healthy", "config.openshift.io/ClusterOperator", "", has(`Available, status: "True"`, `Degraded, status: "False"`, `Progressing, status: "False"`), ready},
		{"degraded", "config.openshift.io/ClusterOperator", "", has(`Available, status: "True"`, `Degraded, status: "True"`, `Progressing, status: "False"`), notReady},
		{"new", cephCluster, "", "", stale},
		{"in a pass", cephCluster, "", observed + has(`Ready, status: "True"`, `Progressing, status: "True"`), notReady},
		{"after a pass", cephCluster, "", observed + has(`Ready, status: "True"`), ready},
		{"stopped", "kubevirt.io/VirtualMachine", "running: false", has(`Ready, status: "False"`), ready},
		{"starting", "kubevirt.io/VirtualMachine", "runStrategy: Always", has(`Ready, status: "False"`), notReady},
		{"new", "kubevirt.io/VirtualMachine", "running: true", "", notReady},
		{"edited while it runs", "kubevirt.io/VirtualMachine", "running: true", "observedGeneration: 1, " + has(`Ready, status: "True"`), ready},
		{"shut down by its guest", "kubevirt.io/VirtualMachine", "runStrategy: RerunOnFailure", has(`Ready, status: "False"`), warned},
		{"a namesake of a built-in kind", "example.com/Job", "", "", ready},
		{"not Ready", widget, "", has(`Ready, status: "False"`), notReady},
		{"Ready as a boolean", widget, "", has(`Ready, status: false`), notReady},
		{"Ready as another word", widget, "", has(`Ready, status: Pending`), notReady},
		{"Ready in capitals", widget, "", has(`Ready, status: "TRUE"`), ready},
		{"Ready before", widget, "", has(`Ready, status: "True", observedGeneration: 1`), stale},
		{"reconciling", widget, "", has(`Reconciling, status: "True"`), notReady},
		{"stalled", widget, "", observed + has(`Stalled, status: "True"`), "fail: stalled"},
		{"stalled before", widget, "", "observedGeneration: 1, " + has(`Stalled, status: "True"`), stale},
		{"suspended", widget, "suspend: true", "observedGeneration: -1", warned},
		{"the generation as text", widget, "", `observedGeneration: "1"`, stale},
		{"the generation as a hash", widget, "", `observedGeneration: 5f8b9c`, ready},
		{"restored from a backup", widget, "", "observedGeneration: 40", ready},
		{"conditions of another shape", widget, "", "conditions: {Ready: fine}", ready},
		{"conditions as words", widget, "", "conditions: [fine]", ready},
	} {
		kind, object := objectOf(t, c.kind, c.spec, c.status)
		if verdict := (Goal{}).judge(kind, judge.Seen{Object: object, First: object}); outcome(verdict) != c.want {
			t.Errorf("%s, %s: got %s (%s), want %s", kind.Name, c.name, outcome(verdict), verdict.Message, c.want)
		}
	}
}

func TestOnlyThisSpecsProgressDeadlineEndsAWait(t *testing.T) {
	version := func(replicas, seenGeneration int, reason string) kube.Object {
		return pvctest.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, spec: {replicas: %d, progressDeadlineSeconds: 600},
  metadata: {generation: 2}, status: {observedGeneration: %d, replicas: 1, conditions: [{type: Progressing, reason: %s}]}}`,
			replicas, seenGeneration, reason))
	}
	const exceeded = "ProgressDeadlineExceeded"
	stuck := version(1, 2, exceeded)
	for name, c := range map[string]struct {
		seen judge.Seen
		want string
	}{
		"it passes during the wait":     {judge.Seen{Object: stuck, First: version(1, 2, "ReplicaSetUpdated")}, "fail: progress_deadline"},
		"it had passed, and may mend":   {judge.Seen{Object: stuck, First: stuck}, "wait: progress_deadline"},
		"it had passed, and has not":    {judge.Seen{Object: stuck, First: stuck, Waited: time.Minute}, "fail: progress_deadline"},
		"it outlasts this task's write": {judge.Seen{Object: stuck, First: version(1, 1, exceeded), Waited: time.Minute}, "wait: not_ready"},
		"the Deployment is scaled to 0": {judge.Seen{Object: version(0, 2, exceeded)}, "wait: not_ready"},
	} {
		if got := outcome(judge.Deployment(c.seen)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func fieldOf(t *testing.T, path string, value any) []judge.Field {
	field := judge.Field{Value: value}
	if err := field.Path.UnmarshalText([]byte(path)); err != nil {
		t.Fatalf("%s %v", path, err)
	}
	return []judge.Field{field}
}

func TestAnExplicitGoal(t *testing.T) {
	when := func(conditionType, status, reason string) Goal {
		return Goal{Condition: judge.Condition{Type: conditionType, Status: ansible.Defaulted[string]{Value: status}, Reason: reason}}
	}
	field := func(path string, value any) Goal { return Goal{Fields: fieldOf(t, path, value)} }
	failed := has(`Failed, status: "True", reason: BackoffLimitExceeded`)
	for _, c := range []struct {
		goal               Goal
		kind, status, want string
	}{
		{when("Complete", "True", ""), job, failed, "fail: job_failed"},
		{when("Failed", "True", "BackoffLimitExceeded"), job, failed, "ready"},
		{when("Failed", "True", ""), job, has(`Complete, status: "True"`), "fail: finished"},
		{when("Ready", "False", ""), widget, "", "wait: condition_unmet"},
		{when("Ready", "False", ""), widget, has(`Ready, status: Unknown`), "wait: condition_unmet"},
		{when("Ready", "Unknown", "A"), widget, has(`Ready, status: Unknown, reason: B`), "wait: condition_unmet"},
		{when("Ready", "True", ""), widget, "observedGeneration: 1, " + has(`Ready, status: "True"`), "wait: stale_status"},
		{when("Up", "True", ""), widget, "observedGeneration: 1, " + has(`Up, status: "True", observedGeneration: 2`), "ready"},
		{when("Ready", "True", ""), "kubevirt.io/VirtualMachine", "observedGeneration: 1, " + has(`Ready, status: "True"`), "ready"},
		{field("status.phase", "Failed"), pod, "phase: Failed", "ready"},
		{field("status.phase", "Succeeded"), pod, "phase: Failed", "fail: pod_failed"},
		{field("metadata.labels.seen", nil), pod, "phase: Failed", "wait: field_unmet"},
		{field("status.unavailableReplicas", int64(0)), deployment, "", "wait: stale_status"},
		{field("status.phase", "Up"), widget, "phase: Up, observedGeneration: 1", "wait: stale_status"},
		{field("metadata.name", "a"), widget, "observedGeneration: 1", "ready"},
		{field(`.status.conditions[?(@.type=="Up")].status`, true), widget, has(`Up, status: "True", observedGeneration: 1`), "wait: stale_status"},
	} {
		kind, object := objectOf(t, c.kind, "", c.status)
		if verdict := c.goal.judge(kind, judge.Seen{Object: object, First: object}); outcome(verdict) != c.want {
			t.Errorf("%s {%s}: got %s (%s), want %s", kind.Name, c.status, outcome(verdict), verdict.Message, c.want)
		}
	}
}

func TestFieldsCompareAsUsersTypeThem(t *testing.T) {
	kind, object := objectOf(t, widget, "", `count: 3, text: "3", version: "1.10", up: true, down: false, mode: "on", none: [], list: [{a: 1}],
  parts: [{ok: true}, {}], `+has(`Ready, status: "True"`))
	for _, c := range []struct {
		path  string
		value any
		holds bool
	}{
		{"status.count", "3", true}, {"status.count", 3.0, true}, {"status.text", int64(3), true}, {"status.count", int64(4), false},
		{"status.version", "1.1", false}, {"status.up", "true", true}, {"status.down", false, true}, {"status.up", false, false},
		{"status.mode", true, true}, {"status.count", true, false},
		{"status.omitted", int64(0), true}, {"status.omitted", "0", true}, {"status.omitted", false, true}, {"status.omitted", "x", false},
		{"statsu.omitted", int64(0), false}, {"{.status.omitted}", int64(0), true},
		{"status.count", nil, true}, {"status.none", nil, false}, {"status.down", nil, false}, {"status.omitted", nil, false},
		{"status.list", []any{map[string]any{"a": "1"}}, true}, {"status.list", []any{}, false}, {"status.list[0].a", int64(1), true},
		{"$.status.list[3].a", int64(1), false}, {".status.parts[*].ok", true, false}, {".status.parts[0].ok", true, true},
		{`{.status.conditions[?(@.type=="Ready")].status}`, true, true}, {`.status.conditions[?(@.type == 'Ready')].status`, "true", true},
		{`.status.conditions[?(@.type=="Ready")]`, nil, true}, {`.status.conditions[?(@.type=="Other")].status`, false, false},
	} {
		if Met(kind, object, Goal{Fields: fieldOf(t, c.path, c.value)}) != c.holds {
			t.Errorf("%s = %#v should be %t", c.path, c.value, c.holds)
		}
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	for _, path := range []string{
		"", ".", "$", "{}", "status..phase", "status.list[0", "status.phase=Running", "{.status.phase}=Running", ".status.phase=Running",
		"{.status.phase", "{.a}{.b}", "{range .items[*]}", "{status.phase}", `status.conditions[?(@.type=="Ready")]`, `.status.conditions[?(@.type="Ready")]`,
		`.status.conditions[?(@.type==Ready)]`, `.a[?(@.b=="x" && @.c=="y")]`, "..a..b..c", "." + strings.Repeat("a", 2000),
	} {
		if new(judge.Path).UnmarshalText([]byte(path)) == nil {
			t.Errorf("%q is taken", path)
		}
	}
}

const (
	leaving = `deletionTimestamp: "2026-01-01T00:00:00Z"`
	up      = `phase: Running, conditions: [{type: Ready, status: "True"}]`
)

func member(t *testing.T, name, metadata, status string) kube.Object {
	return pvctest.Object(t, `{metadata: {name: `+name+`, uid: `+name+`, `+metadata+`}, status: {`+status+`}}`)
}

func ownedBy(kind string) string {
	return "ownerReferences: [{kind: " + kind + ", name: web, controller: true}]"
}

func TestMatchesFollowAList(t *testing.T) {
	renewed := 0
	m := newMatches(kinds.Kind{Version: "v1", Name: "Pod"}, kube.Query{}, Goal{})
	m.renew = func() { renewed++ }
	for i, step := range []struct {
		news    kube.Update
		want    string
		renewed int
	}{
		{kube.Update{Items: []kube.Object{member(t, "old", leaving, up), member(t, "evicted", ownedBy("ReplicaSet"), "phase: Failed")}}, "wait: not_found", 0},
		{kube.Update{Items: []kube.Object{member(t, "a", "", ""), member(t, "b", "", "")}}, "wait: not_ready", 1},
		{kube.Update{Kind: kube.Changed, Object: member(t, "a", "", up)}, "wait: not_ready", 2},
		{kube.Update{Items: []kube.Object{member(t, "a", "", up), member(t, "d", "", up)}}, "ready", 2},
		{kube.Update{Kind: kube.Changed, Object: member(t, "c", "", "phase: Failed")}, "fail: pod_failed", 2},
	} {
		if m.see(step.news); outcome(m.judge()) != step.want || renewed != step.renewed {
			t.Fatalf("step %d: %s after %d renewals", i, outcome(m.judge()), renewed)
		}
	}
}

func TestAMatchThatGoesUnreadyIsGivenTimeForASuccessor(t *testing.T) {
	for owner, outlasts := range map[string]bool{"ReplicaSet": false, "StatefulSet": true} {
		synctest.Test(t, func(t *testing.T) {
			m := newMatches(kinds.Kind{Version: "v1", Name: "Pod"}, kube.Query{}, Goal{})
			m.renew = func() {}
			expect := func(when string, waits bool) {
				if m.judge().Over() == waits {
					t.Errorf("%s, %s: %s", owner, when, outcome(m.judge()))
				}
			}
			going := member(t, "b", ownedBy(owner)+", "+leaving, "")
			m.see(kube.Update{Items: []kube.Object{member(t, "a", "", up), member(t, "b", ownedBy(owner), "")}})
			m.see(kube.Update{Kind: kube.Changed, Object: going})
			expect("as it begins to go", true)
			time.Sleep(successorTime)
			expect("while it goes", outlasts)
			m.see(kube.Update{Kind: kube.Deleted, Object: going})
			expect("as it is gone", outlasts)
			time.Sleep(successorTime)
			expect("with no successor", false)
		})
	}
}

func TestANamedMatchIsWaitedOutOnlyIfItsNameCanReturn(t *testing.T) {
	const generated = "generateName: web-, "
	for _, c := range []struct{ metadata, status, want string }{
		{leaving, up, "wait: not_found"},
		{leaving + ", " + generated + ownedBy("StatefulSet"), up, "wait: not_found"},
		{leaving + ", " + generated + ownedBy("Job"), up, "ready"},
		{leaving + ", " + generated + ownedBy("ReplicaSet"), "phase: Running", "fail: deleted"},
		{generated + ownedBy("ReplicaSet"), "phase: Failed", "fail: pod_failed"},
		{generated + ownedBy("StatefulSet"), "phase: Failed", "wait: not_found"},
	} {
		for _, query := range []kube.Query{{Ref: kube.Pods.In("shop").Named("a")}, {Fields: map[string]string{"metadata.name": "a"}}} {
			m := newMatches(kinds.Kind{Version: "v1", Name: "Pod"}, query, Goal{})
			m.renew = func() {}
			m.see(kube.Update{Items: []kube.Object{member(t, "a", c.metadata, c.status)}})
			if got := outcome(m.judge()); got != c.want {
				t.Errorf("%s with %s: got %q, want %q", c.metadata, c.status, got, c.want)
			}
		}
	}
}
