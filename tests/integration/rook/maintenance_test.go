package rook

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

const fence = `{metadata: {labels: {ceph.rook.io/do-not-reconcile: ""}}}`

// newModelSite is modelSite with no operator yet.
func newModelSite(t *testing.T, storage string) *rooklab.Site {
	t.Helper()
	admit(t)
	site := plane(t).NewSite(t, rooklab.NewModel(), storage)
	site.StartKubelet(t)
	return site
}

// siteWithOwnNode has osd.0 on node0, and osd.1 on a node that the test may spoil.
func siteWithOwnNode(t *testing.T) (*rooklab.Site, kube.Ref) {
	t.Helper()
	site := newModelSite(t, `{}`)
	node := site.AddNode(t)
	site.Patch(t, site.Ref, `{spec: {placement: {osd: {tolerations: [{key: storage, operator: Exists}]}},
		storage: {deviceFilter: vda, nodes: [{name: node0}, {name: %s}]}}}`, node.Name)
	site.StartOperator(rooklab.Newer)
	site.AwaitRest(t)
	return site, node
}

func TestRestartSparesAnOSDThatCouldNotReturn(t *testing.T) {
	t.Parallel()
	site, node := siteWithOwnNode(t)
	expectHeldBack := func(why string) {
		t.Helper()
		runRestart(t, site, args{"osds": 1, "osd_timeout": 1}).Failed(t, "wait", "osd.1 could not return", node.Name+", which "+why).
			Expect(t, args{"changed": false, "diagnosis.cause": "node_unavailable", "diagnosis.node": node.Name, "remaining": []int{1}})
	}
	site.Patch(t, node, `{spec: {taints: [{key: repair, effect: NoSchedule}]}}`)
	expectHeldBack("has the taint repair:NoSchedule")

	site.Patch(t, node, `{spec: {unschedulable: true, taints: [{key: storage, effect: NoSchedule}]}}`)
	expectHeldBack("is cordoned")
	expectWarning(t, runRestart(t, site, args{"all": true}, lab.CheckMode).Changed(t), "is cordoned")
	expectRestarts(t, site)

	// The OSD before it in the batch goes alone, and the taint that is left is tolerated.
	waiting := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"all": true, "max_parallel": 2})).until(t, "is cordoned")
	expectRestarts(t, site, 0)
	site.Patch(t, node, `{spec: {unschedulable: null}}`)
	waiting.Result(t).Changed(t).Expect(t, args{"restarted": []int{0, 1}, "warnings": nil})
}

func TestRestartSparesAnOSDOnALostNode(t *testing.T) {
	t.Parallel()
	site, node := siteWithOwnNode(t)
	task := args{"osds": 1, "osd_timeout": 1}
	site.Patch(t, node.Sub("status"), `{status: {conditions: [{type: Ready, status: Unknown}]}}`)
	runRestart(t, site, task).Failed(t, "wait", node.Name+", which is not ready").Expect(t, args{"changed": false})
	site.Delete(t, node)
	runRestart(t, site, task).Failed(t, "wait", node.Name+", which does not exist").Expect(t, args{"changed": false})
	expectRestarts(t, site)
}

func TestRestartSeesACordonJustBeforeTheDelete(t *testing.T) {
	t.Parallel()
	site, node := siteWithOwnNode(t)
	proxy := lab.NewProxy(t)
	proxy.Reset(func(request lab.Request) lab.Fault {
		if slices.Contains(request.URL.Query()["command"], "set-group") {
			site.Patch(t, node, `{spec: {unschedulable: true}}`)
		}
		return lab.Pass
	})
	runRestart(t, site, site.Through(t, proxy), args{"osds": 1, "osd_timeout": 1}).Failed(t, "wait", "is cordoned")
	if count(proxy.Requests(), http.MethodDelete) > 0 {
		t.Error("a pod was deleted")
	}
	expectTidy(t, site)
}

