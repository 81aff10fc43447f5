package provision

import (
	"fmt"
	"testing"

	"settle/pkg/kube"
)

func TestStatusMaps(t *testing.T) {
	version := func(resourceVersion, status string) kube.Object {
		return kube.Parse(fmt.Sprintf(`{"metadata":{"name":"a","resourceVersion":%q},"data":{"status":%q}}`, resourceVersion, `{"status":"`+status+`"}`))
	}
	before, after := version("1", "starting"), version("2", "completed")
	for _, c := range []struct {
		name          string
		passUnderWay  bool
		update        kube.Update
		current, open int
	}{
		{name: "a leftover is listed again", update: kube.Update{Kind: kube.Listed, Items: []kube.Object{before}}},
		{name: "a leftover is swept", update: kube.Update{Kind: kube.Deleted, Object: before}},
		{name: "a pass uses a leftover", update: kube.Update{Kind: kube.Changed, Object: after}, current: 1, open: 1},
		{name: "the operator has read a report", passUnderWay: true, update: kube.Update{Kind: kube.Deleted, Object: after}, current: 1},
		{name: "one vanished unseen", passUnderWay: true, update: kube.Update{Kind: kube.Listed}, current: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			seen := NewStatusMaps([]StatusMap{ParseStatusMap(before)}, c.passUnderWay)
			seen.Update(c.update)
			if len(seen.Current()) != c.current || len(seen.Open()) != c.open {
				t.Errorf("it holds %+v", seen)
			}
		})
	}
}
