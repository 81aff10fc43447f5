package k8sexec

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_exec", Group: "k8s",
	Summary: "Run a command in a pod",
	Description: []string{
		"Runs a command in a container, and returns its output and exit code. It is a drop-in for `kubernetes.core.k8s_exec`.",
		"A task whose command has started is changed. It fails if the exit code is not 0. If the connection is lost, it fails with the output so far and the outcome `unknown`, and the module never starts the command a second time.",
		"Check mode reads the pod and runs nothing. If the pod does not exist or the container is not running, it predicts a change, with a warning.",
	},
	Privileges: ansible.Rights{
		"The user needs `get` on `pods/exec`, and also `create` where the API server asks that of a WebSocket. Without `get` on `pods`, a pod with several containers needs `container`.",
	},
	Notes: slices.Concat([]string{
		"The module has no time limit of its own. It ends at the task's `timeout`, or once the server has answered no ping for about 30 seconds. Kubernetes cannot stop a command, so that may go on in the pod; use the `timeout` program there if it must not.",
		"The command gets no input and no terminal. The module keeps the first 32 MiB of each stream. With more, it lets the command finish and then fails. Each byte that is not UTF-8 becomes U+FFFD, so fetch binary data with `k8s_cp`.",
		"The module asks for version 4 of the exec protocol, and for version 5 only if a node or a gateway refuses that. In version 5 the API server reports a lost node as the exit code 0, as it does to kubectl.",
		"If the runtime cannot start the program, the task fails unchanged with the runtime's message and no `rc`. Some runtimes report that as an exit code instead.",
	}, kube.ConnectionNotes),
	Causes: []ansible.Cause{
		{Name: "exit_code", Meaning: "The command ended with another code than 0, which `rc` gives."},
		{Name: "output_too_long", Meaning: "The command ran to its end, but `stdout` or `stderr` has only the first 32 MiB."},
	},
	Examples: `
- name: Migrate the database, within ten minutes
  settle.infra.k8s_exec:
    namespace: shop
    pod: web-0
    container: app
    command: ./manage.py migrate --no-input
  timeout: 600

- name: Look for a flag, and take its absence as an answer
  settle.infra.k8s_exec:
    namespace: shop
    pod: web-0
    command: sh -c 'test -e "$HOME/seeded"'
  register: seeded
  changed_when: false
  failed_when: seeded.rc | default(2) not in [0, 1]
`,
}
