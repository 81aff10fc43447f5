package k8s_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

const (
	drainScratch = `volumes: [{name: scratch, emptyDir: {}}]`
	// drainRights are those that kubernetes.core needs.
	drainRights = `{apiGroups: [""], resources: [nodes], verbs: [get, patch]}, {apiGroups: [""], resources: [pods], verbs: [get, list]},
		{apiGroups: [""], resources: [pods/eviction], verbs: [create]}`
)

var drainStuck = workload{annotations: kubelet.StopAfter + ": " + kubelet.Never}

// drainSite is a site with a node of its own.
type drainSite struct {
	*site
	node kube.Ref
}

func newDrainSite(t *testing.T) drainSite {
	s := newSite(t)
	return drainSite{s, s.PrivateNode(t)}
}

func (s drainSite) args(deleteOptions lab.Args) lab.Args {
	return lab.Args{"name": s.node.Name, "delete_options": deleteOptions}
}

func (s drainSite) drain(deleteOptions lab.Args, more ...lab.Args) lab.Result {
	s.t.Helper()
	return s.run("k8s_drain", s.args(deleteOptions).With(more...))
}

func (s drainSite) placed(w workload) workload {
	w.spec = kubelab.OnNode(s.node) + ", " + w.spec
	return w
}

// bare is a ready pod on the node that has no owner.
func (s drainSite) bare(name string, w workload) kube.Ref {
	s.t.Helper()
	pod := s.pod(name, s.placed(w))
	s.AwaitCondition(s.t, pod, "Ready")
	return pod
}

func (s drainSite) readyPods(name string, count int) []kube.Ref {
	s.t.Helper()
	pods := s.AwaitPods(s.t, s.namespace, "app="+name, count)
	for _, pod := range pods {
		s.AwaitCondition(s.t, pod, "Ready")
	}
	return pods
}

// managed are the ready pods of a Deployment. Their replacements fit no other node.
func (s drainSite) managed(name string, replicas int, w workload) []kube.Ref {
	s.t.Helper()
	s.deployment(name, replicas, s.placed(w))
	return s.readyPods(name, replicas)
}

func (s drainSite) daemon(w workload) kube.Ref {
	s.t.Helper()
	s.Create(s.t, `{apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: %s, name: agent},
		spec: {selector: {matchLabels: {app: agent}}, template: {%s}}}`, s.namespace, s.placed(w).template("agent", ""))
	return s.readyPods("agent", 1)[0]
}

// budget returns once the disruption controller has judged it.
func (s drainSite) budget(name, app, rule string) kube.Ref {
	s.t.Helper()
	budget := kubelab.RefOf(s.Create(s.t, `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: %s, name: %s},
		spec: {selector: {matchLabels: {app: %s}}, %s}}`, s.namespace, name, app, rule))
	s.Await(s.t, budget, "status.conditions.0.type", "DisruptionAllowed")
	return budget
}

func (s drainSite) expectCordoned(want bool) {
	s.t.Helper()
	if got := s.Get(s.t, s.node).Get("spec.unschedulable").Bool(); got != want {
		s.t.Fatalf("the node is cordoned: %v, want %v", got, want)
	}
}

func (s drainSite) expectUntouched(pods ...kube.Ref) {
	s.t.Helper()
	for _, pod := range pods {
		if absence := s.Get(s.t, pod).Absence(); absence != "" {
			s.t.Fatalf("the pod %s %s", pod, absence)
		}
	}
}

func (s drainSite) expectGone(pods ...kube.Ref) {
	s.t.Helper()
	for _, pod := range pods {
		if s.Get(s.t, pod).Exists() {
			s.t.Fatalf("the pod %s is still there", pod)
		}
	}
}

func drainNames(pods ...kube.Ref) []string {
	return slices.Sorted(slices.Values(lists.Map(pods, kube.Ref.String)))
}

func isEviction(request lab.Request) bool { return strings.HasSuffix(request.URL.Path, "/eviction") }

// beforeFirstWrite runs work while the proxy holds that request.
func (s drainSite) beforeFirstWrite(work func()) {
	work = sync.OnceFunc(work)
	s.proxy.Reset(func(request lab.Request) lab.Fault {
		if kubelab.IsWrite(request) {
			work()
		}
		return lab.Pass
	})
}

