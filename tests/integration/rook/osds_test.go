package rook

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

func setStorage(t *testing.T, items ...args) string {
	return lab.JSON(t, args{"storageClassDeviceSets": items})
}

func TestOSDsRefusesBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	// node2 is in the spec by its name, and its OSD is pinned by the hostname label.
	site, _, _ := modelSite(t, lab.JSON(t, args{
		"deviceFilter": "vda", "nodes": []args{{"name": "node0"}, {"name": rooklab.LongNode}}, "storageClassDeviceSets": []args{rooklab.Set("set", 1)},
	}))
	runOSDs(t, site).Unchanged(t).Expect(t, args{"unchanged": span(0, 3), "skipped_osds": none})
	before := site.Get(t, site.Ref).ResourceVersion()
	misspelt := rooklab.Template("data", "10Gi").With(args{"sepc": args{"volumeMode": "Block"}})
	for _, c := range []struct {
		task       args
		op, phrase string
	}{
		{sets(args{"name": "set", "state": "absent"}), "validate", "still has osd.2"},
		{args{"nodes": []args{{"name": rooklab.LongNode, "state": "absent"}}}, "validate", "still has osd.1"},
		{args{"use_all_nodes": true}, "validate", "ignores nodes"},
		{args{"device_filter": "vd[a"}, "validate", "regular expression"},
		{sets(args{"name": "set", "cuont": 2}), "args", "the nearest is count"},
		{sets(args{"name": "set", "count": 0}), "args", "at least 1"},
		{sets(rooklab.Set("a", 1), rooklab.Set("a", 2)), "args", "duplicate"},
		{sets(args{"name": "set", "volumeClaimTemplates": []args{misspelt}}), "patch", "sepc"},
		{args{"name": "other"}, "lookup", "it has: lab"},
		{args{"namespace": "default"}, "lookup", "no CephCluster"},
	} {
		runOSDs(t, site, c.task).Failed(t, c.op, c.phrase).Expect(t, args{"changed": false})
	}
	runOSDs(t, site, sets(args{"name": "set", "count": 2}), lab.CheckMode, lab.DiffMode).Changed(t).Expect(t, args{
		"change_applied": false, "diff.before.storage.storageClassDeviceSets.0.count": 1, "diff.after.storage.storageClassDeviceSets.0.count": 2,
	})
	if site.Get(t, site.Ref).ResourceVersion() != before {
		t.Error("the CephCluster was written")
	}
}

func TestOSDsMergesNodes(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{nodes: [{name: node0, devices: [{name: vda}], config: {a: "1", b: "2"}}]}`)
	task := args{"nodes": []args{
		{"name": "node0", "devices": []args{{"name": "vda"}, {"name": "vdb", "config": args{"osdsPerDevice": 1}}}, "config": args{"a": nil, "encryptedDevice": false}},
		{"name": rooklab.LongNode, "deviceFilter": "vda"},
	}}
	runOSDs(t, site, task).Changed(t).Expect(t, args{"created": []int{1, 2}, "unchanged": []int{0}})
	lab.Result{Result: site.Get(t, site.Ref).Result}.Expect(t, args{
		"spec.storage.nodes.0.config": args{"b": "2", "encryptedDevice": "false"}, "spec.storage.nodes.0.devices.1.config.osdsPerDevice": "1",
	})
	runOSDs(t, site, task).Unchanged(t)
}

func TestOSDsKeepsAWriteThatCameFirst(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	proxy := lab.NewProxy(t)
	var rival sync.Once
	proxy.Reset(func(request lab.Request) lab.Fault {
		if isPatch(request) {
			rival.Do(func() { site.Patch(t, site.Ref, `{spec: {storage: %s}}`, setStorage(t, rooklab.Set("theirs", 1))) })
		}
		return lab.Pass
	})
	runOSDs(t, site, site.Through(t, proxy), sets(rooklab.Set("ours", 1))).Changed(t).
		Expect(t, args{"osd_count": 2, "ops.0.outcome": "failed", `ops.#(outcome=="applied")#|#`: 1})
	lab.Result{Result: site.Get(t, site.Ref).Result}.Expect(t, args{"spec.storage.storageClassDeviceSets.#.name": []string{"theirs", "ours"}})
}

