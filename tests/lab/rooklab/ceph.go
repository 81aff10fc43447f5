package rooklab

import (
	"context"
	"maps"
	"slices"
	"time"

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

// OSDMap reads Ceph's map.
func (s *Site) OSDMap(t lab.T) ceph.OSDMap {
	t.Helper()
	osdMap, err := s.Link().OSDMap(context.Background())
	lab.Must(t, err)
	return osdMap
}

// Noout lists the OSDs that have that flag.
func (s *Site) Noout(t lab.T) []int {
	t.Helper()
	osds := s.OSDMap(t).OSDs
	return slices.DeleteFunc(slices.Sorted(maps.Keys(osds)), func(id int) bool { return !osds[id].Noout })
}

// AwaitClean waits until every OSD is up and every PG is clean.
func (s *Site) AwaitClean(t lab.T) {
	t.Helper()
	lab.Eventually(t, "the PGs are clean", func() bool {
		time.Sleep(time.Second)
		pgs, err := s.Link().PGs(context.Background())
		return err == nil && pgs.States["active+clean"] >= 8 && pgs.Unclean(nil) == "" && len(s.OSDMap(t).Down()) == 0
	})
}