func TestDrainCordonsAndUncordons(t *testing.T) {
	s := newDrainSite(t)
	pod := s.bare("solo", workload{})
	for _, state := range []string{"cordon", "uncordon"} {
		args, cordons := lab.Args{"state": state}, state == "cordon"
		s.drain(nil, args, lab.CheckMode).Changed(t)
		s.expectCordoned(!cordons)
		s.drain(nil, args, lab.DiffMode).Changed(t).Expect(t, lab.Args{"op": state, "diff.after.unschedulable": cordons})
		s.expectCordoned(cordons)
		s.drain(nil, args).Unchanged(t)
	}
	s.expectUntouched(pod)
}

func TestDrainRefusesBadInput(t *testing.T) {
	s := newDrainSite(t)
	for words, args := range map[string]lab.Args{
		"name is empty":              {"name": " "},
		"cannot be a name":           {"name": "a/b"},
		"pod_selectors is empty":     {"pod_selectors": []string{}},
		"pod_selectors has no value": {"label_selectors": nil},
		"a label selector is empty":  {"pod_selectors": []string{"app=web", ""}},
		"empty":                      {"pod_selectors": ""},
		"is no label selector":       {"pod_selectors": []string{"app: web"}},
		"wait_timeout":               s.args(lab.Args{"wait_timeout": -1}),
	} {
		s.refuses("k8s_drain", s.args(nil).With(args), "args", words)
	}
	misspelt := lab.Args{"name": strings.ToUpper(s.node.Name)}
	s.refuses("k8s_drain", misspelt, "validate", "was not found", s.node.Name)
	expectWarning(t, s.run("k8s_drain", misspelt, lab.CheckMode).Changed(t), "was not found")
}