// The operator has made and deleted every status map before the module hears that its patch went through.
func TestOSDsMissesNoStatusMap(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	site.Break(fault{Kind: rooklab.PrepareFails, Target: "node1"})
	proxy := lab.NewProxy(t)
	proxy.Reset(func(request lab.Request) lab.Fault {
		if isPatch(request) {
			return lab.DropReply
		}
		if strings.HasSuffix(request.URL.Path, "/cephclusters/lab") {
			lab.Eventually(t, "the pass has failed", func() bool {
				return slices.ContainsFunc(site.List(t, kube.Events, ""), func(event kube.Object) bool { return event.Text("reason") == "ReconcileFailed" })
			})
		}
		return lab.Pass
	})
	runOSDs(t, site, site.Through(t, proxy), disks(1), args{"use_all_nodes": true}).Failed(t, "wait", "node1").Expect(t, args{
		"change_applied": true, "created": []int{0, 1}, "provisioning.#.status": []string{"completed", "failed", "completed"},
	})
}

func TestOSDsRidesOutBrokenWatches(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	site.Break(fault{Kind: rooklab.PrepareHangs, Target: "node1"})
	proxy := lab.NewProxy(t)
	waiting := spawn(t, "rook_osds", site.Through(t, proxy).With(disks(1), args{"use_all_nodes": true})).until(t, "Processing OSD")
	proxy.Reset(func(lab.Request) lab.Fault { return lab.Status500 })
	proxy.CloseConnections()
	site.Break()
	site.AwaitRest(t)
	proxy.Reset(nil)
	waiting.Result(t).Changed(t).Expect(t, args{"created": span(0, 3), "pending": none})
}

func TestOSDsTooFew(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	task := args{"use_all_nodes": true, "device_filter": "^sd"}
	runOSDs(t, site, task).Failed(t, "wait", "no usable device was found on node0, node1, node2").Expect(t, args{"changed": true, "diagnosis.cause": "no_osds"})
	runOSDs(t, site, task).Failed(t, "wait").Expect(t, args{"changed": false, "diagnosis.cause": "no_osds"})
	runOSDs(t, site, task, args{"expect_osds": 0}).Unchanged(t)
	runOSDs(t, site, disks(1), args{"expect_osds": 4}).Failed(t, "wait", "3 OSDs").Expect(t, args{"diagnosis.cause": "too_few_osds", "created": span(0, 3)})
	site.Break(fault{Kind: rooklab.PrepareFindsNothing, Target: "dirty"})
	runOSDs(t, site, sets(rooklab.Set("dirty", 1))).Failed(t, "wait", "dirty-data-0").Expect(t, args{"diagnosis.cause": "index_without_osd"})
	runInfo(t, site).Expect(t, args{"claims_without_osd.#.[set,index]": []any{[]any{"dirty", 0}}})
	expectWarning(t, runOSDs(t, site, sets(args{"name": "dirty", "state": "absent"})).Changed(t), "stay until you delete them")
}

func TestOSDsLowerCountRemovesNothing(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, setStorage(t, rooklab.Set("set", 2)))
	expectWarning(t, runOSDs(t, site, sets(args{"name": "set", "count": 1})).Changed(t).Expect(t, args{"unchanged": span(0, 2)}), "removes no OSD")
}

func TestOSDsTimeOutNamesWhatIsStuck(t *testing.T) {
	t.Parallel()
	noClass := rooklab.Template("data", "10Gi")
	noClass["spec"].(args)["storageClassName"] = "missing"
	for _, c := range []struct {
		cause, phrase string
		fault         fault
		task          args
	}{
		{"claim_pending", `is Pending: storageclass.storage.k8s.io "missing" not found`, fault{}, sets(args{"name": "set", "count": 1, "volumeClaimTemplates": []args{noClass}})},
		{"pod_pending", "is not scheduled: 0/4 nodes", fault{Kind: rooklab.PrepareUnschedulable, Target: "node1"}, disks(2)},
		{"prepare_not_reported", "the prepare job for node1 has not reported", fault{Kind: rooklab.PrepareHangs, Target: "node1"}, disks(2)},
		{"osd_not_ready", "CrashLoopBackOff", fault{Kind: rooklab.Crashes, Target: "osd.4"}, disks(2)},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			site, _, _ := modelSite(t, rooklab.Disks(1))
			site.Break(c.fault)
			runOSDs(t, site, c.task, args{"wait": false}).Changed(t)
			var result lab.Result
			// How soon the stand-ins get that far depends on the load.
			lab.Eventually(t, "the time-out says "+c.phrase, func() bool {
				result = runOSDs(t, site, c.task, args{"wait_timeout": 1}).Failed(t, "wait", "timed out after 1 s")
				return strings.Contains(result.Get("msg").String(), c.phrase) && result.Get("pending.0.cause").Str == c.cause
			})
			result.Expect(t, args{"diagnosis.cause": c.cause, "pending.0.cause": c.cause, "changed": false, "unchanged.0": 0, "health": "HEALTH_OK"})
		})
	}
}

