package k8sdrain

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_drain", Group: "k8s",
	Summary: "Cordon, drain or uncordon a Kubernetes node",
	Description: []string{
		"A drain cordons the node and evicts its pods side by side. It waits for a disruption budget to allow each eviction, " +
			"and with `delete_options.wait_timeout` also for the pods to go.",
		"If a pod needs an option that the task lacks, the module refuses before any write. " +
			"If time runs out, it fails, and names each pod that stays and why.",
		"It takes the options of `kubernetes.core.k8s_drain`.",
	},
	Privileges: ansible.Rights{
		"`get` and `patch` on nodes. A drain also needs `list` and `get` on pods in the whole cluster, and `create` on pods/eviction, " +
			"or with `disable_eviction` `delete` on pods.",
		"Optional: `watch` on pods, without which the module lists them each `wait_sleep` seconds; `get` on daemonsets, to tell that a pod's DaemonSet is gone; " +
			"`list` on poddisruptionbudgets, to explain a broken budget; and `list` on nodes, to suggest a name.",
	},
	Notes: slices.Concat([]string{
		"# Which pods go\nMirror pods stay. Pods that have succeeded or failed go, and need no option. A DaemonSet's other pods stay, and need `ignore_daemonsets`. " +
			"Of the rest, a pod with no controller needs `force`, and one with an emptyDir volume needs `delete_emptydir_data`. A pod may need both. An owner that is not marked as the controller does not count.",
		"A pod whose DaemonSet is gone has no controller, so `force` removes it. With only `ignore_daemonsets` it stays.",
		"A pod that is already terminating needs neither `force` nor `delete_emptydir_data`, and is no change. The module waits for it like the others, and evicts it again only if `terminate_grace_period` shortens its time.",
		"The module lists the pods before the cordon and again after it. If a pod that arrived in between needs an option that the task lacks, the module takes back its own cordon and fails. " +
			"After any other failure the node stays cordoned, and a rerun goes on from there. A pod that arrives later, as one that tolerates the cordon may, is not evicted. If the wait sees it, the task warns.",
		"# Evictions and budgets\nUp to 10 requests run at once, and each names its pod by UID. A pod is gone when its name is missing or belongs to another pod. `ops` has one entry for each pod, however many tries it took.",
		"The module tries an eviction again for as long as a budget or a webhook answers 429, the API server is away, or the pod's namespace is being deleted. The pause starts at 0.2 seconds and doubles up to `wait_sleep`. " +
			"A refusal that cannot pass, such as that of a pod under two budgets, ends the task as soon as every other pod has had one try.",
		"`wait_timeout` covers the evictions and the wait for all pods together. On failure, `diagnosis.pods` gives each pod that stays with its own `cause`, its `reason` and any `budgets`.",
		"# Check mode\nCheck mode refuses a lacking option as a real run does, and lists the cordon and the evictions. It does not ask the budgets, and does not wait. If the node is missing, it predicts a change and warns.",
	}, kube.ConnectionNotes),
	Causes: slices.Concat([]ansible.Cause{
		{Name: causeBudget, Meaning: "A disruption budget still forbade an eviction at the deadline. Make its other pods healthy, add a replica, or relax the budget. `disable_eviction` goes past every budget."},
		{Name: causeBrokenBudget, Meaning: "Kubernetes cannot count the pods that a budget expects, so it allows no eviction. Repair the budget; a whole number in `minAvailable` works for any pod."},
		{Name: causeSeveralBudgets, Meaning: "Two or more budgets select one pod, and the API server evicts no such pod. Narrow their selectors."},
		{Name: causeRefused, Meaning: "A webhook or a busy API server still turned a pod's removal away at the deadline. `msg` has its answer."},
		{Name: causeUntried, Meaning: "The deadline came before the API server had answered for every pod. Raise `wait_timeout`."},
		{Name: causeTerminating, Meaning: "A pod was still stopping at the deadline. Raise `wait_timeout` above its grace period, or lower that with `terminate_grace_period`."},
		{Name: causeFinalizer, Meaning: "A pod has stopped, and a finalizer keeps its object. Look at the controller that owns the finalizer."},
		{Name: causeNodeDown, Meaning: "The node is not ready, so no kubelet confirms that its pods have stopped. Once you know that the machine is off, `terminate_grace_period: 0` drops them."},
	}, kube.WatchCauses),
	Examples: `
- name: Drain a node, and wait until its pods are gone
  settle.infra.k8s_drain:
    name: worker-3
    delete_options:
      ignore_daemonsets: true
      delete_emptydir_data: true
      wait_timeout: 600

- name: Evict only the batch pods, and give each 10 seconds to stop
  settle.infra.k8s_drain:
    name: worker-3
    pod_selectors: [tier=batch]
    delete_options:
      terminate_grace_period: 10

- name: Let pods on the node again
  settle.infra.k8s_drain:
    name: worker-3
    state: uncordon
`,
}
