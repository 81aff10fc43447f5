package rook

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/cephlab"
	"settle/tests/lab/rooklab"
)

func TestCephRollingRestartUnderLoad(t *testing.T) {
	t.Parallel()
	site, cluster := plane(t).Real(t, cephlab.Options{}, rooklab.Disks(2))
	logged := len(cluster.Log(t))
	before := site.OSDMap(t)

	load := &workload{cluster: cluster}
	ctx, stop := context.WithCancel(t.Context())
	failure := make(chan error, 1)
	go func() { failure <- load.run(ctx) }()
	started := time.Now()
	task := args{"all": true, "settle": nil, "osd_timeout": nil}
	result := runRestart(t, site, task)
	stop()
	lab.Must(t, <-failure)
	t.Logf("6 OSDs in %.0f s; %d objects were written and read back, the slowest in %.1f s", time.Since(started).Seconds(), len(load.objects), load.slowest.Seconds())

	result.Changed(t).Expect(t, args{"restarted": []int{0, 3, 1, 4, 2, 5}, "remaining": none, "skipped_osds": none, "blocked_by": none})
	for id, osd := range site.OSDMap(t).OSDs {
		if !osd.Up || osd.UpFrom <= before.OSDs[id].UpFrom {
			t.Errorf("osd.%d went from %+v to %+v", id, before.OSDs[id], osd)
		}
	}
	expectRestarts(t, site, span(0, 6)...)
	expectTidy(t, site)
	expectAlwaysActive(t, cluster.Log(t)[logged:], 6)
	if len(load.objects) < 6 {
		t.Errorf("only %d objects were written", len(load.objects))
	}
	for number := range load.objects {
		lab.Must(t, load.check(number))
	}
	runRestart(t, site, task).Unchanged(t).Expect(t, args{"skipped_osds.#.reason": slices.Repeat([]string{"started_since"}, 6)})

	// At these timers Ceph goes on saying yes for some seconds after a stop.
	site.AwaitClean(t)
	cluster.StopOSD(0)
	runInfo(t, site, args{"ok_to_stop_node": "node1"}).Unchanged(t).Expect(t, args{"ok_to_stop": false, "ok_to_stop_osds": []int{1, 4}})
}

// expectAlwaysActive reads the monitor's log. A PG peers for a moment whenever an OSD stops or starts, and may be
// unknown as briefly; it must never lack copies to serve.
func expectAlwaysActive(t *testing.T, log string, osds int) {
	t.Helper()
	if !strings.Contains(log, "pgmap") || !strings.Contains(log, fmt.Sprintf("%d total, %d up", osds, osds-1)) {
		t.Fatalf("the log does not show the restart:\n%s", log)
	}
	bad := regexp.MustCompile(fmt.Sprintf(`(?m)^.*(pgmap.*(peered|down|incomplete|unfound)|%d total, [0-%d] up|PG_AVAILABILITY.*inactive|inactive.*PG_AVAILABILITY).*$`, osds, osds-2))
	if line := cmp.Or(bad.FindString(log), unexcusedUnknown(t, log, osds)); line != "" {
		t.Errorf("the cluster log says: %s", line)
	}
}

// unknownLimit is for how long after an OSD stops or boots a PG may be unknown. Its new primary may report it before it
// has any state, which stands until that OSD's next report. OSDs report every 5 s and the manager logs every 2 s,
// so this leaves room for one late report.
const unknownLimit = 15 * time.Second

// unexcusedUnknown finds a line in which a PG is unknown although no OSD has just stopped or booted, or one in which
// an OSD stops while a PG is unknown.
func unexcusedUnknown(t *testing.T, log string, osds int) string {
	lines := regexp.MustCompile(`(?m)^\d{4}-\S+ .* (osdmap e|pgmap v)\d+: .*$`).FindAllString(log, -1)
	// The manager's lines may be written late, and each line starts with its time.
	slices.Sort(lines)
	var moved time.Time
	allUp, unknown := true, false
	for _, line := range lines {
		at, err := time.Parse("2006-01-02T15:04:05-0700", strings.Fields(line)[0])
		lab.Must(t, err)
		if strings.Contains(line, "pgmap") {
			unknown = strings.Contains(line, "unknown")
			if unknown && at.Sub(moved) > unknownLimit {
				return line
			}
		} else if up := strings.Contains(line, fmt.Sprintf(" %d up", osds)); up != allUp {
			if unknown && !up {
				return line
			}
			moved, allUp = at, up
		}
	}
	return ""
}

