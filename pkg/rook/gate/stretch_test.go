package gate

import (
	"testing"

	"settle/pkg/ceph"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

func TestStretched(t *testing.T) {
	for _, c := range []struct {
		name, spec string
		pool, want bool
	}{
		{name: "an ordinary cluster", spec: `{"mon":{"count":3}}`},
		{name: "no zones", spec: `{"mon":{"stretchCluster":{}}}`},
		{name: "by the spec", spec: `{"mon":{"stretchCluster":{"zones":[{"name":"a"}]}}}`, want: true},
		{name: "by a pool", spec: `{}`, pool: true, want: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			osdMap := ceph.OSDMap{Pools: map[int]ceph.Pool{1: {}, 2: {Stretched: c.pool}}}
			if got := Stretched(rook.Cluster{Object: kube.Parse(`{"spec":` + c.spec + `}`)}, osdMap); got != c.want {
				t.Errorf("it is %t", got)
			}
		})
	}
}

func TestStretchBlocker(t *testing.T) {
	osds := []rook.OSD{{ID: 0, Host: "a"}, {ID: 1, Host: "a"}, {ID: 2, Host: "b"}, {ID: 3}}
	for _, c := range []struct {
		name    string
		ids     []int
		others  map[int]ceph.OSD
		blocked bool
	}{
		{name: "one node", ids: []int{0, 1}},
		{name: "two nodes", ids: []int{0, 2}, blocked: true},
		{name: "one is down on the same node", ids: []int{0}, others: map[int]ceph.OSD{1: {In: true}}},
		{name: "one is down elsewhere", ids: []int{0}, others: map[int]ceph.OSD{2: {In: true}}, blocked: true},
		{name: "one is down and out elsewhere", ids: []int{0}, others: map[int]ceph.OSD{2: {}}},
		{name: "two whose nodes are not known", ids: []int{3, 9}, blocked: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if blocker := stretchBlocker(osds, ceph.OSDMap{OSDs: c.others}, c.ids); (blocker != nil) != c.blocked {
				t.Errorf("the blocker is %+v", blocker)
			}
		})
	}
}
