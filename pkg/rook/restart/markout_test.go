package restart

import (
	"strings"
	"testing"
	"time"

	"settle/pkg/ceph"
)

func TestMarkOutForecast(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	down := ceph.OSD{In: true, Noout: true, DownSince: now.Add(-time.Minute)}
	for _, c := range []struct {
		name     string
		osd      ceph.OSD
		osdMap   ceph.OSDMap
		ourFlags []int
		interval time.Duration
		want     string
	}{
		{name: "our flag is about to go", osd: down, ourFlags: []int{3}, interval: 10 * time.Minute, want: "mark osd.3 out at about 2026-03-01T12:09:00Z (after 600 s down)"},
		{name: "the time has run under our flag", osd: down, ourFlags: []int{3}, interval: 30 * time.Second, want: "mark osd.3 out at any moment"},
		{name: "a bucket has the flag", osd: down, ourFlags: []int{3}, osdMap: ceph.OSDMap{NooutGroups: []string{"rack1"}}, interval: time.Hour, want: "unless the noout on rack1 applies"},
		{name: "an admin's flag stays", osd: down, interval: time.Hour},
		{name: "the cluster has the flag", osd: down, ourFlags: []int{3}, osdMap: ceph.OSDMap{Noout: true}, interval: time.Hour},
		{name: "the monitors mark nothing out", osd: down, ourFlags: []int{3}},
		{name: "it is out already", interval: time.Hour},
		{name: "the old process still runs", osd: ceph.OSD{Up: true, In: true}, interval: time.Hour},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.osdMap.OSDs = map[int]ceph.OSD{3: c.osd}
			if got := markOutForecast(c.osdMap, []int{3}, c.ourFlags, c.interval, now); !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("it says %q", got)
			}
		})
	}
}
