package rooklab

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"settle/pkg/ceph"
	"settle/tests/lab"
	"settle/tests/lab/cephlab"
)

// Real is Running on a real Ceph whose pool is clean.
func (p *Plane) Real(t lab.T, options cephlab.Options, storage string) (*Site, *cephlab.Cluster) {
	t.Helper()
	cluster := cephlab.Start(t, options)
	s, _ := p.Running(t, cluster, storage)
	lab.Eventually(t, "the OSDs are up", func() bool {
		time.Sleep(time.Second)
		return int(cluster.Ceph(t, "osd", "stat").Get("num_up_osds").Int()) == len(s.Boots())
	})
	cluster.CreatePool(t, cephlab.Pool, len(Hosts))
	s.AwaitClean(t)
	return s, cluster
}

// Link talks to the site's Ceph directly.
func (s *Site) Link() *ceph.Client { return &ceph.Client{Run: s.Ceph.Run, FSID: s.Ceph.FSID()} }

// ask runs a ceph command, and returns its JSON and whether it succeeded.
func (s *Site) ask(ctx context.Context, words ...string) (gjson.Result, bool) {
	reply, err := s.Ceph.Run(ctx, slices.Concat([]string{"ceph"}, words, []string{"--format=json", "--connect-timeout=60", "--rados-mon-op-timeout=60"}))
	return gjson.Parse(reply.Stdout), err == nil && reply.ExitCode == 0
}

// OSDMap reads the OSDs of Ceph's map, without the modules' parser.
func (s *Site) OSDMap(t lab.T) ceph.OSDMap {
	t.Helper()
	dump, answered := s.ask(context.Background(), "osd", "dump")
	if !answered {
		t.Fatalf("ceph osd dump failed")
	}
	osds := map[int]ceph.OSD{}
	for _, osd := range dump.Get("osds").Array() {
		osds[int(osd.Get("osd").Int())] = ceph.OSD{
			Up: osd.Get("up").Int() == 1, In: osd.Get("in").Int() == 1, UpFrom: osd.Get("up_from").Int(),
			Noout: strings.Contains(osd.Get("state").Raw, `"noout"`),
		}
	}
	return ceph.OSDMap{OSDs: osds}
}

// Noout lists the OSDs that have that flag.
func (s *Site) Noout(t lab.T) []int {
	t.Helper()
	osds := s.OSDMap(t).OSDs
	return slices.DeleteFunc(slices.Sorted(maps.Keys(osds)), func(id int) bool { return !osds[id].Noout })
}

// cleanPGs counts the PGs if all are clean, and is 0 otherwise.
func (s *Site) cleanPGs(ctx context.Context) int64 {
	answer, _ := s.ask(ctx, "pg", "stat")
	clean := answer.Get(`pg_summary.num_pg_by_state.#(name=="active+clean").num`).Int()
	if !answer.Get("pg_ready").Bool() || clean != answer.Get("pg_summary.num_pgs").Int() {
		return 0
	}
	return clean
}

// AwaitClean waits until every OSD is up and every PG of a real Ceph is clean.
func (s *Site) AwaitClean(t lab.T) {
	t.Helper()
	lab.Eventually(t, "the PGs are clean", func() bool {
		time.Sleep(time.Second)
		down := func(osd ceph.OSD) bool { return !osd.Up }
		return s.cleanPGs(context.Background()) >= 8 && !slices.ContainsFunc(slices.Collect(maps.Values(s.OSDMap(t).OSDs)), down)
	})
}
