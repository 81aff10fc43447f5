package rook

import (
	"strings"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

const oneDisk = `{storage: {deviceFilter: vda, nodes: [{name: node0}]}}`

func TestGateCountsAFloatingMonitor(t *testing.T) {
	t.Parallel()
	site := oneOSD(t)
	site.Ceph.(*rooklab.Model).SetMonitors(map[string]bool{"a": true, "b": true, "c": true})
	site.AddMonitor(t, "a", "node0")
	site.AddMonitor(t, "b", "node1")
	site.AddFloatingMonitor(t, "c", "node0")
	runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0}).
		Expect(t, args{"ok_to_stop": false, "ok_to_stop_monitors": []string{"a", "c"}, "blocked_by.#.cause": []string{"mon_quorum_at_risk"}})
	runInfo(t, site, args{"ok_to_stop_node": "node1", "settle": 0}).Expect(t, args{"ok_to_stop": true})
}

func TestOSDsSkipsALostNodeUnderUseAllNodes(t *testing.T) {
	t.Parallel()
	var node kube.Ref
	site := currentSite(t, func(site *rooklab.Site) {
		node = site.AddNode(t)
		site.Patch(t, site.Ref, `{spec: {placement: {osd: %s}, storage: %s}}`,
			lab.JSON(t, rooklab.Requiring("kubernetes.io/hostname", node.Name)), rooklab.Disks(1))
	})
	site.Patch(t, node, `{spec: {unschedulable: true}}`)
	site.Delete(t, kube.Pods.In(site.Namespace).Named(site.List(t, kube.Pods, "ceph-osd-id=0")[0].Name()))
	site.Await(t, site.Deployment(0), "status.readyReplicas", "")
	skipped := args{"skipped_osds": []args{{"id": 0, "reason": "node_unavailable"}}, "pending": none}
	expectWarning(t, runOSDs(t, site, args{"wait_timeout": 5}).Unchanged(t).Expect(t, skipped), "is cordoned")
	site.Delete(t, node)
	runOSDs(t, site, lab.CheckMode).Unchanged(t).Expect(t, skipped)
	runOSDs(t, site, disks(2)).Changed(t).Expect(t, skipped)
}

func TestOSDsOutlastsAKeyRotation(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, oneDisk))
	site.Break(fault{Kind: rooklab.KeysRotate})
	waiting := spawn(t, "rook_osds", site.Args().With(disks(2), leastUser(t, site.Plane)))
	lab.Eventually(t, "the pass has ended", func() bool { return strings.HasSuffix(site.Get(t, site.Ref).Text(progressingMessage), "to restart") })
	runInfo(t, site).Expect(t, args{"reconcile.state": "progressing"})
	waiting.until(t, "reconcile to restart")
	site.Break()
	waiting.Result(t).Changed(t).Expect(t, args{"created": []int{1}, "failures": none})
}

