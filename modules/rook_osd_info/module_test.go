package rookosdinfo

import (
	"slices"
	"testing"

	"settle/pkg/ceph"
	"settle/pkg/rook"
)

func TestMonitorsToAsk(t *testing.T) {
	three := []string{"a", "b", "c"}
	for _, c := range []struct {
		name              string
		all, onNode, want []string
		losesQuorum       bool
	}{
		{name: "one of three", all: three, onNode: []string{"b"}, want: []string{"b"}},
		{name: "a pod of a monitor that Ceph does not have", all: three, onNode: []string{"b", "d"}, want: []string{"b"}},
		{name: "none to spare", all: three[:2], onNode: []string{"a"}, losesQuorum: true},
		{name: "none to spare, and none on the node", all: three[:1], onNode: []string{"d"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, loss := monitorsToAsk(c.all, c.onNode); !slices.Equal(got, c.want) || (loss != "") != c.losesQuorum {
				t.Errorf("it asks about %v, and says %q", got, loss)
			}
		})
	}
}

func TestAddCeph(t *testing.T) {
	for _, c := range []struct {
		name              string
		inMap             map[int]ceph.OSD
		up, in            bool
		withoutDeployment []int
	}{
		{name: "running", inMap: map[int]ceph.OSD{1: {Up: true, In: true}}, up: true, in: true},
		{name: "down and still in", inMap: map[int]ceph.OSD{1: {In: true}}, in: true},
		{name: "purged, and two have no Deployment", inMap: map[int]ceph.OSD{7: {}, 2: {}}, withoutDeployment: []int{2, 7}},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := result{OSDs: []osdFacts{describe(rook.OSD{ID: 1})}}
			result.addCeph(new(rook.Ceph), ceph.OSDMap{OSDs: c.inMap})
			if osd := result.OSDs[0]; *osd.Up != c.up || *osd.In != c.in || !slices.Equal(result.WithoutDeployment, c.withoutDeployment) {
				t.Errorf("up is %t, in is %t, and %v have no Deployment", *osd.Up, *osd.In, result.WithoutDeployment)
			}
		})
	}
}
