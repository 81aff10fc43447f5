package rook

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/tests/lab"
	"settle/tests/lab/rooklab"
)

const flagged = `ops.#(op=="set_noout")#.target`

// mixedStorage has osd.0 to 2 on disks, and the portable osd.3 to 5 on claims. OSD n runs on host n mod 3.
func mixedStorage(t *testing.T) string {
	return lab.JSON(t, args{"useAllNodes": true, "deviceFilter": "vda", "storageClassDeviceSets": []args{rooklab.Set("fast", 3).With(args{"portable": true})}})
}

func TestRestartSelection(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, mixedStorage(t))
	for _, c := range []struct {
		task args
		want []int
	}{
		{args{"all": "yes"}, []int{0, 3, 1, 4, 2, 5}},
		{args{"osds": "osd.4, 1,4"}, []int{1, 4}},
		{args{"osds": 0}, []int{0}},
		{args{"nodes": "node2"}, []int{2, 5}},
		{args{"nodes": []string{rooklab.LongNode, "node0"}}, []int{0, 3, 2, 5}},
		{args{"device_sets": "fast"}, []int{3, 4, 5}},
		{args{"device_class": "hdd", "nodes": "node1"}, []int{1}},
		{args{"osds": none}, none},
		{args{"nodes": none}, none},
		{args{"nodes": rooklab.SpareNode}, none},
		{args{"all": true, "started_before": "2001-02-03 04:05:06"}, none},
	} {
		runRestart(t, site, c.task, lab.CheckMode).Expect(t, args{"failed": false, "changed": len(c.want) > 0, "restarted": c.want})
	}
	for _, c := range []struct {
		task       args
		op, phrase string
	}{
		{nil, "args", "is required"},
		{args{"all": false}, "args", "is required"},
		{args{"all": true, "osds": 1}, "args", "cannot be given with"},
		{args{"osds": "0; ls"}, "args", "must be an OSD's id"},
		{args{"all": true, "started_before": "yesterday"}, "args", "must be a time"},
		{args{"osds": 99}, "validate", "osd.99"},
		{args{"nodes": "node0,nod1"}, "validate", `no node "nod1"`},
		{args{"nodes": []string{"a,b=c"}}, "validate", "no node"},
		{args{"nodes": ""}, "validate", "no node"},
		{args{"device_sets": "slow"}, "validate", "there are: fast"},
		{args{"device_class": ""}, "validate", "there are: hdd, ssd"},
		{args{"all": true, "ceph_via": "none"}, "connect", "without asking Ceph"},
		{args{"all": true, "ceph_via": "operator"}, "connect", "no pod with the label"},
	} {
		runRestart(t, site, c.task).Failed(t, c.op, c.phrase).Expect(t, args{"changed": false})
	}
	expectRestarts(t, site)
	expectTidy(t, site)
}

func TestRestartBatches(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(3))
	site.Patch(t, site.Deployment(4), `{metadata: {labels: {%s: ""}}}`, rook.FenceLabel)
	lab.Must(t, site.Link().SetNoout(t.Context(), []int{1}, true))
	task := args{"osds": []int{0, 1, 2, 3, 4, 7}, "max_parallel": 3}
	want := args{flagged: []string{"osd.0,osd.3", "osd.7", "osd.2"}, "skipped_osds": []args{{"id": 4, "reason": "fenced"}}, "restarted.#": 5}
	planned := runRestart(t, site, task, lab.CheckMode).Changed(t).Expect(t, want)
	runRestart(t, site, task).Changed(t).Expect(t, want).Expect(t, args{"ops.#.[op,target]": planned.Get("ops.#.[op,target]").Value()})
	expectRestarts(t, site, 0, 1, 2, 3, 7)
	expectTidy(t, site, 1)
	if at := slices.IndexFunc(site.Commands(), func(command string) bool { return strings.Contains(command, "--max") }); at >= 0 {
		t.Errorf("Ceph was let to add OSDs: %s", site.Commands()[at])
	}
}

