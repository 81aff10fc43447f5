package k8s

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/manifest"
	"settle/pkg/kube/ready"
)

var docs = ansible.Docs{
	Name:    "k8s",
	Group:   "k8s",
	Summary: "Create, change or delete Kubernetes objects of any kind, and wait for them",
	Description: []string{
		"Takes objects from a definition, a file, a URL or a template, and writes them in order. It is a drop-in for `kubernetes.core.k8s`, and needs no Python SDK.",
		"It tries each update as a dry run, and writes only on a difference. `changed` counts only this task's writes, on failure too.",
		"With `wait`, each object is ready before the next is written, and a failed wait names its cause.",
		"A Secret's values never appear in the diff, the invocation or a message. `result` keeps its `data`.",
	},
	Privileges: ansible.Rights{
		"`get` on each kind, and `create`, `patch`, `update` (for `force`) or `delete` as the task needs. A dry run needs the same right as its write.",
		"`list` to delete by `label_selectors` or `delete_all`.",
		ready.Privileges,
	},
	Notes: slices.Concat([]string{
		"# Order and failures\nThe task reads all definitions first. It writes nothing if one cannot be parsed, or lacks its kind, its name or a built-in kind's namespace. If the server refuses an object, the earlier ones stay, and `result.results` has them. `continue_on_error` passes over the failure of one object, but not over a text that cannot be parsed, a failed `validate` or a missing connection.",
		"With `wait`, an object that names something which a later definition makes is waited for at the end. That covers ConfigMaps, Secrets, claims, ServiceAccounts, Services and classes, and a claim's volume. `wait_timeout` applies to each object.",
		"After it writes a CustomResourceDefinition, the task waits until the kind is served: for `wait_timeout` if a later definition needs it, and otherwise for 10 seconds, after which it warns. With `wait`, it waits for any kind that the cluster lacks.",
		"With `state: present`, an object that is being deleted is waited for, up to `wait_timeout` and even without `wait`, and then made again. To change such an object, use `state: patched`, or a definition that removes its finalizers.",
		"# Updates\nBy default the definition is a patch: a field that it leaves out stays, and a null removes one, or leaves it out of a new object. Built-in kinds merge lists such as containers by key, and custom kinds replace them. If the server refuses the merged object, the task replaces the lists instead, but only if that drops no item and no field of a container. A Service's port can thus get a new number.",
		"`force` replaces the object. It keeps only what a controller would put back at once: the revision of a Deployment or DaemonSet, and the finalizers under `kubernetes.io/`.",
		"A ClusterRole with an `aggregationRule` gets its `rules` from a controller, so the task ignores those of the definition.",
		"A write carries the version that the task has read, unless the definition has its own. If someone else was faster, the task starts over, or goes on if only the status has moved. If a webhook or an extension's server refuses dry runs, the task writes, and sees from the reply whether anything changed.",
		"With `generate_name`, the task picks the random name itself, so that it can tell after a lost reply whether the object was made.",
		"# Apply\n`apply` keeps the definition in the annotation `kubectl.kubernetes.io/last-applied-configuration`, and reads what kubectl or kubernetes.core has left there. It removes the fields and list items that have left the definition, and keeps those of others. For a Secret the annotation has only the keys. For a definition over 248 KiB it has only the names of the fields, and if those do not fit either, use `server_side_apply`.",
		"With `server_side_apply`, a new owner of a field is a change even if its value stays. A Secret's `stringData` is sent as `data`, so that a key which leaves it is removed. The option has no effect, and the task warns, beside `apply: false`, or without `apply` beside `force`, `merge_type` or `generate_name`.",
		"# Deleting\nAn object that is already being deleted, or whose kind the cluster does not have, is no change. A kind under a wrong version or spelling fails. With a name and `label_selectors`, an object that does not match stays.",
		"With no name, `label_selectors` deletes the matches in the namespace, or in all namespaces if the task leaves `namespace` out. `delete_all` needs the namespace of a namespaced kind, and without selectors refuses one for any other kind. Both refuse a name, namespace, selector or definition that is empty or null.",
		"# Check mode\nCheck mode sends each write as a dry run, and does not wait. If an earlier definition makes the namespace, the kind or the object itself, the task predicts the change from the definition. It does the same, with a warning, for a missing `src`, namespace, kind, ServiceAccount, role or class that an earlier task may make.",
	}, manifest.Notes, manifest.TemplateNotes, ready.Notes, kube.ConnectionNotes),
	Causes: ready.Causes,
	Examples: `
- name: Make a namespace
  settle.infra.k8s:
    kind: Namespace
    name: shop

- name: Apply a manifest, and wait until each object is ready
  settle.infra.k8s:
    src: shop.yml
    namespace: shop
    apply: true
    wait: true

- name: Change one container's image, and wait for the rollout
  settle.infra.k8s:
    state: patched
    kind: Deployment
    name: web
    namespace: shop
    resource_definition:
      spec:
        template:
          spec:
            containers:
              - name: web
                image: registry.example.com/web:2.1
    wait: true

- name: Have the server apply a template
  settle.infra.k8s:
    template: shop.yml.j2
    server_side_apply:
      field_manager: ansible

- name: Delete an application's Jobs with their pods, and wait until they are gone
  settle.infra.k8s:
    state: absent
    kind: Job
    namespace: shop
    label_selectors: [app=web]
    delete_options:
      propagationPolicy: Foreground
    wait: true`,
}
