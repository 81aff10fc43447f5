package rookosdrestart

import (
	"strings"
	"testing"
	"time"

	"settle/pkg/ceph"
)

func TestUnprotected(t *testing.T) {
	flagged := ceph.OSD{In: true, Noout: true}
	for _, c := range []struct {
		name                       string
		osd                        ceph.OSD
		ourFlags                   []int
		clusterFlag, isUnprotected bool
	}{
		{name: "our flag is about to go", osd: flagged, ourFlags: []int{3}, isUnprotected: true},
		{name: "an earlier run cleared it", osd: ceph.OSD{In: true}, isUnprotected: true},
		{name: "an admin's flag stays", osd: flagged},
		{name: "the cluster has the flag", osd: flagged, ourFlags: []int{3}, clusterFlag: true},
		{name: "it is out already"},
		{name: "the old process still runs", osd: ceph.OSD{Up: true, In: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			osdMap := ceph.OSDMap{OSDs: map[int]ceph.OSD{3: c.osd}, Noout: c.clusterFlag}
			if got := unprotected(osdMap, []int{3}, c.ourFlags); (len(got) == 1) != c.isUnprotected {
				t.Errorf("it lists %v", got)
			}
		})
	}
}

func TestMarkOutForecast(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name     string
		groups   []string
		interval time.Duration
		want     string
	}{
		{name: "time is left", interval: 10 * time.Minute, want: "mark osd.3 out at about 2026-03-01T12:09:00Z (after 600 s down)"},
		{name: "the time has run under our flag", interval: 30 * time.Second, want: "mark osd.3 out at any moment"},
		{name: "a bucket has the flag", groups: []string{"rack1"}, interval: time.Hour, want: "unless the noout on rack1 applies"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := markOutForecast([]int{3}, c.groups, now.Add(-time.Minute), c.interval, now); !strings.Contains(got, c.want) {
				t.Errorf("it says %q", got)
			}
		})
	}
}
