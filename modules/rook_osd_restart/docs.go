package rookosdrestart

import (
	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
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
		"Optional: `list` on events and configmaps, to tell that a pass has ended although the operator's last status write was lost, or has failed before its first.",
		rook.ExecPrivileges,
	},
	Notes: []string{"Without `started_before` every run restarts the selection again. Give it the time of the change that calls for the restart."},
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
