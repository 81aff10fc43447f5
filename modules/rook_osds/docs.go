package rookosds

import (
	"settle/pkg/ansible"
	"settle/pkg/rook"
)

var docs = ansible.Docs{
	Name: "rook_osds", Group: "k8s",
	Summary: "Grow the storage of a Rook Ceph cluster, and wait for the operator's true outcome",
	Description: []string{
		"Merges device sets, nodes and device filters into `spec.storage` of a CephCluster by name, checks the result, and writes it with at most one patch. " +
			"The operator does the rest. With no storage option it only waits, as after a Helm upgrade.",
		"The wait ends well when the operator has finished the spec's generation, every index of every device set has an OSD, the OSD Deployments have rolled out, and no migration is pending. " +
			"When a node or an OSD fails, it lets the pass finish and reports each one.",
		"A failure that was there before the run does not end the wait: the operator gets its next retry, and the failure is shown at the time-out.",
	},
	Privileges: ansible.Rights{
		"In the cluster's namespace: `list` and `watch` on cephclusters, deployments, configmaps and persistentvolumeclaims, and `list` on pods. " +
			"To change the spec, `get` and `patch` on cephclusters.",
		"With `list` on events it tells a cancelled pass's failure from a true one at once, notices a pass whose last status write was lost or that failed before its first, and says why a claim is Pending. " +
			"With `get` on pods/log it says why a disk gave no OSD. " +
			"With `list` on nodes, in the whole cluster, it checks nodes and placements before the write. It works without these, but then refuses to change the placement of a set that has OSDs, unless the task has `allow_unchecked_nodes`.",
		rook.ExecPrivileges + " Without them `health` is the operator's last sight, and a time-out cannot name an ok-to-stop refusal.",
	},
	Notes: []string{
		"`changed` is about this task's own patch. A task that only waits is never changed, whatever is under `created`.",
		"It never removes an OSD. It refuses to drop a set or a node that has any, and a change after which its OSDs would not start.",
		"It refuses to write a field that Helm, Argo CD or Flux owns, unless the task has `allow_owned_fields`. A task that writes nothing still waits and reports.",
	},
	Examples: `
- name: Add a device set, and leave the others as they are
  settle.infra.rook_osds:
    device_sets:
      - name: fast
        count: 3
        portable: true
        volumeClaimTemplates:
          - metadata: {name: data}
            spec:
              storageClassName: gp3
              accessModes: [ReadWriteOnce]
              volumeMode: Block
              resources: {requests: {storage: 500Gi}}

- name: Grow that set
  settle.infra.rook_osds:
    device_sets: [{name: fast, count: 6}]

- name: Wait for what Helm has just changed
  settle.infra.rook_osds:
    expect_osds: 12
`,
}
