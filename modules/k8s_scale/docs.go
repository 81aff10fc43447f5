package k8sscale

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/ready"
)

var docs = ansible.Docs{
	Name: "k8s_scale", Group: "k8s",
	Summary: "Set the number of replicas of Kubernetes workloads",
	Description: []string{
		"Scales a Deployment, ReplicaSet, StatefulSet or ReplicationController, or any kind with a `scale` subresource. For a Job it sets `parallelism`. The task names the objects by `kind` with `name` or `label_selectors`, or by a definition.",
		"It takes the options of `kubernetes.core.k8s_scale`.",
	},
	Privileges: ansible.Rights{
		"`get` on the object, and `patch` on its `scale` subresource, or on the Job. `list` on the kind, for `label_selectors`. `get` on the subresource, for a custom kind with no `spec.replicas`.",
		"Optional: `list` and `watch` on the kind, to return as soon as it is ready. `list` on pods, to wait for them after a scale to 0. The diagnosis of a failed wait also reads replicasets, events and `pods/log`.",
	},
	Notes: slices.Concat([]string{
		"A task needs a name or a selector, and never scales every object of a kind. With a selector, a `name` or `namespace` that is null or empty is refused.",
		"A definition only names objects, and each of them that can be scaled is. The others, such as a Service in the same file, are left alone with a warning. The module reads all of them before the first write, and then scales and waits for one after another.",
		"The server checks `current_replicas` and `resource_version` too. If someone else scales the object between the read and the write, the module reads and decides again.",
		"# The wait\nThe task waits until the wanted number of pods are up to date and ready, and the controller counts no others. If the wait fails after a write, `changed` is true. A rerun waits again, also when its `current_replicas` or `resource_version` no longer holds.",
		"After a scale to 0, the task also waits until the pods are gone. If one outlasts its grace period by 15 seconds, as on a dead node, or a `wait_timeout` that the task gives, the task succeeds and a warning names it. With any other count, the surplus pods may still be stopping when the task ends.",
		"For a custom kind, the task waits until the subresource reports the wanted number, and the object is ready as `k8s` judges it. If the controller reports no number, only the second counts.",
	}, manifest.Notes, kube.ConnectionNotes),
	Causes: ready.Causes,
	Examples: `
- name: Stop an application before a migration, and wait until its pods are gone
  settle.infra.k8s_scale:
    kind: Deployment
    namespace: shop
    name: web
    replicas: 0

- name: Grow each worker pool that has two replicas
  settle.infra.k8s_scale:
    kind: StatefulSet
    namespace: shop
    label_selectors:
      - role=worker
    current_replicas: 2
    replicas: 4
    wait_timeout: 300
`,
}
