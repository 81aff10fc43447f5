package k8sclusterinfo

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_cluster_info", Group: "k8s", ReadOnly: true,
	Summary: "Describe a Kubernetes cluster's APIs, its version and the connection to it",
	Description: []string{
		"Lists every kind that the cluster serves, and gives the server's version. It replaces `kubernetes.core.k8s_cluster_info`, and needs no Python SDK.",
	},
	Privileges: ansible.Rights{"`get` on the URLs `/version`, `/api/*`, `/apis` and `/apis/*`, which Kubernetes gives every user by default."},
	Notes: slices.Concat([]string{
		"An API that does not answer, such as that of a metrics server which is down, gives a warning. `apis` then has only the kinds that the API server remembers of it.",
		"The module makes three requests. A server before 1.30 takes one more for each version of each group.",
		"Discovery is kept with the login, and so only between local tasks of one playbook. With `invalidate_cache: false`, a kind that was installed or removed meanwhile may not show. The module always asks for the version.",
		"`connection` never holds a password, a token or a key.",
	}, kube.ConnectionNotes),
	Examples: `
- name: Read the cluster's APIs
  settle.infra.k8s_cluster_info:
  register: cluster

- name: Check that the cluster is ready for the application
  ansible.builtin.assert:
    that:
      - "'cert-manager.io/v1' in cluster.apis"
      - cluster.version.server.kubernetes.gitVersion is version('v1.30', '>=')
`,
}