func TestRestartMovesAPortableOSDOffACordonedNode(t *testing.T) {
	t.Parallel()
	site := newModelSite(t, `{}`)
	nodes := []kube.Ref{site.AddNode(t), site.AddNode(t)}
	affinity := fmt.Sprintf(`{nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s, %s]}]}]}`, nodes[0].Name, nodes[1].Name)
	site.Patch(t, site.Ref, `{spec: {placement: {all: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: %s}}}, storage: %s}}`,
		affinity, lab.JSON(t, args{"storageClassDeviceSets": []args{rooklab.Set("set", 1).With(args{"portable": true})}}))
	site.Patch(t, nodes[1], `{spec: {unschedulable: true}}`)
	site.StartOperator(rooklab.Newer)
	site.AwaitRest(t)

	site.Patch(t, nodes[0], `{spec: {unschedulable: true}}`)
	runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", nodes[0].Name+" is cordoned, and no other would take it")
	site.Patch(t, nodes[1], `{spec: {unschedulable: null}}`)
	runRestart(t, site, args{"osds": 0}).Changed(t)
	runInfo(t, site).Expect(t, args{"osds.0.node": nodes[1].Name})
}

func TestRestartSaysWhenCephWillMarkAnOSDOut(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	site.Break(fault{Kind: rooklab.Crashes, Target: "osd.0"})
	runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", "osd.0")
	lab.Eventually(t, "the new pod has started", func() bool {
		pods := site.List(t, kube.Pods, "app=rook-ceph-osd")
		return len(pods) == 1 && pods[0].Text("status.containerStatuses.0.state.waiting.reason") != ""
	})
	runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).
		Failed(t, "wait", "Ceph will mark osd.0 out at about", "after 600 s down", "`ceph osd set-group noout osd.0`").
		Expect(t, args{"diagnosis.cause": "osd_not_back"})
	expectTidy(t, site)
}

func TestStretchClusterStopsOneNodeAtATime(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(2))
	// Ceph now lets any two hosts stop.
	model.SetMinSize(1)
	twoNodes := args{"ok_to_stop_osds": "0,1", "settle": 0}
	runInfo(t, site, twoNodes).Expect(t, args{"ok_to_stop": true})

	model.Stretch()
	runInfo(t, site, twoNodes).Unchanged(t).Expect(t, args{"ok_to_stop": false, "blocked_by.0.cause": "stretch_cluster"})
	runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0}).Expect(t, args{"ok_to_stop": true})
	task, want := args{"osds": "0,1,3", "max_parallel": 3}, args{flagged: []string{"osd.0,osd.3", "osd.1"}}
	runRestart(t, site, task, lab.CheckMode).Expect(t, want)
	runRestart(t, site, task).Changed(t).Expect(t, want)

	model.StopOSD(1)
	runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0}).Expect(t, args{"ok_to_stop": false, "blocked_by.0.cause": "stretch_cluster"})
}

func TestGateSaysNoToAnEmptyList(t *testing.T) {
	t.Parallel()
	runInfo(t, oneOSD(t), args{"ok_to_stop_osds": none}).Unchanged(t).
		Expect(t, args{"ok_to_stop": false, "pgs_clean": false, "blocked_by.#.cause": []string{"nothing_asked"}})
}

func TestGateKeepsTheQuorum(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	for name, node := range map[string]string{"a": "node0", "b": rooklab.LongNode, "c": rooklab.SpareNode, "joining": "node0"} {
		site.AddMonitor(t, name, node)
	}
	gate := func(node string) lab.Result {
		return runInfo(t, site, args{"ok_to_stop_node": node, "settle": 0}).Unchanged(t)
	}
	model.SetMonitors(map[string]bool{"a": true, "b": true, "c": true})
	gate("node0").Expect(t, args{"ok_to_stop": true, "ok_to_stop_monitors": []string{"a"}, "warnings": nil})

	model.SetMonitors(map[string]bool{"a": true, "b": true, "c": false})
	for _, node := range []string{"node0", "node2", rooklab.LongNode} {
		gate(node).Expect(t, args{"ok_to_stop": false, "blocked_by.#.cause": []string{"mon_quorum_at_risk"}})
	}
	gate("node1").Expect(t, args{"ok_to_stop": true, "ok_to_stop_monitors": none})
	gate(rooklab.SpareNode).Expect(t, args{"ok_to_stop": true, "ok_to_stop_monitors": []string{"c"}})

	model.SetMonitors(map[string]bool{"a": false, "b": true, "c": true})
	gate(rooklab.SpareNode).Expect(t, args{"ok_to_stop": false, "ok_to_stop_osds": none})

	for _, few := range []map[string]bool{{"a": true, "b": true}, {"a": true}} {
		model.SetMonitors(few)
		refused := gate("node0").Expect(t, args{"ok_to_stop": false, "pgs_clean": true, "blocked_by.#.cause": []string{"mon_quorum_at_risk"}})
		if message := refused.Get("blocked_by.0.message").Str; !strings.Contains(message, "allow_quorum_loss: true") {
			t.Errorf("no way out is named: %s", message)
		}
		gate("node1").Expect(t, args{"ok_to_stop": true, "warnings": nil})
		allowed := runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0, "allow_quorum_loss": true})
		expectWarning(t, allowed.Expect(t, args{"ok_to_stop": true}), "no quorum while the node is down")
	}

	// A cluster that can spare a monitor is never asked to lose its quorum.
	model.SetMonitors(map[string]bool{"a": true, "b": true, "c": false})
	runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0, "allow_quorum_loss": true}).Expect(t, args{"ok_to_stop": false})
}

