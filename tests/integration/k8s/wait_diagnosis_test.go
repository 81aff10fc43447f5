package k8s_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab/kubelet"
)

// lookUntil looks once, again and again, until the lab's controllers have brought about all that the message should say.
func (s *site) lookUntil(task lab.Args, wantedCause string, phrases ...string) (result lab.Result) {
	s.t.Helper()
	defer func() {
		if s.t.Failed() {
			s.t.Log(result.Raw)
		}
	}()
	lab.Eventually(s.t, "the cause is "+wantedCause, func() bool {
		result = s.run("k8s", task, lookOnce()).Failed(s.t, "wait")
		saysAll := result.Get("diagnosis.cause").Str == wantedCause
		for _, phrase := range phrases {
			saysAll = saysAll && strings.Contains(result.Get("msg").Str, phrase)
		}
		return saysAll
	})
	return result
}

func TestAFailedRolloutGivesItsPodsReason(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pods    workload
		cause   string
		phrases []string
	}{
		"image":          {workload{image: "app:missing"}, "image_pull_failed", []string{"cannot pull the image app:missing"}},
		"crash":          {workload{image: kubelet.ImageCrashing}, "crash_loop", []string{"exited with code 1", kubelet.LastWords}},
		"memory":         {workload{image: kubelet.ImageOOM}, "crash_loop", []string{"OOMKilled"}},
		"init container": {workload{spec: "initContainers: [{name: migrate, image: crashing}]"}, "crash_loop", []string{"init container migrate", kubelet.LastWords}},
		"probe":          {workload{image: kubelet.ImageUnready}, "probe_failed", []string{"Readiness probe failed"}},
		"ConfigMap":      {workload{spec: "volumes: [{name: v, configMap: {name: settings}}]"}, "config_missing", []string{`"settings" not found`}},
		"Secret":         {workload{container: "envFrom: [{secretRef: {name: login}}]"}, "config_missing", []string{`"login" not found`}},
		"ServiceAccount": {workload{spec: "serviceAccountName: nobody"}, "service_account_missing", []string{`"nobody" not found`}},
		"no node":        {workload{spec: "nodeSelector: {disk: none}"}, "pod_unschedulable", []string{"nodes are available"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			task := waitingFor(s.deploymentYAML("web", 1, c.pods))
			s.lookUntil(task, c.cause, append(c.phrases, "Deployment "+s.namespace+"/web", "0 of 1 pods")...).
				Expect(t, lab.Args{"diagnosis.replica_sets.#": 1, "result.metadata.name": "web"})
			s.Delete(t, s.ref("apps/v1", "Deployment", "web"))
		})
	}
}

func TestTheKubeletsComplaintIsNotAContainersLastWords(t *testing.T) {
	s := newSite(t)
	lost := workload{container: `command: [sh, -c, "printf 'unable to retrieve container logs for containerd://0123'; exit 7"]`}
	result := s.lookUntil(waitingFor(s.deploymentYAML("web", 1, lost)), "crash_loop", "exited with code 7")
	if message := result.Get("msg").Str; strings.Contains(message, "last words") {
		t.Error(message)
	}
	s.Delete(t, s.ref("apps/v1", "Deployment", "web"))
}

func TestAQuotaIsNamedForEachController(t *testing.T) {
	s := newSite(t)
	s.Create(t, `{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: %s, name: tight}, spec: {hard: {pods: "0"}}}`, s.namespace)
	s.Await(t, s.ref("v1", "ResourceQuota", "tight"), "status.used.pods", "0")
	for _, definition := range []string{
		s.deploymentYAML("api", 1, workload{}), s.controllerDefinition("StatefulSet", "", workload{}), s.jobDefinition("once", "", workload{}),
	} {
		s.lookUntil(waitingFor(definition), "quota_exceeded", "exceeded quota: tight")
	}
}

func TestTheDiagnosisBlamesOnlyTheLatestRevisionsOwnPods(t *testing.T) {
	s := newSite(t)
	// This one has the labels, and another owner.
	s.Create(t, flow(`{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: a-stranger, labels: {app: web}},
		spec: {containers: [{name: main, image: "Not Valid"}]}}`, s.namespace))
	s.lookUntil(waitingFor(s.deploymentYAML("web", 1, workload{image: "app:missing"})), "image_pull_failed")
	s.lookUntil(waitingFor(s.deploymentYAML("web", 1, workload{image: kubelet.ImageUnready})), "probe_failed").
		Expect(t, lab.Args{"diagnosis.pods.#.current": []bool{true, false}, "diagnosis.pods.1.cause": "image_pull_failed"})
}

func TestAnInvalidImageEndsTheWaitAndItsRepairDoesNot(t *testing.T) {
	s := newSite(t)
	patient, invalid := lab.Args{"wait_timeout": 600}, workload{image: "Not Valid"}
	s.run("k8s", waitingFor(s.podYAML("a", invalid)), patient).Failed(t, "wait", `"Not Valid"`).Expect(t, cause("invalid_image"))
	s.run("k8s", waitingFor(s.podYAML("a", workload{}))).Changed(t)
	s.run("k8s", waitingFor(s.deploymentYAML("web", 1, invalid)), patient).Failed(t, "wait", `"Not Valid"`).Expect(t, cause("invalid_image"))
	s.run("k8s", waitingFor(s.deploymentYAML("web", 1, workload{annotations: kubelet.ReadyAfter + ": 1s"}))).Changed(t)
}

