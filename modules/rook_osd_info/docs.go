package rookosdinfo

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
)

var docs = ansible.Docs{
	Name: "rook_osd_info", Group: "k8s", ReadOnly: true,
	Summary: "Describe the OSDs of a Rook Ceph cluster, and ask whether some may stop",
	Description: []string{
		"Joins what Kubernetes and Ceph know of each OSD, and gives the state of the operator's reconcile and the claims that have no OSD.",
		"With `ok_to_stop_osds` or `ok_to_stop_node` it is a gate for reboot playbooks, and fails if Ceph cannot be reached. " +
			"Otherwise an unreachable Ceph is a warning, and `up` and `in` are null.",
	},
	Privileges: ansible.Rights{
		"In the cluster's namespace: `list` on cephclusters, deployments, pods and persistentvolumeclaims. " +
			"`list` on nodes, for an `ok_to_stop_node` that is a hostname label or has no OSD pod.",
		"Optional: `list` on events and configmaps, to tell that a pass has ended although the operator's last status write was lost, or has failed before its first.",
		rook.ExecPrivileges,
	},
	Notes: slices.Concat([]string{
		"The answer reserves nothing. Reboot one node at a time, with `serial: 1`. An unknown OSD is an error, although Ceph itself says yes to an id that it does not have. A missing CephCluster is an error in check mode too.",
		"For a node that runs a monitor, the module also asks `ceph mon ok-to-stop`. With `allow_quorum_loss` in a cluster of fewer than three monitors, it warns and asks only about the OSDs. The floating monitor of a two-node cluster counts for the node that runs it. That node has two of the three monitors, so the answer for it is no.",
		"# Stretch clusters\n" + rook.StretchNote + " So in a stretch cluster the answer is no, unless the OSDs in question and those that are down and still in are all on one node. The module does not check whether two portable OSDs of that node hold both copies of a zone.",
		rook.CephNote, rook.OutageNote,
	}, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: "mon_quorum_at_risk", Meaning: "In `blocked_by`: without this node's monitors, the others would have no quorum. Wait for any monitor that is down. With fewer than three monitors waiting does not help, and only `allow_quorum_loss: true` lets the node stop."},
		{Name: "stretch_cluster", Meaning: "In `blocked_by`: in a stretch cluster, the OSDs in question and those that are down are on several nodes. Ask about one node, once the others are back."},
		{Name: "nothing_asked", Meaning: "In `blocked_by`: `ok_to_stop_osds` is empty, as from a filter that matched nothing. Check the list."},
	}, rook.RefusalCauses, rook.GateCauses),
	Examples: `
- name: List the OSDs that are down
  settle.infra.rook_osd_info:
  register: rook
  failed_when: rook.osds | rejectattr('up') | list | length > 0

- name: Wait until this node may reboot
  settle.infra.rook_osd_info:
    ok_to_stop_node: "{{ inventory_hostname }}"
  delegate_to: localhost
  register: gate
  until: gate.ok_to_stop and gate.pgs_clean
  retries: 60
  delay: 10
`,
}
