package rook

import (
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

const progressingMessage = `status.conditions.#(type=="Progressing").message`

// withEachUser runs a test as an admin, and as a user who may list neither events nor nodes.
func withEachUser(t *testing.T, test func(t *testing.T, user args)) {
	t.Parallel()
	t.Run("admin", func(t *testing.T) {
		t.Parallel()
		test(t, nil)
	})
	t.Run("least rights", func(t *testing.T) {
		t.Parallel()
		test(t, leastUser(t, plane(t)))
	})
}

func leastUser(t *testing.T, plane *rooklab.Plane) args {
	return args{"ceph_via": "none", "api_key": plane.User(t, `[
		{apiGroups: ["", apps, ceph.rook.io], resources: [cephclusters, deployments, configmaps, persistentvolumeclaims], verbs: [list, watch]},
		{apiGroups: [ceph.rook.io], resources: [cephclusters], verbs: [get, patch]}, {apiGroups: [""], resources: [pods], verbs: [list]}]`)}
}

const threeNodes = `{deviceFilter: vda, nodes: [{name: node0}, {name: node1}, {name: node2}]}`

func nodes(items ...args) args { return args{"nodes": items} }

func memoryOfNode0(amount string) args {
	return nodes(args{"name": "node0", "resources": args{"requests": args{"memory": amount}}})
}

// breakOSD0 leaves the operator waiting for an OSD whose pod fits no node.
func breakOSD0(t *testing.T, site *rooklab.Site) {
	runOSDs(t, site, memoryOfNode0("4Ti"), args{"wait": false}).Changed(t).Expect(t, args{"will_restart": []int{0}})
	lab.Eventually(t, "osd.0 cannot be scheduled", func() bool {
		pods := site.List(t, kube.Pods, "ceph-osd-id=0")
		return len(pods) == 1 && pods[0].Text(`status.conditions.#(type=="PodScheduled").status`) == "False"
	})
}

func TestOSDsRepairsAStuckUpdate(t *testing.T) {
	withEachUser(t, func(t *testing.T, user args) {
		site, _, _ := modelSite(t, threeNodes)
		breakOSD0(t, site)
		runOSDs(t, site, user, memoryOfNode0("4Gi")).Changed(t).Expect(t, args{"updated": []int{0}, "failures": none})
	})
}

func TestOSDsTimeOutNamesTheOSDThatAnUpdateBroke(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, threeNodes)
	breakOSD0(t, site)
	runOSDs(t, site, args{"wait_timeout": 1}).Failed(t, "wait", "timed out after 1 s: osd.0 has not rolled out: pod ", "is not scheduled").
		Expect(t, args{"diagnosis.cause": "osd_not_ready", "pending.0.target": "osd.0", "pending.1.cause": "not_ok_to_stop"})
}

func TestOSDsOutlastsAReadyThatCameTooEarly(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, rooklab.Disks(1))
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.AtLastWrite})
	operator.Reconcile()
	site.Await(t, site.Ref, progressingMessage, `Processing OSD 2 on node "node2"`)
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.AtLastWrite}, fault{Kind: rooklab.PassHeld, Target: rooklab.AtVersionCheck})
	waiting := spawn(t, "rook_osds", site.Args().With(disks(2))).until(t, rooklab.AtVersionCheck)
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.AtVersionCheck})
	waiting.until(t, "an earlier pass may have written Ready")
	site.Break()
	waiting.Result(t).Changed(t).Expect(t, args{"created": span(3, 6)})
}

func TestOSDsWhenReadyIsLost(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	site.Break(fault{Kind: rooklab.ReadyWriteLost})
	task := sets(rooklab.Set("set", 1))
	expectWarning(t, runOSDs(t, site, task).Changed(t).Expect(t, args{"created": []int{3}, "reconcile.state": "ready"}), "status write was lost")
	if !strings.HasPrefix(site.Get(t, site.Ref).Text(progressingMessage), "Processing OSD") {
		t.Fatal("Ready was written, so this proves nothing")
	}
	runOSDs(t, site, task, args{"wait_timeout": 0}).Unchanged(t)
	runOSDs(t, site, task, leastUser(t, site.Plane), args{"wait_timeout": 0}).Failed(t, "wait", "status write was lost", "restart the operator").
		Expect(t, args{"diagnosis.cause": "operator_busy"})
}

func TestOSDsInvestigatesAPassThatStalled(t *testing.T) {
	t.Parallel()
	const aborted = "aborting OSD provisioning after waiting more than 20 minutes for OSDs to finish processing"
	for _, c := range []struct {
		cause, phrase string
		minSize       int
		fault         fault
	}{
		{"pool_has_no_redundancy", "pool data", 3, fault{}},
		{"pod_pending", "is not scheduled", 2, fault{Kind: rooklab.PrepareUnschedulable, Target: "set"}},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			site, operator, model := modelSite(t, rooklab.Disks(1))
			model.SetMinSize(c.minSize)
			site.Break(c.fault)
			waiting := spawn(t, "rook_osds", site.Args().With(sets(rooklab.Set("set", 1)))).until(t, "Configuring Ceph OSDs")
			lab.Eventually(t, "only the stall is left", func() bool {
				return runOSDs(t, site, args{"wait_timeout": 0}).Get("diagnosis.cause").String() == c.cause
			})
			operator.Abort(aborted)
			waiting.Result(t).Failed(t, "wait", aborted, c.phrase).Expect(t, args{"diagnosis.cause": c.cause, "failures.#.stage": []string{"reconcile"}})
		})
	}
}

func TestOSDsOutlastsAFenceThatTheOperatorIgnores(t *testing.T) {
	t.Parallel()
	site := plane(t).NewSite(t, rooklab.NewModel(), `{}`)
	site.StartKubelet(t)
	site.StartOperator(rooklab.Older)
	site.AwaitRest(t)
	site.Patch(t, site.Ref, `{metadata: {labels: {ceph.rook.io/do-not-reconcile: ""}}}`)
	runOSDs(t, site, sets(rooklab.Set("set", 1))).Changed(t).Expect(t, args{"created": []int{0}})
}

func TestOSDsOnAFrozenServer(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, `{}`)
	site.Break(fault{Kind: rooklab.PassHeld, Target: rooklab.AtMonitors})
	runOSDs(t, site, disks(1), args{"wait": false}).Changed(t)
	site.Await(t, site.Ref, progressingMessage, rooklab.AtMonitors)
	proxy := lab.NewProxy(t)
	isWatch := func(request lab.Request) bool { return request.URL.Query().Has("watch") }
	task := site.Through(t, proxy).With(args{"wait_timeout": 2})

	proxy.Reset(lab.Once(lab.Status500, isWatch))
	runOSDs(t, site, task).Failed(t, "wait", rooklab.AtMonitors).Expect(t, args{"diagnosis.cause": "operator_busy", "diagnosis.last_seen": nil})

	var frozen atomic.Bool
	proxy.Reset(func(request lab.Request) lab.Fault {
		if isWatch(request) || frozen.Load() {
			frozen.Store(true)
			return lab.Stall
		}
		return lab.Pass
	})
	result := runOSDs(t, site, task).Failed(t, "wait", "stopped answering").
		Expect(t, args{"diagnosis.cause": "api_unreachable", "diagnosis.last_seen": "the operator is at work (" + rooklab.AtMonitors + ")", "warnings": nil})
	if result.Get("diagnosis.last_seen_at").Time().IsZero() {
		t.Errorf("it does not say when: %s", result.Raw)
	}
}
