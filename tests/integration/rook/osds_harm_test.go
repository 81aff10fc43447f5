package rook

import (
	"sync"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

func TestOSDsRefusesWhatWouldBreakAnOSD(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, setStorage(t, rooklab.Set("set", 1)))
	elsewhere := args{"nodeAffinity": args{"requiredDuringSchedulingIgnoredDuringExecution": args{"nodeSelectorTerms": []args{
		{"matchExpressions": []args{{"key": "role", "operator": "Exists"}}},
	}}}}
	for phrase, change := range map[string]args{
		"changing encrypted to true would break osd.0": {"encrypted": true},
		"changing portable to true":                    {"portable": true},
		`adding the template "wal"`:                    {"volumeClaimTemplates": []args{rooklab.Template("data", "10Gi"), rooklab.Template("wal", "1Gi")}},
		"no node on which osd.0 can run":               {"placement": elsewhere},
		"must be a quantity":                           {"volumeClaimTemplates": []args{rooklab.Template("data", "1e999999999")}},
	} {
		runOSDs(t, site, sets(change.With(args{"name": "set"}))).Failed(t, "validate", phrase).Expect(t, args{"changed": false})
	}
}

func TestOSDsForeseesRestarts(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, lab.JSON(t, args{"deviceFilter": "vda", "nodes": []args{{"name": "node0"}}, "storageClassDeviceSets": []args{rooklab.Set("set", 1)}}))
	for _, task := range []args{memoryOfNode0("2Gi"), sets(args{"name": "set", "resources": args{"limits": args{"memory": "4Gi"}}})} {
		foreseen := runOSDs(t, site, task, lab.CheckMode).Changed(t).Expect(t, args{"updated.#": 1, "unchanged.#": 1})
		expectWarning(t, foreseen, "would restart osd."+foreseen.Get("updated.0").String())
		runOSDs(t, site, task).Changed(t).Expect(t, args{"updated": foreseen.Get("updated").Value(), "will_restart": foreseen.Get("updated").Value()})
	}
	runOSDs(t, site, sets(args{"name": "set", "count": 2}), lab.CheckMode).Changed(t).Expect(t, args{"updated": none, "will_restart": none, "warnings": nil})
}

// The set gets its first OSD between the module's read and its patch.
func TestOSDsChecksLossesAgainAfterAConflict(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.AtMonitors})
	runOSDs(t, site, sets(rooklab.Set("set", 1)), args{"wait": false}).Changed(t)
	proxy := lab.NewProxy(t)
	var operator sync.Once
	proxy.Reset(func(request lab.Request) lab.Fault {
		if isPatch(request) {
			operator.Do(func() {
				site.Break()
				site.AwaitRest(t)
			})
		}
		return lab.Pass
	})
	runOSDs(t, site, site.Through(t, proxy), sets(args{"name": "set", "state": "absent"})).Failed(t, "validate", "still has osd.0").Expect(t, args{"changed": false})
}

func TestOSDsKeepsANodeKnownByACustomLabel(t *testing.T) {
	t.Parallel()
	site := plane(t).NewSite(t, rooklab.NewModel(), `{}`)
	site.HostLabel = rooklab.CustomHostLabel
	site.StartKubelet(t)
	site.StartOperator(rooklab.Newer)
	site.AwaitRest(t)
	runOSDs(t, site, disks(1), nodes(args{"name": "node1-storage"})).Changed(t).Expect(t, args{"created": []int{0}, "skipped_osds": none, "warnings": nil})
	runOSDs(t, site, nodes(args{"name": "node1-storage", "state": "absent"})).Failed(t, "validate", "still has osd.0")
}

func TestOSDsIgnoresADetachedClaim(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, setStorage(t, rooklab.Set("set", 2)))
	operator.Purge(t, 0)
	lab.Eventually(t, "the detached claim has a successor", func() bool { return len(site.List(t, kube.Claims, "")) == 3 })
	runOSDs(t, site).Unchanged(t).Expect(t, args{"osd_count": 2, "pending": none})
	runInfo(t, site).Expect(t, args{"claims_without_osd": none})
}

