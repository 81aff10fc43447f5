package k8slookup

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_lookup", Group: "k8s", ReadOnly: true,
	Summary: "Read Kubernetes objects in an expression",
	Description: []string{
		"Returns the objects of a kind that have a name or match selectors. It replaces the lookup `kubernetes.core.k8s`, and needs no Python SDK.",
		"`query` always gives a list. `lookup` gives a dictionary for one match, and a list for none or several.",
	},
	Privileges: ansible.Rights{"`get` on the kind for a name with its namespace, and otherwise `list`."},
	Notes: slices.Concat([]string{
		"A kind that the cluster lacks is an error, as is an option that the lookup does not have. `resource_name` and the selectors must all hold.",
		"`resource_definition` and `src` only name the object, by the kind, version, name and namespace of their first document. A relative path in `src` or `kubeconfig` is looked up in the working folder and then as for a task, also under `files/`, and the file may be vaulted.",
		"The lookup runs the collection's executable on the controller, and gives it the options on standard input. The variable `settle_cache_dir` says where that executable is kept. The lookup sees the `K8S_AUTH_*` variables of `ansible-playbook`, and neither a task's `environment` nor `module_defaults`. Each call logs in anew, so store the result with `set_fact` if a credential plugin is slow.",
		"Text from the server is never evaluated as a template. A Secret is returned with its data, so give the task `no_log`.",
	}, kube.ConnectionNotes),
	Examples: `
- name: Show the names of the running pods
  ansible.builtin.debug:
    msg: "{{ pods | map(attribute='metadata.name') }}"
  vars:
    pods: "{{ query('settle.infra.k8s', kind='Pod', namespace='shop', field_selector='status.phase=Running') }}"

- name: Read one Service's address
  ansible.builtin.set_fact:
    address: "{{ lookup('settle.infra.k8s', kind='Service', namespace='shop', resource_name='web').spec.clusterIP }}"

- name: Read the server's version
  ansible.builtin.set_fact:
    release: "{{ lookup('settle.infra.k8s', cluster_info='version').kubernetes.gitVersion }}"
`,
}