func TestAMigrationIsAwaitedToItsEnd(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{storage: `+setStorage(t, rooklab.Set("set", 2))+`}`))
	site.Break(held)
	site.Patch(t, site.Ref, `{spec: {storage: {migration: {confirmation: yes-really-migrate-osds}, storageClassDeviceSets: [%s]}}}`,
		lab.JSON(t, rooklab.Set("set", 2).With(args{"encrypted": true})))
	site.Await(t, site.Ref, progressingMessage, rooklab.AtMonitors)
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.BeforeStart})
	lab.Result{Result: site.Await(t, site.Ref, "status.phase", "Ready").Result}.Expect(t, args{"status.storage.osd.migrationStatus.pending": 1})

	expectWarning(t, runOSDs(t, site, lab.CheckMode).Unchanged(t), "destroys and remakes")
	runOSDs(t, site, args{"wait_timeout": 0}).Failed(t, "wait", "migration").Expect(t, args{"diagnosis.cause": "migration_pending"})
	runInfo(t, site).Expect(t, args{"reconcile.state": "progressing"})
	expectWarning(t, runRestart(t, site, args{"osds": 1}, lab.CheckMode).Changed(t), "destroys and remakes")
	runRestart(t, site, args{"osds": 1, "osd_timeout": 1}).Failed(t, "wait", "migration").
		Expect(t, args{"changed": false, "diagnosis.cause": "operator_busy"})

	waiting := spawn(t, "rook_osds", site.Args()).until(t, "msg=waiting")
	site.Break()
	waiting.Result(t).Unchanged(t).Expect(t, args{"created": []int{1}, "osd_count": 2})
}

func TestEachOSDCountsOnce(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{storage: {deviceFilter: "vd[abc]", nodes: [{name: node0}]}}`))
	skipped := []args{{"id": 1, "reason": "fenced"}, {"id": 2, "reason": "awaiting_disk"}}
	site.StartMaintenance(t, 1)
	t.Run("in maintenance", func(t *testing.T) {
		runOSDs(t, site, args{"expect_osds": 4}).Failed(t, "wait", "3 OSDs").
			Expect(t, args{"diagnosis.cause": "too_few_osds", "osd_count": 3, "skipped_osds": skipped[:1]})
		runInfo(t, site, args{"ok_to_stop_node": "node0", "settle": 0}).
			Expect(t, args{"osds.#.id": span(0, 3), "osds.1.fenced": true, "ok_to_stop_osds": span(0, 3)})
	})
	site.DestroyForSwap(t, 2)
	t.Run("destroyed", func(t *testing.T) {
		runOSDs(t, site, args{"expect_osds": 2}).Unchanged(t).Expect(t, args{"osd_count": 2, "skipped_osds": skipped})
		runOSDs(t, site, args{"expect_osds": 3}).Failed(t, "wait", "2 OSDs", "osd.2", "new disk")
		runInfo(t, site).Expect(t, args{"osds.#.awaiting_disk": []bool{false, false, true}})
		runRestart(t, site, args{"osds": "1,2"}).Unchanged(t).Expect(t, args{"skipped_osds": skipped})
	})
}

func TestAFailureThatOnlyAnEventTells(t *testing.T) {
	t.Parallel()
	const text = "failed to load cluster info"
	site := currentSite(t, withSpec(t, oneDisk))
	site.Break(fault{Kind: rooklab.ClusterInfoUnreadable})
	result := runOSDs(t, site, disks(2), args{"wait_timeout": 20}).Failed(t, "wait", "the operator's pass failed", text)
	result.Expect(t, args{"changed": true, "diagnosis.cause": "reconcile_failed", "reconcile.state": "failed", "failures.#": 1})
	runOSDs(t, site, args{"wait_timeout": 0}).Failed(t, "wait", "timed out", text).Expect(t, args{"diagnosis.cause": "reconcile_failed"})
	runInfo(t, site).Expect(t, args{"reconcile.state": "failed"})
	runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", text).Expect(t, args{"changed": false})

	waiting := spawn(t, "rook_osds", site.Args()).until(t, "msg=waiting")
	site.Break()
	waiting.Result(t).Unchanged(t).Expect(t, args{"created": []int{1}, "failures": none})
}

func TestALongFailureHasNoEvent(t *testing.T) {
	t.Parallel()
	site := currentSite(t, withSpec(t, `{}`))
	site.Break(fault{Kind: rooklab.PrepareFails, Target: "set"})
	runOSDs(t, site, sets(rooklab.Set("set", 3))).Failed(t, "wait", "failed to configure devices").
		Expect(t, args{"diagnosis.cause": "reconcile_failed", "failures.#": 3})
	for _, event := range site.List(t, kube.Events, "") {
		if event.Text("reason") == "ReconcileFailed" {
			t.Fatalf("the failure has an event, so this proves nothing: %s", event.Text("message"))
		}
	}
}
