package k8s_test

import (
	"strings"
	"testing"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

// heldBack is a pod that is not ready until the test releases it.
func heldBack() workload { return workload{annotations: kubelet.ReadyAfter + ": never"} }

// waitingFor is a k8s task that waits for its definition.
func waitingFor(definition string) lab.Args { return lab.Args{"definition": definition, "wait": true} }

func lookOnce() lab.Args { return lab.Args{"wait_timeout": 0} }

// watchFor is a k8s_info task that waits for one object of the site's namespace.
func (s *site) watchFor(kind, name string) lab.Args {
	return s.here().With(lab.Args{"kind": kind, "name": name, "wait": true})
}

func (s *site) jobDefinition(name, spec string, w workload) string {
	w.spec = "restartPolicy: Never, " + w.spec
	return flow(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: %s, name: %s}, spec: {template: {%s}, %s}}`,
		s.namespace, name, w.template(name, ""), spec)
}

// controllerDefinition is a StatefulSet, DaemonSet or ReplicaSet named web.
func (s *site) controllerDefinition(kind, spec string, w workload) string {
	return flow(`{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: web},
		spec: {selector: {matchLabels: {app: web}}, template: {%s}, %s}}`, kind, s.namespace, w.template("web", ""), spec)
}

func TestARolloutIsWatchedToItsEnd(t *testing.T) {
	s := newSite(t)
	// A module that slept between two looks would outlast the test.
	sleepy := lab.Args{"wait_sleep": 600}
	r := s.start("k8s", waitingFor(s.deploymentYAML("web", 1, heldBack())), sleepy)
	r.awaitLog("0 of 1 pods are ready; in the pod web-")
	s.Release(t, s.AwaitPods(t, s.namespace, "app=web", 1)[0], kubelet.ReadyAfter)
	r.finish().Changed(t).Expect(t, lab.Args{"result.status.availableReplicas": 1, "result.kind": "Deployment", "warnings": nil})

	next := waitingFor(s.deploymentYAML("web", 2, workload{image: "app:2", annotations: kubelet.ReadyAfter + ": 0s"}))
	s.run("k8s", next, sleepy).Changed(t).Expect(t, lab.Args{"result.status.updatedReplicas": 2, "result.status.replicas": 2})

	s.proxy.Reset(nil)
	s.run("k8s", next, lab.Args{"wait": false}).Unchanged(t)
	withoutWait := len(s.proxy.Requests())
	s.proxy.Reset(nil)
	s.run("k8s", next).Unchanged(t)
	if got := len(s.proxy.Requests()); got != withoutWait {
		t.Errorf("the wait for a ready object took %d requests", got-withoutWait)
	}
	s.run("k8s", waitingFor(s.deploymentYAML("web", 0, workload{image: "app:2"}))).Changed(t).Expect(t, lab.Args{"result.status.replicas": nil})
}

func TestAJobIsAwaitedToItsEnd(t *testing.T) {
	s := newSite(t)
	r := s.start("k8s", waitingFor(s.jobDefinition("good", "ttlSecondsAfterFinished: 0", workload{annotations: kubelet.EndAfter + ": never"})))
	s.Release(t, s.AwaitPods(t, s.namespace, "app=good", 1)[0], kubelet.EndAfter)
	r.finish().Changed(t).Expect(t, lab.Args{"result.status.succeeded": 1})

	bad := waitingFor(s.jobDefinition("bad", "backoffLimit: 0", workload{image: kubelet.ImageCrashing}))
	s.run("k8s", bad, lab.Args{"wait_condition": lab.Args{"type": "Complete"}, "wait_timeout": 600}).
		Failed(t, "wait", "BackoffLimitExceeded", "exited with code 1", kubelet.LastWords).
		Expect(t, cause("job_failed")).Expect(t, lab.Args{"changed": true, "result.status.failed": 1})
	s.run("k8s", bad).Failed(t, "wait", "BackoffLimitExceeded").Expect(t, lab.Args{"changed": false})
	s.run("k8s", bad, lab.Args{"wait_condition": lab.Args{"type": "Failed"}}).Unchanged(t)

	expectWarning(t, s.run("k8s", waitingFor(s.jobDefinition("later", "suspend: true", workload{}))).Changed(t), "later", "suspended")
}

func TestAPodThatHasEndedEndsTheWait(t *testing.T) {
	s := newSite(t)
	once := workload{spec: "restartPolicy: Never"}
	s.Await(t, s.pod("good", once), "status.phase", "Succeeded")
	s.run("k8s", waitingFor(s.podYAML("good", once))).Unchanged(t)
	s.run("k8s_info", s.watchFor("Pod", "good"), lab.Args{"wait_condition": lab.Args{"type": "Ready"}}).
		Failed(t, "wait", "PodCompleted").Expect(t, cause("finished"))
	once.image = kubelet.ImageCrashing
	s.run("k8s", waitingFor(s.podYAML("bad", once))).Failed(t, "wait", kubelet.LastWords).Expect(t, cause("pod_failed"))
}

func TestAClosedReadinessGateHoldsAPod(t *testing.T) {
	s := newSite(t)
	gated := workload{spec: "readinessGates: [{conditionType: lab.test/gate}]"}
	s.AwaitCondition(t, s.pod("a", gated), "ContainersReady")
	s.run("k8s", waitingFor(s.podYAML("a", gated)), lookOnce()).Failed(t, "wait", "lab.test/gate").Expect(t, cause("readiness_gate"))
}

func TestWorkloadsThatAreHeldBackOnPurposeAreDone(t *testing.T) {
	s := newSite(t)
	partitioned := func(image string) lab.Args {
		return waitingFor(s.controllerDefinition("StatefulSet", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}", workload{image: image}))
	}
	s.run("k8s", partitioned("app:1")).Changed(t)
	s.run("k8s", partitioned("app:2")).Changed(t).Expect(t, lab.Args{"result.status.updatedReplicas": 1, "result.status.readyReplicas": 3})

	s.run("k8s", waitingFor(s.deploymentYAML("api", 1, workload{}))).Changed(t)
	pause := s.watchFor("Deployment", "api").With(lab.Args{"definition": lab.Args{"spec": lab.Args{"paused": true}}})
	s.run("k8s", pause, lab.Args{"wait_condition": lab.Args{"type": "Progressing", "status": "Unknown", "reason": "DeploymentPaused"}}).Changed(t)
	expectWarning(t, s.run("k8s", waitingFor(s.deploymentYAML("api", 1, workload{image: "app:2"}))).Changed(t), "paused", "earlier template")
}

func TestADaemonSetIsAwaited(t *testing.T) {
	s := newSite(t)
	onDelete := func(image string) lab.Args {
		return waitingFor(s.controllerDefinition("DaemonSet", "updateStrategy: {type: OnDelete}", workload{image: image, spec: kubelab.OnSharedNodes}))
	}
	s.run("k8s", onDelete("app:1")).Changed(t).Expect(t, lab.Args{"result.status.numberAvailable": kubelab.SharedNodes})
	expectWarning(t, s.run("k8s", onDelete("app:2")).Changed(t), "OnDelete")
}

func TestAConditionOfAnEarlierGenerationDoesNotCount(t *testing.T) {
	s := newSite(t)
	apiVersion := s.DefineKind(t, "Widget", "Namespaced")
	ref := s.ref(apiVersion, "Widget", "a")
	sized := func(size int) lab.Args {
		return s.watchFor("Widget", "a").With(lab.Args{"api_version": apiVersion, "definition": lab.Args{"spec": lab.Args{"size": size}}})
	}
	report := func(generation int) {
		s.Patch(t, ref.Sub("status"), `{status: {conditions: [{type: Ready, status: "True", observedGeneration: %d}]}}`, generation)
	}
	expectWarning(t, s.run("k8s", sized(1)).Changed(t), "Nothing was judged", "Widget")
	report(1)
	ready := lab.Args{"wait_condition": lab.Args{"type": "Ready", "status": true}}
	s.run("k8s", sized(2), ready, lookOnce()).Failed(t, "wait", "Ready is stale", "generation 1").
		Expect(t, cause("stale_status")).Expect(t, lab.Args{"changed": true, "diagnosis.generation": 2})
	r := s.start("k8s", sized(2))
	report(2)
	r.finish().Unchanged(t).Expect(t, lab.Args{"result.status.conditions.0.observedGeneration": 2})

	r = s.start("k8s", sized(3), ready)
	s.Patch(t, ref.Sub("status"), `{status: {conditions: [{type: Stalled, status: "True", reason: BadSize, message: too large}]}}`)
	r.finish().Failed(t, "wait", "BadSize: too large").Expect(t, cause("stalled"))
}

func TestWaitConditionIsNeverIgnoredInSilence(t *testing.T) {
	s := newSite(t)
	s.AwaitCondition(t, s.pod("a", workload{}), "Ready")
	run := func(wait any, condition lab.Args) lab.Result {
		return s.run("k8s_info", s.watchFor("Pod", "a"), lookOnce(), lab.Args{"wait": wait, "wait_condition": condition})
	}
	run(nil, lab.Args{"type": "Raedy"}).Failed(t, "wait", "no condition Raedy", "Ready").Expect(t, cause("condition_unmet"))
	run(nil, lab.Args{"type": "Ready", "status": false}).Failed(t, "wait", "Ready is True", "not False")
	run(nil, lab.Args{"type": "Ready", "status": "True"}).Unchanged(t)
	expectWarning(t, run(false, lab.Args{"type": "Raedy"}).Unchanged(t), "wait: false")
	run(true, lab.Args{}).Unchanged(t).Expect(t, lab.Args{"warnings": nil})
	expectWarning(t, run(true, lab.Args{"reason": "Any"}).Unchanged(t), "no type")
}

func TestWaitForFollowsFields(t *testing.T) {
	s := newSite(t)
	service := flow(`{apiVersion: v1, kind: Service, metadata: {namespace: %s, name: web},
		spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}`, s.namespace)
	s.refuses("k8s", lab.Args{"definition": service, "wait_for": lab.Args{"path": ".status.conditions[?(@.type=Ready)]"}}, "args", "wait_for[0].path")
	s.refuses("k8s", lab.Args{"definition": service, "wait_for": lab.Args{"path": "status.phase", "value": nil}}, "args", "value has no value")
	s.run("k8s", waitingFor(service)).Changed(t)

	address := lab.Args{"path": "status.loadBalancer.ingress"}
	s.run("k8s", lab.Args{"definition": service, "wait_for": []any{lab.Args{"path": "spec.ports[0].port", "value": 81}, address}}, lookOnce()).
		Failed(t, "wait", "spec.ports[0].port is 80, and should be 81").Expect(t, cause("field_unmet"))
	r := s.start("k8s", lab.Args{"definition": service, "wait_for": []any{lab.Args{"path": "{.spec.ports[?(@.port==80)].port}", "value": "80"}, address}})
	s.Patch(t, s.ref("v1", "Service", "web").Sub("status"), `{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}`)
	r.finish().Unchanged(t).Expect(t, lab.Args{"result.status.loadBalancer.ingress.0.ip": "192.0.2.1"})
}

func TestWaitForNeverShowsASecretsValue(t *testing.T) {
	s := newSite(t)
	s.Create(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: a}, stringData: {key: hunter2}}`, s.namespace)
	run := func(value string) running {
		return s.launch("k8s_info", s.watchFor("Secret", "a"), lab.Args{"wait_timeout": 1, "wait_for": lab.Args{"path": "data.key", "value": value}})
	}
	run("hunter2").finish().Unchanged(t)
	r := run("swordfish")
	shown := r.finish().Failed(t, "wait", "data.key has another value").Get("[msg,diagnosis,invocation,warnings]").Raw + lab.ReadFile(t, r.log)
	for _, value := range []string{"hunter2", "aHVudGVyMg", "swordfish"} {
		if strings.Contains(shown, value) {
			t.Errorf("%s is shown: %s", value, shown)
		}
	}
}

