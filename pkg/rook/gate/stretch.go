package gate

import (
	"cmp"
	"fmt"
	"slices"

	"settle/pkg/ceph"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

// Stretched reports whether PGs need a copy in each of several zones to stay active. Ceph's ok-to-stop only counts
// copies, so it would let both copies of one zone stop.
func Stretched(cluster rook.Cluster, osdMap ceph.OSDMap) bool {
	return len(cluster.Get("spec.mon.stretchCluster.zones").Array()) > 0 ||
		osdMap.HasPool(func(pool ceph.Pool) bool { return pool.Stretched })
}

// stretchBlocker is nil if the OSDs, and those that are down already, are all on one node.
// An OSD whose node is not known counts as being on a node of its own.
func stretchBlocker(osds []rook.OSD, osdMap ceph.OSDMap, ids []int) *rook.Blocker {
	nodeOf := func(id int) string { return cmp.Or(rook.ByID(osds, id).Node(), "the node of "+ceph.Name(id)) }
	_, nodes := lists.Group(slices.Concat(ids, osdMap.Down()), nodeOf)
	if len(ids) == 0 || len(nodes) == 1 {
		return nil
	}
	return &rook.Blocker{Cause: "stretch_cluster", OSDs: ids, Message: fmt.Sprintf(
		"in a stretch cluster the OSDs of only one node may be down, since Ceph does not check that each zone keeps a copy; stopping %s%s would affect %s",
		ceph.Listed(ids), osdMap.WhileDown(), phrase.List(nodes))}
}