func TestOSDsNamesANodeThatTheOperatorPassesOver(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{deviceFilter: vda}`)
	own := site.AddNode(t)
	addOwn := nodes(args{"name": own.Name})
	runOSDs(t, site, nodes(args{"name": "storage-4"})).Failed(t, "validate", `"storage-4" does not exist`).Expect(t, args{"changed": false})
	runOSDs(t, site, nodes(args{"name": rooklab.SpareNode}), lab.CheckMode).Failed(t, "validate", "has the taint")
	site.Patch(t, own, `{spec: {unschedulable: true}}`)
	runOSDs(t, site, addOwn).Failed(t, "validate", own.Name, "is cordoned")
	site.Patch(t, own, `{spec: {unschedulable: false}}`)
	runOSDs(t, site, addOwn).Changed(t).Expect(t, args{"created": []int{0}, "warnings": nil})

	// The node is drained for maintenance, and its OSD's pod cannot return.
	site.Patch(t, own, `{spec: {unschedulable: true}}`)
	site.Delete(t, kube.Pods.In(site.Namespace).Named(site.List(t, kube.Pods, "ceph-osd-id=0")[0].Name()))
	site.Await(t, site.Deployment(0), "status.readyReplicas", "")
	result := runOSDs(t, site, nodes(args{"name": "node0"})).Changed(t)
	expectWarning(t, result.Expect(t, args{"created": []int{1}, "skipped_osds": []args{{"id": 0, "reason": "node_unavailable"}}}), "is cordoned")
}

func TestOSDsNamesAMissingNodeWithoutTheRightToListNodes(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{deviceFilter: vda}`)
	user := leastUser(t, site.Plane)
	// A node with no usable disk is not missing, whichever of its names the spec has.
	task := nodes(args{"name": "node0"}, args{"name": rooklab.LongNode, "deviceFilter": "none"}, args{"name": "storage-4"})
	expectWarning(t, runOSDs(t, site, user, task, lab.CheckMode).Changed(t), "the right to list nodes")
	runOSDs(t, site, user, task).Failed(t, "wait", "passed over node storage-4.").Expect(t, args{"changed": true, "diagnosis.cause": "node_skipped"})
	expectWarning(t, runOSDs(t, site, user, task).Unchanged(t), "storage-4")
}

func TestOSDsRefusesFieldsThatRookDoesNotRead(t *testing.T) {
	t.Parallel()
	stale := args{"config": args{"deviceClass": "ssd"}}
	site, _, _ := modelSite(t, setStorage(t, rooklab.Set("set", 1).With(stale)))
	for _, mode := range []args{{}, lab.CheckMode} {
		runOSDs(t, site, mode, sets(rooklab.Set("new", 1).With(args{"config": args{"encryptedDevice": "true"}}))).
			Failed(t, "validate", "encrypted: true").Expect(t, args{"changed": false})
		runOSDs(t, site, mode, nodes(args{"name": "node0", "volumeClaimTemplates": []args{rooklab.Template("data", "10Gi")}})).
			Failed(t, "validate", "device_sets").Expect(t, args{"changed": false})
	}
	expectWarning(t, runOSDs(t, site, sets(stale.With(args{"name": "set", "count": 2}))).Changed(t), "does not read")
	runOSDs(t, site, sets(args{"name": "set", "config": args{"deviceClass": nil}})).Changed(t).Expect(t, args{"warnings": nil})
	runOSDs(t, site, sets(rooklab.Set("new", 1).With(args{"encrypted": true}))).Changed(t).Expect(t, args{"warnings": nil})
}

func TestCheckModeAssumesWhatAnEarlierTaskMakes(t *testing.T) {
	t.Parallel()
	const unvalidated = "an earlier task makes what is missing"
	site, noCluster := oneOSD(t), args{"namespace": "later"}
	for _, task := range []args{noCluster.With(sets(rooklab.Set("set", 1))), nodes(args{"name": "storage-4"})} {
		expectWarning(t, runOSDs(t, site, task, lab.CheckMode).Changed(t), unvalidated)
		runOSDs(t, site, task).Expect(t, args{"failed": true, "changed": false})
	}
	expectWarning(t, runOSDs(t, site, noCluster, lab.CheckMode).Unchanged(t), unvalidated)
	for _, task := range []args{noCluster.With(args{"all": true}), {"device_sets": "later"}, {"osds": 7}, {"nodes": "storage-4"}} {
		expectWarning(t, runRestart(t, site, task, lab.CheckMode).Changed(t), unvalidated)
		runRestart(t, site, task).Expect(t, args{"failed": true, "changed": false})
	}
}