func TestAWaitOutlastsAnOutage(t *testing.T) {
	s := newSite(t)
	r := s.start("k8s", waitingFor(s.podYAML("a", heldBack())))
	s.proxy.Reset(func(lab.Request) lab.Fault { return lab.Status503 })
	s.proxy.CloseConnections()
	began := time.Now()
	s.Release(t, s.ref("v1", "Pod", "a"), kubelet.ReadyAfter)
	lab.Eventually(t, "the module has met two seconds of 503", func() bool { return len(s.proxy.Requests()) > 2 && time.Since(began) > 2*time.Second })
	s.proxy.Reset(nil)
	r.finish().Changed(t).Expect(t, lab.Args{"result.status.containerStatuses.0.ready": true})
}

func TestAUserWhoMayNotWatchIsPolled(t *testing.T) {
	s := newSite(t)
	user := s.as(`{apiGroups: [apps], resources: [deployments], verbs: [get, create, patch, delete]}`).With(lab.Args{"wait_sleep": 1})
	task := waitingFor(s.deploymentYAML("web", 1, heldBack()))
	s.run("k8s", task, user, lab.Args{"wait_timeout": 1}).Failed(t, "wait", "permission to").
		Expect(t, lab.Args{"diagnosis.missing_permissions": []string{"list events", "list replicasets", "list pods"}})
	r := s.launch("k8s", task, user)
	r.awaitLog("polling")
	s.Release(t, s.AwaitPods(t, s.namespace, "app=web", 1)[0], kubelet.ReadyAfter)
	r.finish().Unchanged(t).Expect(t, lab.Args{"result.status.availableReplicas": 1})

	// Between two looks, another object takes the name.
	ref := s.ref("apps/v1", "Deployment", "web")
	replaceUnseen := func(r running) lab.Result {
		r.awaitLog("polling")
		s.proxy.Reset(func(lab.Request) lab.Fault { return lab.Status503 })
		s.Delete(t, ref)
		s.Patch(t, ref, `{metadata: {finalizers: null}}`)
		s.deployment("web", 0, workload{})
		s.proxy.Reset(nil)
		return r.finish()
	}
	s.Patch(t, ref, `{metadata: {finalizers: [lab.test/hold]}}`)
	replaceUnseen(s.launch("k8s", task, user, lab.Args{"state": "absent"})).Changed(t)
	s.Patch(t, ref, `{metadata: {finalizers: [lab.test/hold]}}`)
	replaceUnseen(s.launch("k8s", task, user)).Failed(t, "wait", "made another").Expect(t, cause("replaced"))
}