func TestOSDsTimeOutNamesARefusal(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	// The update leaves osd.0 down, which holds back the others.
	site.Break(fault{Kind: rooklab.NeverBoots, Target: "osd.0"})
	site.Patch(t, site.Ref, `{spec: {cephVersion: {image: "ceph:next"}}}`)
	lab.Eventually(t, "osd.0 is down", func() bool { return !site.OSDMap(t).OSDs[0].Up })
	runOSDs(t, site, args{"wait_timeout": 1}).Failed(t, "wait", "stopping osd.1", "pool data").
		Expect(t, args{"diagnosis.cause": "not_ok_to_stop", "diagnosis.pools": []string{"data"}})
	runOSDs(t, site, args{"wait_timeout": 1, "ceph_via": "none"}).Failed(t, "wait", "timed out").
		Expect(t, args{"diagnosis.pools": nil, "ceph_via": "none", "warnings": nil})
}

func TestOSDsWithoutAnOperator(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, rooklab.Disks(1))
	operator.Stop()
	next := fmt.Sprint("generation ", site.Generation(t)+1)
	runOSDs(t, site, disks(2), args{"wait_timeout": 1}).Failed(t, "wait", next).Expect(t, args{"changed": true, "diagnosis.cause": "not_observed"})

	site.Progress("False", "failed to start the mons")
	runOSDs(t, site, args{"wait_timeout": 1}).Failed(t, "wait", "timed out", "failed to start the mons").
		Expect(t, args{"diagnosis.cause": "reconcile_failed", "failures.0.stage": "reconcile"})
	runOSDs(t, site, disks(3), args{"wait_timeout": 1}).Failed(t, "wait", "timed out", "failed to start the mons").Expect(t, args{"diagnosis.cause": "not_observed"})

	site.Patch(t, site.Ref, `{metadata: {labels: {%s: ""}}}`, rook.FenceLabel)
	runOSDs(t, site).Failed(t, "wait", rook.FenceLabel).Expect(t, args{"diagnosis.cause": "not_observed"})
}

func TestOSDsOutlastsACancelledPass(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	site.Break(fault{Kind: rooklab.PrepareHangs, Target: "node0"})
	spawn(t, "rook_osds", site.Args().With(disks(2))).until(t, "Processing OSD")
	second := spawn(t, "rook_osds", site.Args().With(sets(rooklab.Set("set", 1)))).until(t, "context canceled")
	site.Break()
	second.Result(t).Changed(t).Expect(t, args{"osd_count": 7, "failures": none})
}

func TestOSDsEndsWhenTheGroundMoves(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, rooklab.Disks(1))
	operator.Stop()
	waiting := spawn(t, "rook_osds", site.Args().With(disks(2))).until(t, "msg=waiting")
	site.Patch(t, site.Ref, `{spec: {storage: %s}}`, rooklab.Disks(1))
	waiting.Result(t).Failed(t, "wait", "GitOps").Expect(t, args{"diagnosis.cause": "spec_overwritten"})

	waiting = spawn(t, "rook_osds", site.Args()).until(t, "msg=waiting")
	site.Delete(t, site.Ref)
	waiting.Result(t).Failed(t, "wait", "deleted").Expect(t, args{"diagnosis.cause": "cluster_deleted"})
}

func TestOSDsSkipsWhatTheOperatorSkips(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	model.SetMinSize(1)
	site.Patch(t, site.Deployment(0), `{metadata: {labels: {%s: "true"}}, spec: {replicas: 0}}`, rook.FenceLabel)
	site.Patch(t, site.Ref, `{spec: {storage: {useAllNodes: false, nodes: [{name: node0}, {name: node1}]}}}`)
	runOSDs(t, site).Unchanged(t).Expect(t, args{
		"unchanged": []int{1}, "skipped_osds": []args{{"id": 0, "reason": "fenced"}, {"id": 2, "reason": "node_not_in_spec"}},
	})
}

func TestOSDsWorksWithoutCeph(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	site.Patch(t, site.Ref.Sub("status"), `{status: {ceph: {health: HEALTH_WARN, details: {RECORDED: {severity: HEALTH_WARN, message: a minute ago}}}}}`)
	result := runOSDs(t, site, sets(rooklab.Set("set", 1)), args{"ceph_via": "operator"}).Changed(t).
		Expect(t, args{"created": []int{0}, "health": "HEALTH_WARN", "health_checks.RECORDED": "a minute ago", "ceph_via": "none"})
	expectWarning(t, result, "no pod with the label app=rook-ceph-operator")
}
