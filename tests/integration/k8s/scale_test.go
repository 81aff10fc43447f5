package k8s_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

func (s *site) scaling(replicas int) lab.Args {
	return s.here().With(lab.Args{"kind": "Deployment", "name": "web", "replicas": replicas, "wait_timeout": 100})
}

var unwaited = lab.Args{"wait": false}

func TestScaleUpDownAndInCheckMode(t *testing.T) {
	s := newSite(t)
	ref := s.deployment("web", 0, workload{})
	up := s.scaling(2).With(lab.DiffMode)
	s.run("k8s_scale", up, lab.CheckMode).Changed(t).Expect(t, lab.Args{"result.spec.replicas": 2, "duration": 0, "diff.before.spec.replicas": 0})
	s.now(ref).Expect(t, lab.Args{"spec.replicas": 0})
	s.run("k8s_scale", up).Changed(t).Expect(t, lab.Args{"result.status.availableReplicas": 2, "diff.after.spec.replicas": 2, "results": nil})
	s.run("k8s_scale", up).Unchanged(t).Expect(t, lab.Args{"result.spec.replicas": 2, "duration": 0, "diff": nil})

	least := s.as(`{apiGroups: [apps], resources: [deployments], verbs: [get]}, {apiGroups: [apps], resources: [deployments/scale], verbs: [patch]}`)
	down := s.run("k8s_scale", s.scaling(0), least, lab.Args{"wait_sleep": 0}).Changed(t).Expect(t, lab.Args{"result.status.replicas": nil})
	expectWarning(t, down, "may still be stopping")
	s.run("k8s_scale", s.scaling(1), unwaited).Changed(t).Expect(t, lab.Args{"result.spec.replicas": 1, "duration": nil})
}

func TestScaleThatTimesOutIsChangedAndARerunWaitsAgain(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 0, workload{annotations: kubelet.ReadyAfter + ": " + kubelet.Never})
	up := s.scaling(1).With(lab.Args{"current_replicas": 0})
	s.run("k8s_scale", up, lab.Args{"wait_timeout": 0}).Failed(t, "wait", "did not become ready").Expect(t, lab.Args{"changed": true, "result.spec.replicas": 1})
	s.run("k8s_scale", up, lab.Args{"wait_timeout": 0}).Failed(t, "wait").Expect(t, lab.Args{"changed": false})
	rerun := s.start("k8s_scale", up)
	s.Release(t, s.AwaitPods(t, s.namespace, "app=web", 1)[0], kubelet.ReadyAfter)
	rerun.finish().Unchanged(t).Expect(t, lab.Args{"result.status.availableReplicas": 1})
}