func TestOnlyARestartExcusesAnUnknownPG(t *testing.T) {
	line := func(second int, text string) string {
		return fmt.Sprintf("2026-03-01T12:00:%02d.130228+0000 mon.a (mon.0) 151 : cluster [DBG] %s", second, text)
	}
	stop := func(second int) string { return line(second, "osdmap e16: 3 total, 2 up, 3 in") }
	allUp := func(second int) string { return line(second, "osdmap e18: 3 total, 3 up, 3 in") }
	unknown := func(second int) string { return line(second, "pgmap v31: 8 pgs: 2 unknown, 6 active+clean") }
	clean := func(second int) string { return line(second, "pgmap v34: 8 pgs: 8 active+clean") }
	for _, c := range []struct {
		name  string
		lines []string
		want  string
	}{
		{"just after a boot", []string{stop(1), allUp(20), unknown(21), unknown(27), clean(29), stop(40)}, ""},
		{"lines out of order", []string{stop(1), allUp(3), unknown(4), stop(20), clean(19)}, ""},
		{"before any stop", []string{allUp(1), unknown(2)}, unknown(2)},
		{"too long after a boot", []string{stop(1), allUp(3), unknown(4), allUp(10), unknown(19)}, unknown(19)},
		{"at the next stop", []string{stop(1), allUp(3), unknown(4), stop(6)}, stop(6)},
	} {
		if got := unexcusedUnknown(t, strings.Join(c.lines, "\n"), 3); got != c.want {
			t.Errorf("%s: it objects to %q, want %q", c.name, got, c.want)
		}
	}
}

// workload writes objects with rados, and reads each back.
type workload struct {
	cluster *cephlab.Cluster
	objects []string
	slowest time.Duration
}

func (w *workload) rados(input string, words ...string) (string, error) {
	command := w.cluster.Command("rados", append([]string{"--rados-osd-op-timeout=60", "--pool", cephlab.Pool}, words...)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("rados %v: %w", words, err)
	}
	return string(output), err
}

func (w *workload) run(ctx context.Context) error {
	for ; ctx.Err() == nil; time.Sleep(time.Second) {
		number, started := len(w.objects), time.Now()
		w.objects = append(w.objects, strings.Repeat(rand.Text(), 200))
		if _, err := w.rados(w.objects[number], "put", fmt.Sprint("object-", number), "-"); err != nil {
			return err
		}
		if err := w.check(number); err != nil {
			return err
		}
		w.slowest = max(w.slowest, time.Since(started))
	}
	return nil
}

func (w *workload) check(number int) error {
	content, err := w.rados("", "get", fmt.Sprint("object-", number), "-")
	if err == nil && content != w.objects[number] {
		err = fmt.Errorf("object %d reads back as %d other bytes", number, len(content))
	}
	return err
}

// realSite is three real OSDs with short timers.
type realSite struct {
	*rooklab.Site
	cluster *cephlab.Cluster
}

func TestCephFaults(t *testing.T) {
	t.Parallel()
	site, cluster := plane(t).Real(t, cephlab.Options{Quick: true}, rooklab.Disks(1))
	s := realSite{site, cluster}
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"ways to Ceph", s.ways}, {"gate", s.gate}, {"two runs at once", s.twoRuns}, {"an OSD stays down", s.staysDown},
		{"SIGTERM", s.terminated}, {"SIGKILL", s.killed}, {"a size-1 pool", s.sizeOne}, {"a stopped manager", s.noManager},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

// afresh selects those OSDs if their pods are there now.
func afresh(ids ...int) args {
	// A pod's start time has whole seconds.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	return args{"osds": ids, "settle": 2, "started_before": time.Now().Truncate(time.Second).Format(time.RFC3339)}
}