func TestDrainAppliesEachRuleToEachPod(t *testing.T) {
	s := newDrainSite(t)
	scratch := workload{spec: drainScratch}
	agent, solo, web := s.daemon(scratch), s.bare("solo", scratch), s.managed("web", 1, scratch)[0]
	mirror := s.Create(t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: static, annotations: {kubernetes.io/config.mirror: x}},
		spec: {nodeName: %s, containers: [{name: main, image: app}], %s}}`, s.namespace, s.node.Name, drainScratch)
	done := s.pod("done", s.placed(workload{spec: "restartPolicy: Never, " + drainScratch}))
	s.Await(t, done, "status.phase", "Succeeded")

	all := lab.Args{"force": true, "ignore_daemonsets": true, "delete_emptydir_data": true, "wait_timeout": 0}
	s.refuses("k8s_drain", s.args(nil), "validate", "ignore_daemonsets", "force", "delete_emptydir_data")
	for option, pods := range map[string][]kube.Ref{"force": {solo}, "ignore_daemonsets": {agent}, "delete_emptydir_data": {solo, web}} {
		named := "(" + strings.Join(drainNames(pods...), ", ") + ")"
		s.refuses("k8s_drain", s.args(all.With(lab.Args{option: false})), "validate", option, named)
	}

	want := lab.Args{"removed_pods": drainNames(done, solo, web), "ignored_pods": drainNames(agent, kubelab.RefOf(mirror))}
	s.drain(all, lab.CheckMode).Changed(t).Expect(t, want).Expect(t, lab.Args{"ops.#.op": []string{"cordon", "evict", "evict", "evict"}})
	if writes := s.writes(); len(writes) > 0 {
		t.Fatalf("check mode wrote %v", writes)
	}
	result := s.drain(all, lab.DiffMode).Changed(t).Expect(t, want).Expect(t, lab.Args{"diff.before.pods": want["removed_pods"]})
	expectWarning(t, result, "nothing makes again", solo.String())
	s.expectGone(done, solo, web)
	s.expectUntouched(agent, kubelab.RefOf(mirror))
	s.drain(all).Unchanged(t)
}

func TestDrainNeedsForceForAPodWhoseOwnerIsNoController(t *testing.T) {
	s := newDrainSite(t)
	owner := s.Get(t, s.ref("v1", "ConfigMap", "kube-root-ca.crt"))
	pod := s.bare("owned", workload{})
	s.Patch(t, pod, `{metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %s, uid: %s}]}}`, owner.Name(), owner.UID())
	s.refuses("k8s_drain", s.args(nil), "validate", "force", pod.String())
}

func TestDrainTakesThePodOfAMissingDaemonSetForUnmanaged(t *testing.T) {
	s := newDrainSite(t)
	// The garbage collector leaves a pod alone that has an owner of an unknown kind.
	pod := s.bare("orphan", workload{})
	s.Patch(t, pod, `{metadata: {ownerReferences: [{apiVersion: lab.test/v1, kind: Unknown, name: keeper, uid: keeper},
		{apiVersion: apps/v1, kind: DaemonSet, name: gone, uid: gone, controller: true}]}}`)
	s.refuses("k8s_drain", s.args(nil), "validate", "force", pod.String())
	s.drain(lab.Args{"ignore_daemonsets": true}).Changed(t).Expect(t, lab.Args{"ignored_pods": drainNames(pod)})
	s.drain(lab.Args{"ignore_daemonsets": true, "force": true, "wait_timeout": 0}).Changed(t)
	s.expectGone(pod)
}

func TestDrainTakesBackOnlyItsOwnCordon(t *testing.T) {
	for _, rival := range []bool{false, true} {
		t.Run(fmt.Sprint("another cordons first ", rival), func(t *testing.T) {
			s := newDrainSite(t)
			web := s.managed("web", 1, workload{})
			s.beforeFirstWrite(func() {
				s.bare("late", workload{})
				if rival {
					s.Patch(t, s.node, `{spec: {unschedulable: true}}`)
				}
			})
			s.drain(nil).Failed(t, "validate", "force", "/late").Expect(t, lab.Args{"changed": !rival})
			s.expectCordoned(rival)
			s.expectUntouched(web...)
		})
	}
}

func TestDrainRemovesOnlyTheSelectedPods(t *testing.T) {
	s := newDrainSite(t)
	web, solo := s.managed("web", 1, workload{}), s.bare("solo", workload{})
	s.drain(lab.Args{"wait_timeout": 0}, lab.Args{"pod_selectors": "app in (web, db),!canary"}).Changed(t)
	s.expectGone(web...)
	s.expectUntouched(solo)
}

func TestDrainWaitsOutABudget(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, drainStuck)[0]
	budget := s.budget("guard", "web", "minAvailable: 1")
	drain := s.start("k8s_drain", s.args(lab.Args{"wait_sleep": 0}))
	drain.awaitLog("disruption budget guard")
	lab.Eventually(t, "it has tried again", func() bool { return len(lists.Keep(s.proxy.Requests(), isEviction)) > 2 })
	s.Patch(t, budget, `{spec: {minAvailable: 0}}`)
	drain.finish().Changed(t).Expect(t, lab.Args{"ops.#.[op,outcome]": [][]string{{"cordon", "applied"}, {"evict", "applied"}}})
	// With no wait_timeout, it has not waited for the pod to go.
	if !s.Get(t, pod).Terminating() {
		t.Fatal("the pod is not terminating")
	}
}

func TestDrainNamesTheBudgetAtItsTimeOut(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, workload{})[0]
	s.budget("guard", "web", "minAvailable: 1")
	briefly := lab.Args{"wait_timeout": 2}
	s.drain(briefly).Failed(t, "wait", pod.String(), "budget guard", "even when all its pods are healthy", "stays cordoned").
		Expect(t, cause("budget_blocks_eviction")).Expect(t, lab.Args{"changed": true, "diagnosis.pods.0.budgets": []string{"guard"}})
	s.drain(briefly, s.as(drainRights)).Failed(t, "wait", "budget guard").Expect(t, lab.Args{"changed": false, "ops.#.outcome": []string{"failed"}})
	s.expectUntouched(pod)

	s.drain(lab.Args{"disable_eviction": true, "wait_timeout": 0}).Changed(t).Expect(t, lab.Args{"op": "delete"})
	s.expectGone(pod)
}

func TestDrainEvictsSideBySide(t *testing.T) {
	s := newDrainSite(t)
	// More pods are held than requests may run at once, and they come first.
	held, free := s.managed("a", 12, workload{}), s.managed("b", 1, workload{})[0]
	budget := s.budget("guard", "a", "minAvailable: 12")
	drain := s.start("k8s_drain", s.args(lab.Args{"wait_timeout": 0, "wait_sleep": 1}))
	s.Await(t, free, "metadata.name", "")
	s.expectUntouched(held...)
	s.Delete(t, budget)
	drain.finish().Changed(t).Expect(t, lab.Args{"ops.#": 14})
	s.expectGone(held...)
}

func TestDrainExplainsBudgetsThatCanNeverAllow(t *testing.T) {
	t.Run("two on one pod", func(t *testing.T) {
		s := newDrainSite(t)
		pod, other := s.managed("a", 1, workload{})[0], s.managed("b", 1, workload{})[0]
		s.budget("first", "a", "minAvailable: 0")
		s.budget("second", "a", "minAvailable: 0")
		s.drain(lab.Args{"wait_timeout": 0}).Failed(t, "evict", pod.String(), "first, second").Expect(t, cause("several_budgets")).
			Expect(t, lab.Args{"changed": true, "removed_pods": drainNames(other), "ops.1.outcome": "failed"})
	})
	t.Run("pods with no replicas", func(t *testing.T) {
		s := newDrainSite(t)
		s.bare("solo", workload{})
		s.budget("guard", "solo", "maxUnavailable: 1")
		s.drain(lab.Args{"force": true, "wait_timeout": 2}).Failed(t, "wait", "guard", "expects no pods").Expect(t, cause("budget_broken"))
	})
	t.Run("a controller with no scale", func(t *testing.T) {
		s := newDrainSite(t)
		s.Create(t, `{apiVersion: batch/v1, kind: Job, metadata: {namespace: %s, name: work}, spec: {template: {%s}}}`, s.namespace,
			s.placed(workload{spec: "restartPolicy: Never", annotations: kubelet.EndAfter + ": " + kubelet.Never}).template("work", ""))
		s.readyPods("work", 1)
		s.budget("guard", "work", "maxUnavailable: 1")
		s.drain(lab.Args{"wait_timeout": 2}).Failed(t, "wait", "guard", "scale").Expect(t, cause("budget_broken"))
	})
}

func TestDrainFailsForAPodThatOutlastsItsTimeOut(t *testing.T) {
	s := newDrainSite(t)
	pod := s.bare("slow", drainStuck)
	s.drain(lab.Args{"force": true, "wait_timeout": 2, "terminate_grace_period": 600}).Failed(t, "wait", pod.String(), "600 s").
		Expect(t, cause("pod_terminating")).Expect(t, lab.Args{"changed": true, "removed_pods": drainNames(pod)})

	// It is terminating now, which needs no option and no write.
	s.drain(nil).Unchanged(t)
	s.Patch(t, s.node.Sub("status"), `{status: {conditions: [{type: Ready, status: Unknown}]}}`)
	s.drain(lab.Args{"wait_timeout": 1}).Failed(t, "wait", "not ready").Expect(t, cause("node_not_ready")).Expect(t, lab.Args{"changed": false})

	s.drain(lab.Args{"terminate_grace_period": 0}).Changed(t)
	s.expectGone(pod)
}

func TestDrainNamesAFinalizer(t *testing.T) {
	s := newDrainSite(t)
	s.Patch(t, s.bare("held", workload{}), `{metadata: {finalizers: [lab.test/hold]}}`)
	at := lab.Args{"force": true, "terminate_grace_period": 0}
	s.drain(at.With(lab.Args{"wait_timeout": 2})).Failed(t, "wait", "lab.test/hold").Expect(t, cause("finalizer_blocks_delete"))
	s.drain(at).Unchanged(t)
}

func TestDrainLeavesANewPodOfTheSameName(t *testing.T) {
	for _, deletes := range []bool{false, true} {
		t.Run(fmt.Sprint("disable_eviction ", deletes), func(t *testing.T) {
			s := newDrainSite(t)
			pod := s.bare("twin", workload{})
			s.Patch(t, s.node, `{spec: {unschedulable: true}}`)
			s.beforeFirstWrite(func() {
				s.Delete(t, pod)
				s.Await(t, pod, "metadata.name", "")
				s.AwaitCondition(t, s.pod("twin", workload{spec: "nodeName: " + s.node.Name}), "Ready")
			})
			result := s.drain(lab.Args{"force": true, "wait_timeout": 0, "disable_eviction": deletes}).Unchanged(t)
			result.Expect(t, lab.Args{"removed_pods": []string{}})
			s.expectUntouched(pod)
		})
	}
}

func TestDrainWarnsOfAPodThatArrivesDuringItsWait(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, drainStuck)[0]
	drain := s.start("k8s_drain", s.args(lab.Args{"wait_timeout": 0}), lab.Args{"pod_selectors": "app"})
	s.Await(t, pod, "metadata.deletionGracePeriodSeconds", "30")
	// A pod that loses its label has not gone, so the wait is still on when the next one comes.
	s.Patch(t, pod, `{metadata: {labels: {app: null}}}`)
	late := s.pod("late", workload{spec: "nodeName: " + s.node.Name})
	s.Release(t, pod, kubelet.StopAfter)
	expectWarning(t, drain.finish().Changed(t), "came to the node", late.String())
	s.expectGone(pod)
}

func TestDrainDoesNotClaimAPodThatAnotherRemoves(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, drainStuck)[0]
	s.Patch(t, s.node, `{spec: {unschedulable: true}}`)
	s.proxy.Reset(func(request lab.Request) lab.Fault {
		if isEviction(request) {
			return lab.Status429
		}
		return lab.Pass
	})
	s.drain(lab.Args{"wait_timeout": 1}).Failed(t, "wait", "429").Expect(t, cause("eviction_refused"))
	drain := s.start("k8s_drain", s.args(nil))
	s.Delete(t, pod)
	drain.finish().Unchanged(t)
}

func TestDrainPollsForAUserWhoMayNotWatch(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, drainStuck)[0]
	s.daemon(workload{})
	drain := s.start("k8s_drain", s.args(lab.Args{"wait_timeout": 0, "wait_sleep": 1, "force": true, "ignore_daemonsets": true}), s.as(drainRights))
	drain.awaitLog("still terminating")
	s.Release(t, pod, kubelet.StopAfter)
	drain.finish().Changed(t).Expect(t, lab.Args{"removed_pods": drainNames(pod)})
	s.expectGone(pod)
}

func TestDrainFailsAtOnceForAUserWhoMayNotRemovePods(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, workload{})[0]
	s.drain(lab.Args{"disable_eviction": true}, s.as(drainRights)).Failed(t, "delete", pod.String(), "forbidden", "stays cordoned").
		Expect(t, cause("request_failed")).Expect(t, lab.Args{"changed": true})
}

func TestDrainOutlastsAFaultAtAnEviction(t *testing.T) {
	for _, fault := range []lab.Fault{lab.Status500, lab.Refuse, lab.DropReply} {
		t.Run(string(fault), func(t *testing.T) {
			s := newDrainSite(t)
			pod := s.managed("web", 1, workload{})[0]
			s.proxy.Reset(lab.Once(fault, isEviction))
			s.drain(lab.Args{"wait_timeout": 0}).Changed(t).Expect(t, lab.Args{"ops.#.outcome": []string{"applied", "applied"}})
			s.expectGone(pod)
		})
	}
}

func TestDrainOutlastsARestartOfTheServer(t *testing.T) {
	s := newDrainSite(t)
	pod := s.managed("web", 1, workload{})[0]
	// A server that has just started refuses everyone, until it has loaded its RBAC rules.
	faults := append(slices.Repeat([]lab.Fault{lab.Status503}, 6), lab.Status403)
	var tries atomic.Int32
	s.proxy.Reset(func(request lab.Request) lab.Fault {
		if isEviction(request) {
			if try := int(tries.Add(1)); try <= len(faults) {
				return faults[try-1]
			}
		}
		return lab.Pass
	})
	s.drain(lab.Args{"wait_timeout": 0, "wait_sleep": 0}).Changed(t)
	s.expectGone(pod)
}

func TestDrainWaitsForANamespaceThatIsBeingDeleted(t *testing.T) {
	s := newDrainSite(t)
	pod := s.bare("solo", workload{})
	s.beforeFirstWrite(func() { s.Delete(t, kube.Namespaces.In("").Named(s.namespace)) })
	s.drain(lab.Args{"force": true, "wait_timeout": 0}).Changed(t)
	s.expectGone(pod)
}
