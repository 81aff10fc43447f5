package rookosdinfo

import (
	"settle/pkg/ansible"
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
	Notes: []string{"The answer reserves nothing. Reboot one node at a time, with `serial: 1`."},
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