func (s realSite) ways(t *testing.T) {
	via := func(way string) lab.Result {
		return lab.Spawn(t, "rook_osd_info", s.Args().With(args{"ceph_via": way}), s.cluster.Env).Result(t).Unchanged(t)
	}
	allUp := args{"osds.#.[up,in]": slices.Repeat([][]bool{{true, true}}, 3), "warnings": nil}
	via("auto").Expect(t, allUp).Expect(t, args{"ceph_via": "toolbox"})
	s.Delete(t, kube.Pods.In(s.Namespace).Named(s.List(t, kube.Pods, "app="+rooklab.Toolbox)[0].Name()))
	via("auto").Expect(t, allUp).Expect(t, args{"ceph_via": "local"})
	s.AddPod(t, rooklab.Operator)
	via("auto").Expect(t, allUp).Expect(t, args{"ceph_via": "operator"})
	s.AddPod(t, rooklab.Toolbox)

	other := plane(t).NewSite(t, rooklab.NewModel(), `{}`)
	other.Finish(1)
	lab.Spawn(t, "rook_osd_restart", other.Args().With(args{"ceph_via": "local", "all": true}), s.cluster.Env).Result(t).
		Failed(t, "connect", "another Ceph cluster", s.cluster.FSID()).Expect(t, args{"changed": false})
}

func (s realSite) gate(t *testing.T) {
	runInfo(t, s.Site, args{"ok_to_stop_node": "node2", "settle": 1}).Expect(t, args{"ok_to_stop": true, "pgs_clean": true, "ok_to_stop_osds": []int{2}})
	runInfo(t, s.Site, args{"ok_to_stop_osds": "osd.0,1"}).Expect(t, args{"failed": false, "ok_to_stop": false, "blocked_by.0.cause": "not_ok_to_stop"})
	s.AddMonitor(t, "a", "node0")
	monitorsNode := args{"ok_to_stop_node": "node0", "settle": 0}
	runInfo(t, s.Site, monitorsNode).Expect(t, args{"ok_to_stop": false, "blocked_by.0.cause": "mon_quorum_at_risk"})
	expectWarning(t, runInfo(t, s.Site, monitorsNode, args{"allow_quorum_loss": true}).Expect(t, args{"ok_to_stop": true}), "the monitor a")
	if ok, err := s.Link().MonitorsOKToStop(t.Context(), []string{"a"}); ok || err != nil {
		t.Errorf("Ceph's answer about its only monitor is %t, %v", ok, err)
	}
	// Ceph itself says yes to an OSD that does not exist.
	runInfo(t, s.Site, args{"ok_to_stop_osds": 99}).Failed(t, "validate", "osd.99").Expect(t, args{"ok_to_stop": false})
}

func (s realSite) twoRuns(t *testing.T) {
	logged, task := len(s.cluster.Log(t)), restartArgs(s.Site).With(afresh(0, 1))
	first, second := spawn(t, "rook_osd_restart", task), spawn(t, "rook_osd_restart", task)
	results := []lab.Result{first.Result(t), second.Result(t)}
	if !results[0].Get("changed").Bool() {
		slices.Reverse(results)
	}
	results[0].Changed(t).Expect(t, args{"restarted": []int{0, 1}})
	results[1].Unchanged(t).Expect(t, args{"restarted": none, "skipped_osds.#.id": []int{0, 1}})
	expectRestarts(t, s.Site, 0, 1)
	expectAlwaysActive(t, s.cluster.Log(t)[logged:], 3)
	expectTidy(t, s.Site)
}

func (s realSite) staysDown(t *testing.T) {
	s.AwaitClean(t)
	s.cluster.Ceph(t, "config", "set", "mon", "mon_osd_down_out_interval", "900")
	s.Break(fault{Kind: rooklab.NeverBoots, Target: "osd.0"})
	task, boots := afresh(0, 1), s.Boots()
	runRestart(t, s.Site, task, args{"osd_timeout": 25}).Failed(t, "wait", "osd.0", "has not seen it boot", "Ceph will mark osd.0 out at about", "after 900 s down").Expect(t, args{
		"changed": true, "restarted": none, "remaining": []int{0, 1}, "diagnosis.cause": "osd_not_back", "blocked_by.0.osds": []int{0},
	})
	expectTidy(t, s.Site)
	// Asking Ceph takes longer than this, and its answer must still be the diagnosis.
	runRestart(t, s.Site, afresh(1), args{"osd_timeout": 1, "settle": 0}).Failed(t, "wait", "osd.0 down").Expect(t, args{
		"changed": false, "diagnosis.cause": "not_ok_to_stop", "blocked_by.0.pools.#(==data)": "data",
	})
	if s.Boots()[1] != boots[1] {
		t.Error("osd.1 was restarted")
	}
	s.Break()
}

