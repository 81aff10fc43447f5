package k8sjsonpatch

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/ready"
)

var docs = ansible.Docs{
	Name: "k8s_json_patch", Group: "k8s",
	Summary: "Apply a JSON patch to a Kubernetes object",
	Description: []string{
		"Applies the operations of RFC 6902 to one object, all of them or none. The server tries the patch in a dry run first, and the module writes only if the patch changes something.",
		"It takes the options of `kubernetes.core.k8s_json_patch`.",
	},
	Privileges: ansible.Rights{"`get` and `patch` on the object, in check mode too.", "Optional, for a wait: `list` and `watch` on the kind. The notes say what its diagnosis reads."},
	Notes: slices.Concat([]string{
		"A patch is applied anew by each run. So one that appends to a list appends again, and one that removes a path fails the second time, with `status: 422`. A `test` operation that does not hold fails in the same way. The message names the operation.",
		"Within one run the patch is applied once at most. If the reply is lost, the module reads the object to learn what happened, and does not send the patch again.",
		"The write holds only while the fields that the patch touches are as the module read them. Otherwise the module starts over, for up to 30 seconds. Others' writes to other fields, such as the status, neither delay it nor count as a change.",
		"In a path, write a `/` within a key as `~1`, and a `~` as `~0`. A patch may have 3,000 operations.",
		"Most kinds keep their `status` in a subresource, and the server ignores a patch of it. The task then fails, with nothing written.",
		"For a Secret, the values in `patch` and in the object stay out of `invocation`, `diff` and `msg`. `result` has `data`, unless `hidden_fields` names it.",
	}, ready.Notes, kube.ConnectionNotes),
	Causes: ready.Causes,
	Examples: `
- name: Give a container another image, if it is still the first, and wait for the rollout
  settle.infra.k8s_json_patch:
    kind: Deployment
    namespace: shop
    name: web
    patch:
      - {op: test, path: /spec/template/spec/containers/0/name, value: web}
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "nginx:1.29"}
    wait: true

- name: Set a label whose key has a slash
  settle.infra.k8s_json_patch:
    kind: Node
    name: worker-1
    patch:
      - {op: add, path: /metadata/labels/topology.kubernetes.io~1zone, value: east}
`,
}
