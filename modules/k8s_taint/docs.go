package k8staint

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_taint", Group: "k8s",
	Summary: "Add, change or remove the taints of a Kubernetes node",
	Description: []string{
		"Gives a node the taints, or takes them off it. The node's other taints stay, unless `replace` is set.",
		"It takes the options of `kubernetes.core.k8s_taint`.",
	},
	Privileges: ansible.Rights{"`get` and `patch` on nodes. Check mode needs only `get`."},
	Notes: slices.Concat([]string{
		"A taint matches one of the node's by key and effect, and without an effect by key alone. `present` sets the value of each match, or adds the taint. `absent` removes each match, whatever its value. A taint that stays keeps its place and its `timeAdded`.",
		"`replace` leaves the taints that Kubernetes keeps: `not-ready`, `unreachable`, `unschedulable`, `network-unavailable` and the three of pressure under `node.kubernetes.io`, and those under `node.cloudprovider.kubernetes.io`. It does remove `node-role.kubernetes.io/control-plane`, so list that to keep it. With an empty `taints` it fails instead of removing any.",
		"If someone else changes the node between the read and the write, the module reads and plans again, for up to 30 seconds. So tasks that taint one node at once lose none of each other's taints.",
		"The task does not wait for the pods that a `NoExecute` taint evicts.",
	}, kube.ConnectionNotes),
	Examples: `
- name: Keep other pods off a GPU node
  settle.infra.k8s_taint:
    name: gpu-1
    taints:
      - {key: dedicated, value: gpu, effect: NoSchedule}

- name: Let any pod run on a control plane node
  settle.infra.k8s_taint:
    name: control-1
    state: absent
    taints:
      - key: node-role.kubernetes.io/control-plane
`,
}
