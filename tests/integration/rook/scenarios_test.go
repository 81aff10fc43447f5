package rook

import (
	"net/http"
	"syscall"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

func TestNineScenarios(t *testing.T) {
	t.Parallel()
	for _, behaviour := range []rooklab.Behaviour{rooklab.Older, rooklab.Newer} {
		t.Run(string(behaviour), func(t *testing.T) {
			t.Parallel()
			site := plane(t).NewSite(t, rooklab.NewModel(), `{}`)
			site.StartKubelet(t)
			site.StartOperator(behaviour)
			s := scenarios{site}
			// The cluster is Ready before its first storage, so every scenario starts with a stale Ready.
			site.AwaitRest(t)
			for _, step := range []struct {
				name string
				run  func(*testing.T)
			}{
				{"1 first creation", s.firstCreation}, {"2 no change, then an image", s.again}, {"3 growth", s.growth},
				{"4 interruption", s.interruption}, {"5 two nodes fail", s.nodesFail}, {"6 two updates fail", s.updatesFail},
				{"7 two creations fail", s.creationsFail}, {"8 templates", s.templates}, {"9 left-over map", s.leftOverMap},
			} {
				if !t.Run(step.name, step.run) {
					return
				}
			}
		})
	}
}

type scenarios struct{ *rooklab.Site }

func disks(count int) args { return args{"device_filter": rooklab.Filter(count)} }

// sameDisks spells the filter of disks otherwise, which starts a pass that has nothing to make.
func sameDisks(count int) args { return args{"device_filter": "(" + rooklab.Filter(count) + ")"} }

func sets(items ...args) args { return args{"device_sets": items} }

var firstStorage = disks(2).With(args{"use_all_nodes": true},
	sets(rooklab.Set("portable", 6).With(args{"portable": true}), rooklab.Set("local", 3).With(args{"portable": false})))

var held = fault{Kind: rooklab.PassHeld, Target: rooklab.AtMonitors}

// retried reruns a task while the operator's retry has yet to reach the OSDs, and then takes the faults away.
func (s scenarios) retried(t *testing.T, task args) lab.Result {
	t.Helper()
	s.Break(held)
	rerun := spawn(t, "rook_osds", s.Args().With(task)).until(t, "msg=waiting")
	s.Break()
	return rerun.Result(t).Unchanged(t).Expect(t, args{"failures": none, "pending": none})
}

func (s scenarios) firstCreation(t *testing.T) {
	proxy := lab.NewProxy(t)
	runOSDs(t, s.Site, s.Through(t, proxy), firstStorage).Changed(t).Expect(t, args{
		"op": "patch", "created": span(0, 15), "updated": none, "unchanged": none, "pending": none, "failures": none, "stale_status_maps": none,
		"provisioning.#": 12, `provisioning.#(status=="completed")#|#`: 12, `provisioning.#(target=="node1").osds`: []int{11, 12},
		"health": "HEALTH_OK", "ceph_via": "toolbox", "reconcile.state": "ready",
	})
	if patches := count(proxy.Requests(), http.MethodPatch); patches != 1 {
		t.Errorf("%d patches, want 1", patches)
	}
	for _, deployment := range s.List(t, rook.Deployments, "") {
		if deployment.Get("status.readyReplicas").Int() != 1 {
			t.Errorf("it returned before %s was ready", deployment.Name())
		}
	}
}

func (s scenarios) again(t *testing.T) {
	before := s.Get(t, s.Ref).ResourceVersion()
	runOSDs(t, s.Site, firstStorage).Unchanged(t).Expect(t, args{"unchanged": span(0, 15), "created": none, "provisioning": none})
	if s.Get(t, s.Ref).ResourceVersion() != before {
		t.Error("the CephCluster was written")
	}
	s.Break(held)
	s.Patch(t, s.Ref, `{spec: {cephVersion: {image: "ceph:next"}}}`)
	waiting := spawn(t, "rook_osds", s.Args()).until(t, "msg=waiting")
	s.Break()
	waiting.Result(t).Unchanged(t).Expect(t, args{"updated": span(0, 15), "unchanged": none, "created": none})
}

func (s scenarios) growth(t *testing.T) {
	const untouched = "spec.storage.[useAllNodes,storageClassDeviceSets.#.[name,portable,volumeClaimTemplates]]"
	before := s.Get(t, s.Ref).Get(untouched).Raw
	runOSDs(t, s.Site, disks(3), sets(args{"name": "local", "count": 6}, args{"name": "portable", "count": "8"})).
		Changed(t).Expect(t, args{"created": span(15, 23), "unchanged": span(0, 15), "updated": none})
	if after := s.Get(t, s.Ref).Get(untouched).Raw; after != before {
		t.Errorf("other fields went from %s to %s", before, after)
	}
}

func (s scenarios) interruption(t *testing.T) {
	task := disks(4).With(sets(args{"name": "portable", "count": 10}))
	s.Break(fault{Kind: rooklab.PrepareHangs, Target: "portable"}, fault{Kind: rooklab.PrepareHangs, Target: "node2"})
	first := spawn(t, "rook_osds", s.Args().With(task)).until(t, "Processing OSD")
	lab.Eventually(t, "two of the five exist", func() bool { return len(s.List(t, rook.Deployments, "")) == 25 })
	lab.Must(t, first.Process.Signal(syscall.SIGTERM))
	first.Result(t).Failed(t, "wait", "SIGTERM").Expect(t, args{
		"changed": true, "change_applied": true, "created": []int{23, 24}, `pending.#(cause=="prepare_not_reported")#|#`: 3,
	})

	rerun := spawn(t, "rook_osds", s.Args().With(task)).until(t, "msg=waiting")
	s.Break()
	rerun.Result(t).Unchanged(t).Expect(t, args{"ops": none, "created": span(25, 28), "osd_count": 28, "stale_status_maps": none})
}

func (s scenarios) nodesFail(t *testing.T) {
	s.Break(fault{Kind: rooklab.PrepareFails, Target: "node0"}, fault{Kind: rooklab.PrepareFails, Target: "node2"})
	result := runOSDs(t, s.Site, disks(5)).Failed(t, "wait", "node0", "node2").Expect(t, args{
		"changed": true, "diagnosis.cause": "reconcile_failed", "created": []int{28}, "updated": span(23, 28), "unchanged": span(0, 23), "failures.#": 2,
		`provisioning.#(status=="failed")#.target`: []string{"node0", "node2"},
	})
	for _, node := range []string{"node0", "node2"} {
		result.Expect(t, args{`failures.#(target=="` + node + `")`: args{"target": node, "stage": "prepare", "message": "failed to configure devices on " + node}})
	}
	if left := s.List(t, rook.ConfigMaps, "status=provisioning"); len(left) > 0 {
		t.Fatalf("%s is still there, so this proves nothing", left[0].Name())
	}
	s.retried(t, disks(5)).Expect(t, args{"created": []int{29, 30}, "osd_count": 31})
}

func (s scenarios) updatesFail(t *testing.T) {
	s.Break(fault{Kind: rooklab.UpdateFails, Target: "osd.15"}, fault{Kind: rooklab.UpdateFails, Target: "osd.22"}, held)
	s.Patch(t, s.Ref, `{spec: {cephVersion: {image: "ceph:later"}}}`)
	waiting := spawn(t, "rook_osds", s.Args()).until(t, "msg=waiting")
	s.Break(fault{Kind: rooklab.UpdateFails, Target: "osd.15"}, fault{Kind: rooklab.UpdateFails, Target: "osd.22"})
	waiting.Result(t).Failed(t, "wait", "osd.15", "osd.22").Expect(t, args{
		"changed": false, "failures.#.[target,stage]": [][]string{{"osd.15", "update"}, {"osd.22", "update"}}, "updated.#": 29, "unchanged": none,
	})
	s.retried(t, nil).Expect(t, args{"updated": []int{15, 22}, "unchanged.#": 29})
}

func (s scenarios) creationsFail(t *testing.T) {
	s.Break(fault{Kind: rooklab.CreateFails, Target: "osd.31"}, fault{Kind: rooklab.CreateFails, Target: "osd.33"})
	runOSDs(t, s.Site, disks(6)).Failed(t, "wait", "osd.31", "osd.33").Expect(t, args{
		"changed": true, "created": []int{32}, "failures.#.stage": []string{"create", "create"},
	})
	s.retried(t, disks(6)).Expect(t, args{"created": []int{31, 33}, "osd_count": 34})
}

func (s scenarios) templates(t *testing.T) {
	bare := args{"name": "new", "count": 3, "volumeClaimTemplates": none}
	before := s.Get(t, s.Ref)
	runOSDs(t, s.Site, sets(bare)).Failed(t, "validate", `"new"`, "no volumeClaimTemplates").Expect(t, args{"changed": false, "osd_count": 34})
	if s.Get(t, s.Ref).ResourceVersion() != before.ResourceVersion() {
		t.Error("the CephCluster was written")
	}

	// The same set, put there by another tool.
	s.Break(held)
	s.Patch(t, s.Ref, `{spec: {storage: {storageClassDeviceSets: %s}}}`,
		lab.JSON(t, append(before.Get("spec.storage.storageClassDeviceSets").Value().([]any), bare)))
	waiting := spawn(t, "rook_osds", s.Args().With(sets(bare))).until(t, "msg=waiting")
	s.Break()
	waiting.Result(t).Failed(t, "wait", "no volumeClaimTemplate is specified").Expect(t, args{
		"changed": false, "failures.#.[target,stage]": [][]string{{"new", "device_set"}},
	})

	templates := []args{rooklab.Template("data", "10Gi"), rooklab.Template("metadata", "1Gi")}
	runOSDs(t, s.Site, sets(args{"name": "new", "volumeClaimTemplates": templates})).Changed(t).Expect(t, args{"created": span(34, 37), "failures": none})
	if claims := s.List(t, kube.Claims, "ceph.rook.io/DeviceSet=new"); len(claims) != 6 {
		t.Errorf("%d claims, want 6", len(claims))
	}
	runInfo(t, s.Site).Expect(t, args{"osds.#": 37, "claims_without_osd": none})
}

func (s scenarios) leftOverMap(t *testing.T) {
	const name = "rook-ceph-osd-gone-status"
	s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, labels: {app: rook-ceph-osd, status: provisioning, node: gone}}}`, s.Namespace, name)
	stale := args{"stale_status_maps": []string{name}, "pending": none, "unchanged.#": 37}
	runOSDs(t, s.Site).Unchanged(t).Expect(t, stale).Expect(t, args{"provisioning": none})
	if !s.Get(t, rook.ConfigMaps.In(s.Namespace).Named(name)).Exists() {
		t.Error("the map was deleted")
	}
	runOSDs(t, s.Site, sameDisks(6)).Changed(t).
		Expect(t, args{"stale_status_maps": []string{name}, "pending": none, "updated": span(34, 37), "provisioning.#.target": rooklab.Hosts})
}