func TestRestartWaitsForTheOperator(t *testing.T) {
	t.Parallel()
	site, operator, _ := modelSite(t, rooklab.Disks(1))
	operator.Stop()
	site.Progress("True", "Configuring Ceph Mons")
	runRestart(t, site, args{"osds": 0, "osd_timeout": 3}).Failed(t, "wait", "Configuring Ceph Mons").
		Expect(t, args{"changed": false, "diagnosis.cause": "operator_busy", "remaining": []int{0}})

	waiting := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"osds": "0,1"})).until(t, "operator is at work")
	site.Patch(t, site.Deployment(0), `{metadata: {labels: {%s: ""}}}`, rook.FenceLabel)
	site.Finish(site.Generation(t))
	waiting.Result(t).Changed(t).Expect(t, args{"restarted": []int{1}, "skipped_osds": []args{{"id": 0, "reason": "fenced"}}})
}

func TestRestartSettlesAgainAfterAFlap(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	waiting := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"osds": 0, "settle": 5})).until(t, "has yet to hold")
	// Every answer of the manager stays a yes. Only the map shows it.
	flapped := time.Now()
	model.StartOSD(1, "node1")
	waiting.until(t, "op=delete_pod")
	if held := time.Since(flapped); held < 5*time.Second {
		t.Errorf("the pod was deleted %s after another OSD booted", held)
	}
	waiting.Result(t).Changed(t)
}

func TestRestartLooksAgainBeforeTheDelete(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	proxy := lab.NewProxy(t)
	proxy.Reset(func(request lab.Request) lab.Fault {
		if slices.Contains(request.URL.Query()["command"], "set-group") {
			model.StopOSD(1)
		}
		return lab.Pass
	})
	runRestart(t, site, site.Through(t, proxy), args{"osds": 0, "osd_timeout": 5}).Failed(t, "wait", "osd.1 down").Expect(t, args{"remaining": []int{0}})
	if count(proxy.Requests(), http.MethodDelete) > 0 {
		t.Error("a pod was deleted")
	}
	expectTidy(t, site)
}

func TestRestartHaltsAgainOnARerun(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	model.SetMinSize(1)
	site.Break(fault{Kind: rooklab.Crashes, Target: "osd.1"})
	runRestart(t, site, args{"osds": 0}).Changed(t)
	task := args{"osds": "0,1", "osd_timeout": 8}
	runRestart(t, site, task).Failed(t, "wait", "osd.1").Expect(t, args{"changed": true, "restarted": none, "remaining": []int{1}})
	expectTidy(t, site)
	runRestart(t, site, task, args{"osd_timeout": 2}).Failed(t, "wait", "osd.1").Expect(t, args{"changed": false, "diagnosis.cause": "osd_not_back"})
	// Ceph would let osd.2 stop too, but the PGs are not clean.
	runRestart(t, site, args{"osds": 2, "osd_timeout": 3}).Failed(t, "wait", "active+undersized").Expect(t, args{"changed": false, "diagnosis.cause": "pgs_not_clean"})
	site.Break()
	runRestart(t, site, args{"all": true}).Changed(t).Expect(t, args{"restarted": []int{2}})
	expectRestarts(t, site, 0, 1, 2)
}

func TestRestartFromManyForks(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(2))
	proxy := lab.NewProxy(t)
	proxy.Reset(func(request lab.Request) lab.Fault {
		if request.Method == http.MethodDelete && (len(site.OSDMap(t).Down()) > 0 || len(site.Noout(t)) != 1) {
			t.Errorf("%s is deleted during another batch", request.URL.Path)
		}
		return lab.Pass
	})
	through := site.Through(t, proxy)
	var forks []task
	for id := range 6 {
		forks = append(forks, spawn(t, "rook_osd_restart", restartArgs(site).With(through, args{"osds": id})))
	}
	for id, fork := range forks {
		fork.Result(t).Changed(t).Expect(t, args{"restarted": []int{id}})
	}
	expectRestarts(t, site, span(0, 6)...)
	expectTidy(t, site)
}

func putLease(t *testing.T, site *rooklab.Site, text string) {
	site.Patch(t, site.Ref, `{metadata: {annotations: {%s: %q}}}`, leaseAnnotation, text)
}