func TestAnObjectThatIsDeletedEndsItsWait(t *testing.T) {
	s := newSite(t)
	r := s.start("k8s", waitingFor(s.deploymentYAML("web", 1, heldBack())))
	s.Delete(t, s.ref("apps/v1", "Deployment", "web"))
	r.finish().Failed(t, "wait", "deleted it during the wait").Expect(t, cause("deleted")).Expect(t, lab.Args{"result.metadata.name": "web"})
}

func TestAWaitForADeletionNamesWhatHoldsIt(t *testing.T) {
	s := newSite(t)
	held := kubelab.RefOf(s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: a, finalizers: [lab.test/hold]}}`, s.namespace))
	absent := lab.Args{"state": "absent"}
	s.run("k8s", s.watchFor("ConfigMap", "a"), absent, lookOnce()).Failed(t, "wait", "the finalizer lab.test/hold").
		Expect(t, cause("finalizer_blocks_delete")).Expect(t, lab.Args{"changed": true, "diagnosis.finalizers": []string{"lab.test/hold"}})

	slow := s.pod("slow", workload{annotations: kubelet.StopAfter + ": never"})
	s.AwaitCondition(t, slow, "Ready")
	s.run("k8s", s.watchFor("Pod", "slow"), absent, lookOnce()).Failed(t, "wait", "kubelet", "grace period").Expect(t, cause("terminating"))
	s.run("k8s_info", s.watchFor("Pod", "slow"), lookOnce()).Failed(t, "wait", "it is being deleted").Expect(t, cause("not_found"))
	r := s.start("k8s", s.watchFor("Pod", "slow"), absent)
	s.Release(t, slow, kubelet.StopAfter)
	r.finish().Unchanged(t)

	namespace := kube.Namespaces.In("").Named(s.namespace)
	s.Delete(t, namespace)
	s.AwaitCondition(t, namespace, "NamespaceFinalizersRemaining")
	s.run("k8s", lab.Args{"kind": "Namespace", "name": s.namespace, "wait": true}, absent, lookOnce()).
		Failed(t, "wait", "configmaps", "lab.test/hold").Expect(t, cause("namespace_not_empty"))
	s.Patch(t, held, `{metadata: {finalizers: null}}`)
}

func TestAWaitForMatchesFollowsAReplacement(t *testing.T) {
	s := newSite(t)
	task := s.here().With(lab.Args{"kind": "Pod", "label_selectors": []string{"app=web"}, "wait_condition": lab.Args{"type": "Ready"}})
	s.run("k8s_info", task, lookOnce()).Failed(t, "wait", "app=web").Expect(t, cause("not_found"))

	s.deployment("web", 1, workload{annotations: heldBack().annotations + ", " + kubelet.StopAfter + ": never"})
	old := s.AwaitPods(t, s.namespace, "app=web", 1)[0]
	s.Await(t, old, "status.phase", "Running")
	r := s.start("k8s_info", task)
	s.Delete(t, old)
	both := s.AwaitPods(t, s.namespace, "app=web", 2)
	successor := both[0]
	if successor == old {
		successor = both[1]
	}
	s.Release(t, successor, kubelet.ReadyAfter)
	r.finish().Unchanged(t).Expect(t, lab.Args{"resources.#.metadata.name": []string{successor.Name}, "resources.0.kind": "Pod"})
}

func TestAWaitForAStoppingPodByItsGeneratedNameEndsAtOnce(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 1, workload{annotations: kubelet.StopAfter + ": never"})
	pod := s.AwaitPods(t, s.namespace, "app=web", 1)[0]
	s.AwaitCondition(t, pod, "Ready")
	s.Delete(t, pod)
	found := s.run("k8s_info", s.watchFor("Pod", pod.Name)).Unchanged(t).Expect(t, lab.Args{"resources.0.status.phase": "Running"})
	expectWarning(t, found, pod.Name, "is being deleted")
	s.run("k8s_info", s.watchFor("Pod", pod.Name), lab.Args{"wait_condition": lab.Args{"type": "Other"}}).
		Failed(t, "wait", "is being deleted").Expect(t, cause("deleted"))
}

func TestAWaitForMatchesNeedsThemAll(t *testing.T) {
	s := newSite(t)
	s.AwaitCondition(t, s.pod("a", workload{}), "Ready")
	slow := s.pod("b", heldBack())
	task := s.here().With(lab.Args{"kind": "Pod", "wait": true})
	s.run("k8s_info", task, lookOnce()).Failed(t, "wait", "Pod "+slow.String(), "1 of 2 matches")
	r := s.start("k8s_info", task)
	s.Release(t, slow, kubelet.ReadyAfter)
	r.finish().Unchanged(t).Expect(t, lab.Args{"resources.#.metadata.name": []string{"a", "b"}})
}

func (s *site) claimDefinition(name, class string) string {
	return flow(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s},
		spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, s.namespace, name, class)
}

func TestAClaimIsJudgedByItsClass(t *testing.T) {
	s := newSite(t)
	s.run("k8s", waitingFor(s.claimDefinition("lost", "no-such-class")), lookOnce()).
		Failed(t, "wait", `"no-such-class" does not exist`).Expect(t, cause("class_missing")).Expect(t, lab.Args{"changed": true})

	late := waitingFor(s.claimDefinition("late", s.Class(t, "volumeBindingMode: WaitForFirstConsumer")))
	s.run("k8s", late).Changed(t).Expect(t, lab.Args{"result.status.phase": "Pending", "warnings": nil})
	s.run("k8s", late, lookOnce()).Unchanged(t)
	s.run("k8s_info", s.watchFor("PersistentVolumeClaim", "late")).Unchanged(t).Expect(t, lab.Args{"resources.#": 1})
	user := s.as(`{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, patch]}`)
	expectWarning(t, s.run("k8s", late, user, lab.Args{"wait_timeout": 1}).Unchanged(t), "consumer", "storageclasses")

	class := s.Class(t, "")
	s.ReserveVolume(t, s.ref("v1", "PersistentVolumeClaim", "data"), class)
	s.run("k8s", waitingFor(s.claimDefinition("data", class))).Changed(t).Expect(t, lab.Args{"result.status.phase": "Bound"})
}

func TestADataVolumeIsJudgedWithItsClaim(t *testing.T) {
	s := newSite(t)
	s.InstallCDI(t)
	task := waitingFor(flow(`{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {namespace: %s, name: disk},
		spec: {source: {http: {url: "https://example.com/disk"}}, storage: {resources: {requests: {storage: 1Gi}}}}}`, s.namespace))
	s.run("k8s", task, lookOnce()).Failed(t, "wait", "CDI has not taken up").Expect(t, cause("cdi_silent"))
	r := s.start("k8s", task)
	s.Controller(t, kubelab.DataVolumes.In(s.namespace).Named("disk")).MakeBoundClaim().Report("ImportInProgress").Succeed()
	r.finish().Unchanged(t).Expect(t, lab.Args{"result.status.phase": "Succeeded"})
}
