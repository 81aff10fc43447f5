package kube

// ConnectionNotes go on the page of each module that embeds Connection.
var ConnectionNotes = []string{
	"# Connecting to Kubernetes\nThe module connects with the first of these that it has: `host` with credentials; `kubeconfig` or `context`; the pod's service account; `$KUBECONFIG` or `~/.kube/config`. The other connection options override what it finds there.",
	"If the task gives `kubeconfig`, `context`, or another `host` than `K8S_AUTH_HOST`, the module ignores the `K8S_AUTH_*` variables for the host, the credentials and TLS. Those for a proxy and for impersonation still apply. To mix the two, pass the variable's value as an option. A task that names another host fails if only the variables have credentials. Like `api_key`, a task's `username` and `password` replace every other login.",
	"Several kubeconfigs are merged as kubectl merges them, and a missing one is left out with a warning. A missing file before the one with the current context is an error in `kubeconfig`, unless the task gives `context`, but never in `$KUBECONFIG`.",
	"A kubeconfig may be UTF-8, or UTF-16 with a byte order mark. It may have up to 16 MiB, as may a certificate, key or token file. A vaulted one is decrypted in memory. No result shows its content: `invocation` has its path, and an error gives a line number or an entry's name.",
	"A credential plugin (`exec`) gets no terminal, so log in before the play. If it fails, or takes over 30 seconds, the message names it and quotes the end of its standard error. As in kubectl, `oidc` is the only `auth-provider`. Where logins are kept between tasks, a plugin's or an issuer's credential serves until it expires or is refused, and a plugin is asked again after any task of another collection.",
}
