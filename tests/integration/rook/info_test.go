package rook

import (
	"testing"

	"settle/pkg/rook"
	"settle/tests/lab/rooklab"
)

func TestInfo(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, mixedStorage(t))
	site.Patch(t, site.Deployment(1), `{metadata: {labels: {%s: ""}}}`, rook.FenceLabel)
	model.StartOSD(9, "node0")
	claim := site.Get(t, site.Deployment(5)).Label("ceph.rook.io/pvc").String()
	const fields = ".[id,node,claim,set,class,version,ready,fenced,up,in]"
	runInfo(t, site).Unchanged(t).Expect(t, args{
		"osds.1" + fields: []any{1, "node1", "", "", "hdd", rooklab.Version, true, true, true, true},
		"osds.5" + fields: []any{5, rooklab.LongNode, claim, "fast", "ssd", rooklab.Version, true, false, true, true},
		"osds.#":          6, "osds_without_deployment": []int{9}, "claims_without_osd": none, "reconcile.state": "ready", "ok_to_stop": false,
	})
	for node, ids := range map[string][]int{"node2": {2, 5}, rooklab.LongNode: {2, 5}, rooklab.SpareNode: none} {
		runInfo(t, site, args{"ok_to_stop_node": node, "settle": 0}).Expect(t, args{"ok_to_stop": true, "ok_to_stop_osds": ids})
	}
	runInfo(t, site, args{"ok_to_stop_node": "node9"}).Failed(t, "validate", `no node "node9"`)

	model.StopOSD(0)
	runInfo(t, site, args{"ok_to_stop_node": "node1"}).Unchanged(t).Expect(t, args{
		"ok_to_stop": false, "pgs_clean": false, "osds.0.[ready,up]": []bool{true, false},
		"blocked_by.#.cause": []string{"not_ok_to_stop", "pgs_not_clean"}, "blocked_by.0.pools": []string{"data"},
	})

	unreached := args{"ceph_via": "operator"}
	expectWarning(t, runInfo(t, site, unreached).Unchanged(t).Expect(t, args{"osds.0.up": nil, "osds.#": 6}), "Ceph was not reached")
	runInfo(t, site, unreached, args{"ok_to_stop_osds": 0}).Failed(t, "connect", "cannot ask Ceph").Expect(t, args{"ok_to_stop": false})
}

func TestInfoDistrustsAYesAcrossAFlap(t *testing.T) {
	t.Parallel()
	site, _, model := modelSite(t, rooklab.Disks(1))
	asking := spawn(t, "rook_osd_info", site.Args().With(args{"ok_to_stop_osds": 0, "settle": 100})).until(t, "waiting for the answer to hold")
	model.StartOSD(1, "node1")
	asking.Result(t).Expect(t, args{"ok_to_stop": false, "blocked_by.0.cause": "osd_map_changed"})
}