func TestCustomHostnameLabel(t *testing.T) {
	t.Parallel()
	site := newModelSite(t, rooklab.Disks(1))
	site.HostLabel = rooklab.CustomHostLabel
	site.StartOperator(rooklab.Newer)
	site.AwaitRest(t)
	for _, node := range []string{rooklab.LongNode, "node2-storage", "node2"} {
		runInfo(t, site, args{"ok_to_stop_node": node, "settle": 0}).Expect(t, args{"ok_to_stop_osds": []int{2}})
	}
	runRestart(t, site, args{"nodes": "node1-storage"}).Changed(t).Expect(t, args{"restarted": []int{1}})
}

func TestCephIsReachedWithoutAnFSIDInTheStatus(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	site.LoseMonitors()
	runInfo(t, site, args{"ok_to_stop_osds": 0, "settle": 0}).Expect(t, args{"ok_to_stop": true, "health": "HEALTH_OK"})
	runRestart(t, site, args{"osds": 0}).Changed(t)
}

func TestRestartTrustsTheFenceOnlyWhereRookKnowsIt(t *testing.T) {
	t.Parallel()
	for behaviour, trusted := range map[rooklab.Behaviour]bool{rooklab.Older: false, rooklab.Newer: true} {
		t.Run(string(behaviour), func(t *testing.T) {
			t.Parallel()
			site := newModelSite(t, `{deviceFilter: vda, nodes: [{name: node0}]}`)
			operator := site.StartOperator(behaviour)
			site.AwaitRest(t)
			// The operator is between a failed pass and its retry.
			operator.Stop()
			site.Progress("False", "failed to start the mons")
			site.Patch(t, site.Ref, fence)
			if trusted {
				runRestart(t, site, args{"osds": 0}).Changed(t)
				return
			}
			runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", "Rook 1.18.9").
				Expect(t, args{"changed": false, "diagnosis.cause": "operator_busy"})
		})
	}
}

func TestRestartTrustsAFenceThatTheOperatorAnnounces(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	site.Progress("False", "failed to start the mons")
	site.Patch(t, site.Ref, fence)
	site.StartOperator(rooklab.Newer)
	runRestart(t, site, args{"osds": 0}).Changed(t)
}

func TestRestartGivesAFencedOperatorTimeToBegin(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	site.Patch(t, site.Ref, fence)
	site.Patch(t, site.Ref, `{spec: {skipUpgradeChecks: true}}`)
	spawn(t, "rook_osd_restart", restartArgs(site).With(args{"osds": 0})).until(t, "has not taken up generation 2").Result(t).Changed(t)
}

func TestRestartAndGateAfterALostReadyWrite(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, rooklab.Disks(1))
	site.Break(fault{Kind: rooklab.ReadyWriteLost})
	operator.Reconcile()
	site.AwaitRest(t)
	lab.Result{Result: site.Get(t, site.Ref).Result}.Expect(t, args{"status.phase": "Progressing"})

	blind := args{"api_key": site.User(t, `[{apiGroups: ["", apps, ceph.rook.io], verbs: [get, list, create],
		resources: [cephclusters, deployments, persistentvolumeclaims, pods, pods/exec]}]`)}
	runRestart(t, site, blind, unchecked, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", "last status write was lost", "restart the operator's pod").
		Expect(t, args{"diagnosis.cause": "operator_busy"})
	gate := args{"ok_to_stop_node": "node0", "settle": 0}
	runInfo(t, site, blind, gate).Expect(t, args{"ok_to_stop": true, "reconcile.state": "progressing"})

	runRestart(t, site, args{"osds": "0,1"}).Changed(t).Expect(t, args{"restarted": []int{0, 1}})
	site.AwaitRest(t)
	runInfo(t, site, gate).Expect(t, args{"ok_to_stop": true, "reconcile.state": "ready"})
}