func TestScaleToZeroWaitsUntilThePodsAreGone(t *testing.T) {
	s := newSite(t)
	slow := workload{annotations: kubelet.StopAfter + ": " + kubelet.Never}
	ref := s.deployment("web", 1, slow)
	s.Await(t, ref, "status.availableReplicas", "1")
	pod := s.AwaitPods(t, s.namespace, "app=web", 1)[0]
	// The selector matches this pod too, which is not the Deployment's.
	stranger := s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: stranger, labels: {app: web}, finalizers: [lab.test/hold]},
		spec: {containers: [{name: main, image: app}]}}`, s.namespace)
	s.Delete(t, kubelab.RefOf(stranger))

	stop := s.scaling(0)
	stopping := s.launch("k8s_scale", stop)
	stopping.awaitLog("Pod " + pod.String())
	expectWarning(t, s.run("k8s_scale", stop, lookOnce()).Unchanged(t), "is set to 0", pod.Name, "the kubelet")
	s.Release(t, pod, kubelet.StopAfter)
	stopping.finish().Changed(t)
	if s.Get(t, pod).Exists() {
		t.Error("the pod is still there")
	}
}

func TestAPodThatNeverStopsDoesNotFailAScale(t *testing.T) {
	s := newSite(t)
	ref := s.deployment("web", 2, workload{annotations: kubelet.StopAfter + ": " + kubelet.Never, spec: "terminationGracePeriodSeconds: 1"})
	s.Await(t, ref, "status.availableReplicas", "2")
	s.run("k8s_scale", s.scaling(1)).Changed(t).Expect(t, lab.Args{"result.status.replicas": 1, "warnings": nil})
	pods := s.AwaitPods(t, s.namespace, "app=web", 2)
	// Only the grace period can end this wait.
	stopped := s.run("k8s_scale", s.scaling(0), lab.Args{"wait_timeout": 3600}).Changed(t)
	expectWarning(t, stopped, "may still run", pods[0].Name, pods[1].Name)
}

func TestScaleOfEachBuiltInKind(t *testing.T) {
	s := newSite(t)
	for kind, c := range map[string]struct{ apiVersion, selector string }{
		"StatefulSet":           {"apps/v1", "{matchLabels: {app: statefulset}}"},
		"ReplicaSet":            {"apps/v1", "{matchLabels: {app: replicaset}}"},
		"ReplicationController": {"v1", "{app: replicationcontroller}"},
	} {
		app := strings.ToLower(kind)
		_, name := s.patchable(c.apiVersion, kind, fmt.Sprintf(`spec: {replicas: 0, selector: %s, template: {%s}}`, c.selector, workload{}.template(app, "")))
		name["wait_timeout"] = 100
		s.run("k8s_scale", name, lab.Args{"replicas": 1}).Changed(t).Expect(t, lab.Args{"result.status.readyReplicas": 1})
		s.run("k8s_scale", name, lab.Args{"replicas": 0}).Changed(t).Expect(t, lab.Args{"result.status.replicas": 0})
		if left := s.List(t, kube.Pods.In(s.namespace), "app="+app); len(left) > 0 {
			t.Errorf("a pod of the %s is left", kind)
		}
	}
	ref, name := s.patchable("batch/v1", "Job", fmt.Sprintf(`spec: {suspend: true, template: {%s}}`, workload{spec: "restartPolicy: Never"}.template("job", "")))
	for _, replicas := range []int{0, 3} {
		args := name.With(lab.Args{"kind": "job", "replicas": replicas})
		s.run("k8s_scale", args).Changed(t).Expect(t, lab.Args{"result.spec.parallelism": replicas})
		s.run("k8s_scale", args).Unchanged(t)
	}
	s.now(ref).Expect(t, lab.Args{"spec.parallelism": 3})
}

func TestScaleOfACustomKind(t *testing.T) {
	s := newSite(t)
	group := kubelab.Unique("group") + ".lab.test"
	s.Define(t, kubelab.ScalableCRD(group, "Pool"))
	ref, name := s.patchable(group+"/v1", "Pool", `spec: {size: 1}`)
	name["wait_timeout"] = 100
	// With no controller there is nothing to wait for.
	s.run("k8s_scale", name, lab.Args{"replicas": 2, "current_replicas": 1}).Changed(t).Expect(t, lab.Args{"result.spec": lab.Args{"size": 2}})
	s.Patch(t, ref.Sub("status"), `{status: {members: 2}}`)
	name["replicas"] = 0
	s.run("k8s_scale", name, lab.Args{"wait_timeout": 0}).Failed(t, "wait", "reports 2 replicas").Expect(t, lab.Args{"changed": true}.With(cause("not_ready")))
	rerun := s.launch("k8s_scale", name)
	rerun.awaitLog("reports 2 replicas")
	s.Patch(t, ref.Sub("status"), `{status: {members: 0}}`)
	rerun.finish().Unchanged(t).Expect(t, lab.Args{"result.status.members": 0})

	_, plain := s.patchable(s.DefineKind(t, "Widget", "Namespaced"), "Widget", `spec: {replicas: 1}`)
	s.refuses("k8s_scale", plain.With(lab.Args{"replicas": 2}), "validate", "no scale subresource")
}

func TestScaleGuardsHoldOnTheServer(t *testing.T) {
	s := newSite(t)
	ref := s.deployment("web", 0, workload{})
	up := s.scaling(1).With(unwaited)
	expectWarning(t, s.run("k8s_scale", up, lab.Args{"resource_version": 0}).Unchanged(t).Expect(t, lab.Args{"result": lab.Args{}}),
		"skipped", "resource_version is 0")
	expectWarning(t, s.run("k8s_scale", up, lab.Args{"label_selectors": "tier=db"}).Unchanged(t), "skipped", "labels")

	version := s.Await(t, ref, `status.conditions.#(type=="Progressing").reason`, "NewReplicaSetAvailable").ResourceVersion()
	s.beforeFirstWrite(func() { s.Patch(t, ref, `{metadata: {labels: {a: b}}}`) })
	expectWarning(t, s.run("k8s_scale", up, lab.Args{"resource_version": version}).Unchanged(t), "skipped", "resource_version")
	s.beforeFirstWrite(func() { s.Patch(t, ref, `{spec: {replicas: 2}}`) })
	expectWarning(t, s.run("k8s_scale", up, lab.Args{"current_replicas": 0}).Unchanged(t), "it is set to 2 and current_replicas is 0")
	s.beforeFirstWrite(func() { s.Patch(t, ref, `{spec: {replicas: 1}}`) })
	s.run("k8s_scale", up).Unchanged(t)

	var beat atomic.Int64
	s.proxy.Reset(func(lab.Request) lab.Fault {
		s.Patch(t, ref, `{metadata: {labels: {beat: "%d"}}}`, beat.Add(1))
		return lab.Pass
	})
	s.run("k8s_scale", up, lab.Args{"replicas": 0, "current_replicas": 1}).Changed(t).Expect(t, lab.Args{"ops.#": 1})

	s.proxy.Reset(nil)
	pool, name := s.patchable("batch/v1", "Job", fmt.Sprintf(`spec: {managedBy: lab.test/none, template: {%s}}`, workload{spec: "restartPolicy: Never"}.template("job", "")))
	s.run("k8s_scale", name, lab.Args{"replicas": 2, "resource_version": s.Get(t, pool).ResourceVersion()}).Changed(t)
}