func TestTheProgressDeadlineEndsTheWaitOfItsOwnGeneration(t *testing.T) {
	s := newSite(t)
	ref := s.deployment("web", 1, workload{image: "app:missing"})
	s.awaitEvent(s.AwaitPods(t, s.namespace, "app=web", 1)[0], "Failed")
	change := func(spec lab.Args) lab.Args {
		return s.watchFor("Deployment", "web").With(lab.Args{"definition": lab.Args{"spec": spec}, "wait_timeout": 600})
	}
	s.run("k8s", change(lab.Args{"progressDeadlineSeconds": 1})).
		Failed(t, "wait", "progressDeadlineSeconds", "cannot pull the image app:missing").Expect(t, cause("progress_deadline"))

	// The controller sees this change, and keeps the condition.
	r := s.start("k8s", change(lab.Args{"progressDeadlineSeconds": 600}))
	s.Await(t, ref, "status.observedGeneration", "3")
	r.awaitLog("cannot pull")
	// A rerun has nothing to wait for, since the kubelet backs off.
	s.run("k8s", change(lab.Args{"progressDeadlineSeconds": 600}), lab.Args{"wait_timeout": 15}).
		Failed(t, "wait", "cannot pull the image app:missing").Expect(t, cause("progress_deadline")).Expect(t, lab.Args{"changed": false})
	s.Patch(t, ref, `{spec: {template: {spec: {containers: [{name: main, image: "app:2"}]}}}}`)
	r.finish().Changed(t).Expect(t, lab.Args{"result.status.availableReplicas": 1})
}

func TestAPassedProgressDeadlineLeavesTimeToMend(t *testing.T) {
	s := newSite(t)
	ref := s.deployment("web", 1, workload{container: "envFrom: [{configMapRef: {name: settings}}]"})
	s.Patch(t, ref, `{spec: {progressDeadlineSeconds: 1}}`)
	s.Await(t, ref, `status.conditions.#(type=="Progressing").reason`, "ProgressDeadlineExceeded")
	s.Patch(t, ref, `{spec: {progressDeadlineSeconds: 600}}`)
	s.Await(t, ref, "status.observedGeneration", "3")
	r := s.start("k8s_info", s.watchFor("Deployment", "web"))
	r.awaitLog("cannot start: configmap")
	s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: settings}}`, s.namespace)
	r.finish().Unchanged(t)
}

func TestAJobThatRemovesItsPodStillGivesThePodsReason(t *testing.T) {
	s := newSite(t)
	r := s.start("k8s", waitingFor(s.jobDefinition("once", "", workload{image: "app:missing"})))
	r.awaitLog("cannot pull")
	s.Patch(t, s.ref("batch/v1", "Job", "once"), `{spec: {activeDeadlineSeconds: 1}}`)
	r.finish().Failed(t, "wait", "DeadlineExceeded", "cannot pull the image app:missing").Expect(t, cause("job_failed"))
}

func TestAUserWhoMayListOnlyPodsGetsTheirReason(t *testing.T) {
	s := newSite(t)
	user := s.as(`{apiGroups: [apps], resources: [deployments], verbs: [get, create, patch]}, {apiGroups: [""], resources: [pods], verbs: [list]}`)
	s.lookUntil(waitingFor(s.deploymentYAML("web", 1, workload{image: "app:missing"})).With(user), "image_pull_failed", "app:missing")
}

func TestARepairedStatefulSetNamesThePodToDelete(t *testing.T) {
	s := newSite(t)
	withImage := func(image string) lab.Args {
		return waitingFor(s.controllerDefinition("StatefulSet", "", workload{image: image}))
	}
	s.lookUntil(withImage("app:missing"), "image_pull_failed")
	s.lookUntil(withImage("app:2"), "image_pull_failed", "web-0 of an earlier revision", "delete the pod")
	s.Delete(t, s.ref("v1", "Pod", "web-0"))
	s.run("k8s", withImage("app:2")).Unchanged(t)
}

func TestWhatMayMendIsWaitedFor(t *testing.T) {
	s := newSite(t)
	r := s.start("k8s", waitingFor(s.deploymentYAML("web", 1, workload{container: "envFrom: [{configMapRef: {name: settings}}]"})))
	r.awaitLog("cannot start: configmap")
	s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: settings}}`, s.namespace)
	r.finish().Changed(t)
}

func TestThePatchAndTheScaleWaitAlike(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 0, workload{image: "Not Valid"})
	web := s.watchFor("Deployment", "web")
	s.run("k8s_scale", web, lab.Args{"replicas": 1, "wait_timeout": 600}).Failed(t, "wait", `"Not Valid"`).
		Expect(t, cause("invalid_image")).Expect(t, lab.Args{"changed": true})
	repair := []any{lab.Args{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "app:2"}}
	s.run("k8s_json_patch", web, lab.Args{"patch": repair, "wait": nil, "wait_for": lab.Args{"path": "status.availableReplicas", "value": "1"}}).
		Changed(t).Expect(t, lab.Args{"result.status.availableReplicas": 1})
}
