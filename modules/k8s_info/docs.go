package k8sinfo

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/ready"
)

var docs = ansible.Docs{
	Name: "k8s_info", Group: "k8s", ReadOnly: true,
	Summary: "Read Kubernetes objects of any kind, and wait for them",
	Description: []string{
		"Returns the objects of a kind that have a name or match selectors. It replaces `kubernetes.core.k8s_info`, and needs no Python SDK.",
		"With `wait`, `wait_condition` or `wait_for` it first waits for the kind, for a match, and until every match is ready. It waits in check mode too.",
	},
	Privileges: ansible.Rights{"`get` on the kind for a name with its namespace, and otherwise `list`.", ready.Privileges},
	Notes: slices.Concat([]string{
		"An empty `resources` means that the server has no match. A selector that the server refuses, an API that is down and a missing right each fail the task.",
		"A kind that the cluster lacks gives `api_found: false`, with the reason in `msg`. The module also warns if the cluster has the kind under another version or spelling.",
		"If several groups have a kind and `api_version` names none of them, a built-in kind wins. Between custom kinds the task fails. A name such as `PodList` stands for `Pod`, unless a kind has that very name.",
		"A common built-in kind takes no request to find. Any other takes one or two, and the answer is kept with the login until the server contradicts it. Lists are read 500 objects at a time. If the server forgets a list between two pages, the module reads it again in one request.",
		"`name` and the selectors must all hold, and an empty one is left out. A user who may not `list` can give field selectors with a name, if the object has those fields.",
		"A wait fails if the kind and a first match have not come within `wait_timeout`. That time starts anew when the first matches appear, and whenever one of those becomes ready. A match that is being deleted does not count, since another may replace it, and nor does a failed pod that its controller replaces. But if `name` is one that the server made up, as for the pod of a Job or a Deployment, none will. That object passes with a warning if it is still ready, and otherwise fails the wait at once. If a match goes before it is ready, a successor gets 2 seconds to appear.",
		"A Secret is returned with its data. Give the task `no_log`, or `hidden_fields: [data, metadata.annotations]`.",
	}, ready.Notes, kube.ConnectionNotes),
	Causes: ready.Causes,
	Examples: `
- name: Read one Deployment
  settle.infra.k8s_info:
    kind: Deployment
    namespace: shop
    name: web
  register: web

- name: List the application's running pods in every namespace
  settle.infra.k8s_info:
    kind: Pod
    label_selectors: [app=web]
    field_selectors: [status.phase=Running]
    hidden_fields: [metadata.managedFields]
  register: pods

- name: Wait until the load balancer has an address
  settle.infra.k8s_info:
    kind: Service
    namespace: shop
    name: web
    wait_for:
      - path: status.loadBalancer.ingress
  register: service
`,
}