func TestScaleBySelector(t *testing.T) {
	s := newSite(t)
	for name, tier := range map[string]string{"a": "web", "b": "api", "c": "db"} {
		image := "app"
		if name == "a" {
			image = kubelet.ImageUnready
		}
		s.Patch(t, s.deployment(name, 0, workload{image: image}), `{metadata: {labels: {tier: %s}}}`, tier)
	}
	all := s.here().With(lab.Args{"kind": "Deployment", "replicas": 1, "wait_timeout": 0})
	two := all.With(lab.Args{"label_selectors": "tier in (web, api)"})
	s.refuses("k8s_scale", all, "validate", "give name or label_selectors")
	s.refuses("k8s_scale", all.With(lab.Args{"name": "", "label_selectors": []string{}}), "validate", "give name or label_selectors")
	s.refuses("k8s_scale", all.With(lab.Args{"label_selectors": []string{""}}), "args", "selector is empty")
	s.refuses("k8s_scale", two.With(lab.Args{"namespace": ""}), "args", "more than is meant")
	s.refuses("k8s_scale", two.With(lab.Args{"namespace": (*string)(nil)}), "args", "more than is meant")
	s.refuses("k8s_scale", two.With(lab.Args{"replicas": -1}), "args", "at least 0")
	s.run("k8s_scale", all, lab.Args{"label_selectors": "tier=none"}).Unchanged(t).Expect(t, lab.Args{"result": lab.Args{}})
	s.run("k8s_scale", two, lab.Args{"current_replicas": 4}).Unchanged(t).Expect(t, lab.Args{"results.#(warning)#|#": 2, "result": nil})

	s.run("k8s_scale", two).Failed(t, "wait", "/a did not become ready").Expect(t, lab.Args{"changed": true, "results.#.changed": []bool{true}})
	s.run("k8s_scale", two, lab.DiffMode, lab.Args{"continue_on_error": true}).Changed(t).Expect(t, lab.Args{
		"results.#.changed": []bool{false, true}, "results.1.diff.after.spec.replicas": 1, "results.1.result.kind": "Deployment", "errors.0.failed": true,
		"diff.after": lab.Args{"Deployment " + s.namespace + "/b": lab.Args{"spec": lab.Args{"replicas": 1}}},
	})
	s.now(s.ref("apps/v1", "Deployment", "c")).Expect(t, lab.Args{"spec.replicas": 0})
}

func TestScaleTakesEachDocumentOfADefinition(t *testing.T) {
	s := newSite(t)
	s.deployment("a", 0, workload{})
	const service = "{kind: Service, metadata: {name: a}}\n---\n"
	both := s.here().With(unwaited, lab.Args{
		"replicas": 1, "definition": service + s.deploymentYAML("a", 5, workload{}) + "\n---\n" + s.deploymentYAML("b", 5, workload{}),
	})
	s.refuses("k8s_scale", both, "lookup", "/b was not found").Expect(t, lab.Args{"status": 404})
	s.refuses("k8s_scale", both.With(lab.Args{"definition": service}), "validate", "Service", "cannot be scaled")
	expectWarning(t, s.run("k8s_scale", both, lab.CheckMode).Changed(t), "could not validate", "/b was not found")

	s.deployment("b", 0, workload{})
	done := s.run("k8s_scale", both).Changed(t).Expect(t, lab.Args{"results.#.result.spec.replicas": []int{1, 1}})
	expectWarning(t, done, "left alone", "Service")
}
