package rookosdinfo

import (
	"fmt"
	"maps"
	"slices"

	"settle/pkg/ceph"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
)

func describe(osds []rook.OSD) []osdFacts {
	described := make([]osdFacts, len(osds))
	for i, osd := range osds {
		described[i] = osdFacts{
			ID: osd.ID, Node: osd.Node(), Claim: osd.Claim, Set: osd.Set, Class: osd.Class, Version: osd.Version,
			Pod: osd.Pod.Name, Ready: osd.RolledOut, Fenced: osd.Fenced, AwaitingDisk: osd.AwaitsDisk,
		}
	}
	return described
}

func (r *result) addCeph(cephClient *rook.Ceph, osdMap ceph.OSDMap) {
	r.HealthReport = cephClient.Report()
	unmatched := maps.Clone(osdMap.OSDs)
	for i, osd := range r.OSDs {
		state := osdMap.OSDs[osd.ID]
		r.OSDs[i].Up, r.OSDs[i].In = &state.Up, &state.In
		delete(unmatched, osd.ID)
	}
	r.WithoutDeployment = slices.Sorted(maps.Keys(unmatched))
}

func (r *result) block(blockers ...*rook.Blocker) {
	for _, blocker := range blockers {
		if blocker != nil {
			r.BlockedBy = append(r.BlockedBy, *blocker)
		}
	}
}

// fewestToSpareOne is the smallest number of monitors that keeps a quorum without one of them.
const fewestToSpareOne = 3

// monitorsToAsk picks those of Ceph's monitors that have a pod on the node. A pod may be of a monitor that has yet
// to join or has been removed, and one such name would make Ceph say yes to all.
// If the cluster has none to spare, there is nothing to ask, and it says so.
func monitorsToAsk(all, withPodOnNode []string) (names []string, noQuorum string) {
	names = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(withPodOnNode, name) })
	if len(names) > 0 && len(all) < fewestToSpareOne {
		return nil, fmt.Sprintf("the node runs %s, and the cluster has only %d of them, so Ceph will have no quorum while the node is down",
			gate.DescribeMonitors(names), len(all))
	}
	return names, ""
}
