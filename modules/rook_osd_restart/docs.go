package rookosdrestart

import (
	"slices"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

var docs = ansible.Docs{
	Name: "rook_osd_restart", Group: "k8s",
	Summary: "Restart the OSDs of a Rook Ceph cluster in turn, keeping every PG active",
	Description: []string{
		"Before each batch the operator must be idle, each OSD able to return to a node, every PG clean, and the batch ok to stop, all for `settle` seconds. " +
			"It then sets `noout` on those OSDs, deletes their pods, waits until Ceph has seen each boot again, and clears the flags that it set.",
		"It halts at the first OSD that does not return. It refuses to run without Ceph, and fails before any write if a pool has no copy to spare.",
		"Restarts of one cluster take turns, through a lease in the CephCluster's annotation `" + lease.Annotation + "`. " +
			"The lease also records the flags, so that the next run clears those of one that was killed.",
	},
	Privileges: ansible.Rights{
		"In the cluster's namespace: `get`, `list` and `patch` on cephclusters, `list` on deployments, and `get`, `list` and `delete` on pods. " +
			"In the whole cluster: `list` on nodes, to hold back an OSD that could not return to its node. " +
			"`allow_unchecked_nodes` does without it, except for a node that is given by its hostname label or has no OSD pod.",
		"Optional: `list` on events and configmaps, to tell that a pass has ended although the operator's last status write was lost, or has failed before its first. " +
			"Without them a lost write ends in `operator_busy`.",
		rook.ExecPrivileges,
	},
	Notes: slices.Concat([]string{
		"# Selection and batches\nWithout `started_before` every run restarts the selection again. Give it the time of the change that calls for the restart.",
		"The OSDs go in the order of their nodes. A batch is the next `max_parallel` OSDs if Ceph allows that, or else those of them that share a node, or else one OSD. An OSD in maintenance is skipped as `fenced`. `disruptionManagement.pgHealthyRegex`, if it is set, says which PGs are clean.",
		"Just before it deletes a batch's pods, by UID, the module checks again that the OSD map is the same and the nodes still fit. An OSD is back when it has a new, ready pod and a higher `up_from`, for which the module polls Ceph once a second. A run whose first batch never gets its turn writes nothing, unless it cleans up an abandoned lease.",
		"# Stretch clusters\n" + rook.StretchNote + " So in a stretch cluster a batch stays on one node. A portable OSD is a CRUSH host of its own, so it restarts alone.",
		"# What a restart waits for\nA running pod stays on a node that would not take a new one. So an OSD waits while its node is cordoned, not ready, gone or outside the pod's node affinity, or has a taint that the pod does not tolerate. A portable OSD waits only if no other node would take it. Check mode warns of the first such OSD. The module does not check free memory, pod affinity or a volume's own node affinity.",
		"The operator is idle when it has finished the CephCluster's generation, or when its pass has ended and only the last status write was lost. Any other `Progressing` holds a restart back. So do a failed pass, a generation that is not taken up and a pending migration, unless the operator is paused. Check mode warns of a pending migration. The operator is paused by `cleanupPolicy.confirmation`, and from Rook 1.18.9 by the label `ceph.rook.io/do-not-reconcile` on the CephCluster. As proof of that release, the module takes a selected OSD's `rook-version` label or a `ReconcileSkipped` event. With no proof, or with the label `do_not_reconcile`, the operator may still act. The module then waits after a failed pass, and gives the operator 5 seconds to take up a new generation.",
		"When an OSD does not return, `msg` says when Ceph will mark it out. The module reads `mon_osd_down_out_interval` from the monitors' configuration database, which does not show a value from `rook-config-override`.",
		"# The lease\nThe lease is JSON. Every write of it carries the resourceVersion, and starts no reconcile. `holder` is a host, a process id and a random word, and is empty if a run ended and could not clear its flags. `renewed` is an RFC 3339 time by the holder's clock, and `duration_seconds` is its `lease_duration`. `batch` rises with each batch. `noout` lists the OSDs whose flag a restart may have set, and is written before the flag is. `version` is 1: readers ignore unknown fields, and refuse a higher version before any write.",
		"Clocks may disagree, so a run takes a lease over only if `holder` is empty, or it has watched all of `duration_seconds` pass with no renewal. A third of that time is enough if the lease has also expired by its own clock. After an outage at the deadline, a run has 5 seconds to clean up, and flags that it cannot clear stay in the lease for the next run.",
		"# Check mode\nIn check mode, an earlier task may make the CephCluster, a node or the selected OSDs. If one is missing, the module predicts its change, and warns that it could not validate it.",
		rook.CephNote, rook.OutageNote,
	}, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: "osd_not_back", Meaning: "A restarted OSD did not return within `osd_timeout`. A rerun with the same `started_before` halts there too. Repair the OSD, or fence its Deployment with the label `ceph.rook.io/do-not-reconcile` to go past it."},
		{Name: "node_unavailable", Meaning: "The next OSD could not return to `diagnosis.node`, so its pod was not deleted. Uncordon or repair that node."},
		{Name: "no_pod", Meaning: "The next OSD still had no pod at `osd_timeout`. The events of its Deployment say why."},
		{Name: "cluster_changed", Meaning: "Ceph said yes, but the CephCluster changed each time before the batch could start. Find out what keeps writing it, and run the task again."},
		{Name: "lease_held", Meaning: "Another restart holds the lease, and made no progress for `osd_timeout`. Let it finish, or stop it."},
		{Name: "lease_lost", Meaning: "Someone removed the lease's annotation or took it over, so no further pod was deleted. Run the task again when no other restart is running."},
	}, rook.RefusalCauses, rook.GateCauses, rook.WriteCauses),
	Examples: `
- name: Restart every OSD that predates the change of configuration
  settle.infra.rook_osd_restart:
    all: true
    started_before: "2026-03-01T12:00:00Z"
    log_file: osd-restart.log

- name: Restart one node's SSDs, up to four at a time
  settle.infra.rook_osd_restart:
    nodes: [storage-3]
    device_class: ssd
    max_parallel: 4
`,
}
