package rook

import "settle/pkg/ansible"

// RefusalCauses are Ceph's reasons against stopping an OSD, which every Rook module may report.
var RefusalCauses = []ansible.Cause{
	{Name: "not_ok_to_stop", Meaning: "PGs would become inactive if these OSDs stopped. Bring back the OSDs that are down, or let recovery finish. `pools`, beside the cause in `diagnosis` or `blocked_by`, names the pools at risk."},
	{Name: "pool_has_no_redundancy", Meaning: "A pool's size is not above its `min_size`, so none of its OSDs may ever stop. Raise the size of each pool in `pools`, which is beside the cause in `diagnosis` or `blocked_by`."},
	{Name: "pgs_not_clean", Meaning: "Not every PG is clean. Let recovery finish. In the `blocked_by` of `rook_osd_info`, this makes only `pgs_clean` false."},
	{Name: "mgr_unavailable", Meaning: "Ceph's manager, which says whether OSDs may stop, did not answer. Check its pod. `rook_osd_info` reports this in `blocked_by`, and does not fail."},
}

// GateCauses are those of a wait for Ceph's yes to hold.
var GateCauses = []ansible.Cause{
	{Name: "settling", Meaning: "In `blocked_by`, and in a restart's `diagnosis`: Ceph said yes, but the time ran out before that had held for `settle` seconds. Try again when the cluster is quiet."},
	{Name: "osd_map_changed", Meaning: "In `blocked_by`, and in a restart's `diagnosis`: an OSD stopped or started meanwhile, so Ceph's yes may be stale. Try again, and look for a flapping OSD if it repeats."},
	{Name: "unreachable", Meaning: "The API server, pod exec or the monitors did not answer the last look. The message says what was last seen, and when. `rook_osd_info` reports this in `blocked_by`, and does not fail."},
}

// WriteCauses are those of the modules that write to the CephCluster.
var WriteCauses = []ansible.Cause{
	{Name: "cluster_deleted", Meaning: "Someone deleted the CephCluster during the task, which ends it at once."},
	{Name: "operator_busy", Meaning: "The operator was still at work when the time ran out, and nothing more is known. Read its log. If its last status write was lost, restart its pod or change the spec."},
	{Name: "permission_missing", Meaning: "The user may not list nodes, so the module cannot tell whether an OSD would find a node again. Nothing was written. Grant that, or give `allow_unchecked_nodes: true`."},
}
