package rookosdrestart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/rook"
)

const (
	skipStartedSince = "started_since"
	skipRemoved      = "removed"
)

// narrow keeps the OSDs that match every selector, in order of node. onNodes are those that the option nodes selects.
func (o *options) narrow(osds []rook.OSD, onNodes []int) ([]rook.OSD, error) {
	var classes []string
	if o.DeviceClass != nil {
		classes = []string{*o.DeviceClass}
	}
	chosen := slices.DeleteFunc(slices.Clone(osds), func(osd rook.OSD) bool { return o.Nodes != nil && !slices.Contains(onNodes, osd.ID) })
	for _, filter := range []struct {
		option string
		wanted []string
		of     func(rook.OSD) string
	}{
		{"osds", ceph.Names(rook.Numbers(o.OSDs)), func(osd rook.OSD) string { return ceph.Name(osd.ID) }},
		{"device_sets", o.DeviceSets, func(osd rook.OSD) string { return osd.Set }},
		{"device_class", classes, func(osd rook.OSD) string { return osd.Class }},
	} {
		_, known := lists.Group(lists.Keep(osds, func(osd rook.OSD) bool { return filter.of(osd) != "" }), filter.of)
		wanted := lists.Map(filter.wanted, strings.TrimSpace)
		for _, value := range wanted {
			if !slices.Contains(known, value) {
				return nil, ansible.Missing(fmt.Errorf("%s has %q, which matches no OSD Deployment (there are: %s)",
					filter.option, value, cmp.Or(phrase.List(known), "none")))
			}
		}
		chosen = slices.DeleteFunc(chosen, func(osd rook.OSD) bool { return wanted != nil && !slices.Contains(wanted, filter.of(osd)) })
	}
	slices.SortStableFunc(chosen, func(a, b rook.OSD) int { return cmp.Compare(a.Node(), b.Node()) })
	return chosen, nil
}

// skipReason says why an OSD is not to be restarted, or is "".
func (o *options) skipReason(osd rook.OSD, osdMap ceph.OSDMap) string {
	_, known := osdMap.OSDs[osd.ID]
	switch {
	case !known || osd.UID == "":
		return skipRemoved
	case osd.SetAside() != "":
		return osd.SetAside()
	case o.StartedBefore != nil && osd.Pod.Live && !osd.Pod.Started.Before(o.StartedBefore.time):
		return skipStartedSince
	}
	return ""
}

// batches lists the batches to ask Ceph about, largest first: the head of the queue, its part on one node, and one OSD.
func batches(head []rook.OSD, stretched bool) [][]rook.OSD {
	together := 1
	for together < len(head) && head[together].Node() == head[0].Node() {
		// A portable OSD is a CRUSH host of its own, so two on one node may hold both copies of a zone.
		if stretched && (head[0].Host == "" || head[together].Host == "") {
			break
		}
		together++
	}
	choices := [][]rook.OSD{head, head[:together], head[:1]}
	if stretched {
		choices = choices[1:]
	}
	return slices.CompactFunc(choices, func(a, b []rook.OSD) bool { return len(a) == len(b) })
}