// midBatch returns a run that has flagged osd.2 and is waiting for it to return.
func (s realSite) midBatch(t *testing.T, more args) (task, args) {
	s.Break(fault{Kind: rooklab.Crashes, Target: "osd.2"})
	arguments := restartArgs(s.Site).With(afresh(2), more)
	running := spawn(t, "rook_osd_restart", arguments).until(t, "CrashLoopBackOff")
	if flagged := s.Noout(t); !slices.Contains(flagged, 2) {
		t.Fatalf("noout is on %v in mid-batch", flagged)
	}
	return running, arguments
}

func (s realSite) terminated(t *testing.T) {
	running, _ := s.midBatch(t, nil)
	lab.Must(t, running.Process.Signal(syscall.SIGTERM))
	running.Result(t).Failed(t, "wait", "SIGTERM").Expect(t, args{
		"changed": true, "remaining": []int{2}, "ops.#.op": []string{"take_lease", "set_noout", "delete_pod", "clear_noout", "release_lease"},
	})
	expectTidy(t, s.Site)
	s.Break()
}

func (s realSite) killed(t *testing.T) {
	s.cluster.Ceph(t, "osd", "set-group", "noout", "osd.0")
	running, arguments := s.midBatch(t, args{"lease_duration": 8})
	lab.Must(t, running.Process.Kill())
	_ = running.Wait()
	lease := kube.Parse(s.Get(t, s.Ref).Annotation(leaseAnnotation).String())
	lab.Result{Result: lease.Result}.Expect(t, args{"version": 1, "noout": []int{2}, "duration_seconds": 8})
	s.Break()

	runRestart(t, s.Site, arguments).Changed(t).Expect(t, args{"restarted": none, "ops.#.op": []string{"take_lease", "clear_noout", "release_lease"}})
	if expiry := lease.Get("renewed").Time().Add(8 * time.Second); time.Now().Before(expiry) {
		t.Errorf("the lease was taken before %s", expiry)
	}
	expectTidy(t, s.Site, 0)
	s.cluster.Ceph(t, "osd", "unset-group", "noout", "osd.0")
}

func (s realSite) sizeOne(t *testing.T) {
	s.cluster.CreatePool(t, "scratch", 1)
	lab.Eventually(t, "the pool is active", func() bool {
		return len(s.cluster.Ceph(t, "pg", "ls-by-pool", "scratch", "active").Get("pg_stats").Array()) == 8
	})
	s.AwaitClean(t)
	runRestart(t, s.Site, afresh(0, 1, 2)).Failed(t, "validate", "scratch (size 1, min_size 1)").Expect(t, args{
		"changed": false, "remaining": span(0, 3), "diagnosis.cause": "pool_has_no_redundancy", "blocked_by.0.pools": []string{"scratch"},
	})

	// The operator is refused as well, and says so nowhere.
	waiting := sameDisks(1)
	runOSDs(t, s.Site, waiting, args{"wait": false}).Changed(t)
	s.Await(t, s.Ref, `status.conditions.#(type=="Progressing").status`, "True")
	lab.Eventually(t, "the operator is held back", func() bool {
		return runOSDs(t, s.Site, waiting, args{"wait_timeout": 1}).Failed(t, "wait").Get("diagnosis.pools").Raw == `["scratch"]`
	})
	s.cluster.Ceph(t, "osd", "pool", "rm", "scratch", "scratch", "--yes-i-really-really-mean-it")
	runOSDs(t, s.Site, waiting).Unchanged(t)
}

func (s realSite) noManager(t *testing.T) {
	s.cluster.KillManager()
	task := restartArgs(s.Site).With(afresh(0), args{"osd_timeout": 20})
	asking := spawn(t, "rook_osd_info", s.Args().With(args{"ok_to_stop_osds": 0}))
	runRestart(t, s.Site, task).Failed(t, "wait", "manager does not answer").Expect(t, args{
		"changed": false, "remaining": []int{0}, "diagnosis.cause": "mgr_unavailable",
	})
	asking.Result(t).Expect(t, args{"failed": false, "ok_to_stop": false, "blocked_by.0.cause": "mgr_unavailable"})
}
