package k8scp

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

var docs = ansible.Docs{
	Name: "k8s_cp", Group: "k8s",
	Summary: "Copy files and folders to and from a pod",
	Description: []string{
		"Copies a file, a folder or a text into a container, or a file or a folder out of one. It is a drop-in for `kubernetes.core.k8s_cp`.",
		"The copy streams, so memory does not grow with its size. It arrives under a temporary name and is moved into place once it is whole, so a failed task leaves no half file. A task that has copied is always changed.",
		"Check mode looks at the paths on both sides and writes nothing. If the pod or the source does not exist, or the container is not running, it predicts a change, with a warning.",
	},
	Privileges: ansible.Rights{
		"The user needs `get` on `pods/exec`, and also `create` where the API server asks that of a WebSocket. Without `get` on `pods`, a pod with several containers needs `container`.",
	},
	Notes: slices.Concat([]string{
		"# Where the copy lands\nIf the destination is a folder, the source goes inside it under its own name. A source folder whose path ends in `/` gives only its entries. Otherwise the copy takes the destination's name, and the module makes the folders above it. A folder is merged with one that exists, and nothing is deleted.",
		"A file does not replace a folder, nor a folder a file. The module checks all of a copy for that before it moves any of it.",
		"# Owners, modes and links\nAn upload gets its local modes, and its local owners if the container runs as root. With `no_preserve` it belongs to the container's user, under that user's umask. `content` makes a file of that user with mode `0600`. A download gets the pod's modes under the local umask, and no setuid, setgid or sticky bit.",
		"With `no_preserve`, with `content` and in a download, a file that is replaced keeps its mode, and its owner if the user may give it that. A folder that exists keeps both. The owner of a new folder can always write to it.",
		"The module follows a source that is a link, and copies the links within a folder as links. It leaves out pipes, sockets and devices, with a warning. An upload replaces a link where a file comes, and follows a link to a folder where a folder comes. If that link leads out of `remote_path`, the task fails unchanged; only a container without `sh` cannot tell.",
		"A download follows `local_path` if that is a link, and writes through no link below it. It fails on a name that leads out of the destination, and leaves out a link that may, with a warning.",
		"# Failures\nThe module has no time limit of its own. It ends at the task's `timeout`, or when the connection dies. A server that falls silent is given up after 30 to 90 seconds. The old files stay until the whole copy has arrived, so the destination needs room for both.",
		"Where a node or a gateway refuses version 4 of the exec protocol, the module uses version 5, in which the API server reports a lost node as a success. A copy of a file may then be cut unnoticed, but only if the container has no `sh`.",
		"A file that is a mount point, or lies in a folder that is not writable, cannot be renamed over. The module then writes it in place from the whole copy, keeps its owner and mode, and puts the old content back if that fails.",
		"If the container or the module is killed outright, or the node has not yet noticed a lost connection, a folder named `.settle-*` may stay beside the destination. It can be deleted.",
		"# What the container needs\nAn upload needs `tar`, from GNU or BusyBox, and uses `sh`, `mkdir`, `mv` and `rm` if all are there. Without those it places each file by a hard link, cannot write to a mount point, gives existing folders the local modes, and keeps no old mode. Keeping an old mode takes `stat`, `chmod` and `chown`, and writing in place takes `cat`. Before Kubernetes 1.30, BusyBox's `tar` needs those four programs and `head`.",
		"A download of a file needs `cat`, and one of `sh`, `test`, `find` and `tar`. A folder needs `tar`, or else `cat` with `sh` or `find`. Without `tar` each file takes a request, modes are not copied, and links are left out, except that `sh` copies a link to a file as that file.",
	}, kube.ConnectionNotes),
	Examples: `
- name: Put the seed data into /var/lib/shop/seed
  settle.infra.k8s_cp:
    namespace: shop
    pod: web-0
    local_path: seed
    remote_path: /var/lib/shop
    no_preserve: true

- name: Write a flag
  settle.infra.k8s_cp:
    namespace: shop
    pod: web-0
    container: app
    content: "read only\n"
    remote_path: /run/shop/mode

- name: Fetch a dump, within an hour
  settle.infra.k8s_cp:
    namespace: shop
    pod: db-0
    state: from_pod
    remote_path: /tmp/shop.dump
    local_path: /srv/backup/shop.dump
  timeout: 3600
`,
}