func lease(t *testing.T, renewed time.Time, seconds int, noout ...int) string {
	return lab.JSON(t, args{"version": 1, "holder": "elsewhere/1/X", "renewed": renewed, "duration_seconds": seconds, "batch": 0, "noout": noout})
}

func TestRestartReadsTheLease(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	for text, phrase := range map[string]string{`{"version":2,"holders":[]}`: "newer release", "mine": "is not a lease", "": "is not a lease"} {
		putLease(t, site, text)
		runRestart(t, site, args{"osds": 0}).Failed(t, "validate", phrase).Expect(t, args{"changed": false})
	}
	putLease(t, site, lease(t, time.Now(), 3600, 2))
	runRestart(t, site, args{"osds": 0, "osd_timeout": 1}).Failed(t, "wait", "elsewhere/1/X").Expect(t, args{"changed": false, "diagnosis.cause": "lease_held"})

	// The holder's clock was a day ahead.
	lab.Must(t, site.Link().SetNoout(t.Context(), []int{1, 2}, true))
	putLease(t, site, lease(t, time.Now().Add(24*time.Hour), 2, 2))
	runRestart(t, site, args{"osds": 0}).Changed(t).Expect(t, args{"restarted": []int{0}, "ops.1.[op,target]": []string{"clear_noout", "osd.2"}})
	expectTidy(t, site, 1)
}

func TestRestartRenewsItsLeaseAndStopsWithoutIt(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	site.Break(fault{Kind: rooklab.Crashes, Target: "osd.0"})
	running := spawn(t, "rook_osd_restart", restartArgs(site).With(args{"all": true, "lease_duration": 4})).until(t, "CrashLoopBackOff")
	renewed := func() time.Time {
		return kube.Parse(site.Get(t, site.Ref).Annotation(leaseAnnotation).String()).Get("renewed").Time()
	}
	first := renewed()
	lab.Eventually(t, "the lease has outlived its duration", func() bool { return renewed().Sub(first) > 4*time.Second })

	theirs := lease(t, time.Now(), 3600, 0)
	putLease(t, site, theirs)
	site.Break()
	running.Result(t).Failed(t, "wait", "no longer holds the lease").Expect(t, args{"diagnosis.cause": "lease_lost", "remaining": []int{1, 2}})
	if left := site.Get(t, site.Ref).Annotation(leaseAnnotation).String(); left != theirs || !slices.Equal(site.Noout(t), []int{0}) {
		t.Errorf("the other run's lease and flag became %s and %v", left, site.Noout(t))
	}
}

func TestRestartHandsOnFlagsThatItCannotClear(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	proxy := lab.NewProxy(t)
	proxy.Reset(func(request lab.Request) lab.Fault {
		if slices.Contains(request.URL.Query()["command"], "unset-group") {
			return lab.Status500
		}
		return lab.Pass
	})
	runRestart(t, site, site.Through(t, proxy), args{"osds": 0}).Failed(t, "clear_noout", "noout may still be set on osd.0").Expect(t, args{"restarted": []int{0}})
	runRestart(t, site, args{"osds": 0, "osd_timeout": 5}).Changed(t).Expect(t, args{"restarted": none})
	expectTidy(t, site)
}

func TestRestartOutlivesItsToolbox(t *testing.T) {
	t.Parallel()
	site, _, _ := modelSite(t, rooklab.Disks(1))
	proxy := lab.NewProxy(t)
	var replaced sync.Once
	proxy.Reset(func(request lab.Request) lab.Fault {
		if request.Method == http.MethodDelete {
			replaced.Do(func() {
				site.Delete(t, kube.Pods.In(site.Namespace).Named(site.List(t, kube.Pods, "app="+rooklab.Toolbox)[0].Name()))
				site.AddPod(t, rooklab.Toolbox)
			})
		}
		return lab.Pass
	})
	runRestart(t, site, site.Through(t, proxy), args{"osds": "0,1"}).Changed(t).Expect(t, args{"restarted": []int{0, 1}})
	expectTidy(t, site)
}
