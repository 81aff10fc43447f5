package k8slog

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_log", Group: "k8s", ReadOnly: true,
	Summary: "Read the log of a pod",
	Description: []string{
		"Returns the log of a pod, which the task names, selects by labels, or reaches through a workload or a Service. It is a drop-in for `kubernetes.core.k8s_log`.",
		"If the connection is lost, the module reads the log again or fails, and does not return the part that it got.",
	},
	Privileges: ansible.Rights{
		"The user needs `get` on `pods/log`. `all_containers` also needs `get` on `pods`, and `label_selectors` needs `list` on them. Another kind needs `get` on that kind and `list` on `pods`.",
	},
	Notes: slices.Concat([]string{
		"Of several pods, the module reads the first in the order of their names, whatever its state. Any kind with a `spec.selector` leads to pods. A CronJob has none, so name its Job. A kind that serves a log of its own, such as OpenShift's Build, gives that log.",
		"The task fails if the container has not started, and says why it has not. It does not wait.",
		"The log may have up to 64 MiB, for all containers together. Each byte that is not UTF-8 becomes U+FFFD. The node serves only the newest file of a log that it has rotated.",
		"An API server that loses the node ends the log as if it were whole. So the module first asks for the last line, and reads again unless the log has it. It misses such a cut if the same line also comes before the cut, or if the node ignores `tail_lines`. A log takes two requests for each container, and one for the pod.",
	}, kube.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "log_too_long", Meaning: "The log has over 64 MiB. Give `tail_lines` or `since_seconds`."},
	},
	Examples: `
- name: Read the end of a Deployment's log
  settle.infra.k8s_log:
    kind: Deployment
    namespace: shop
    name: web
    tail_lines: 100
  register: web

- name: Read what a container said before it crashed
  settle.infra.k8s_log:
    namespace: shop
    label_selectors: [app=worker]
    container: app
    previous: true
  register: crash
`,
}
