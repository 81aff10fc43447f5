package kubelab

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"settle/pkg/kube"
	"settle/tests/lab"
)

var (
	serviceAccounts = kube.Resource{API: "api/v1", Plural: "serviceaccounts"}
	clusterRoles    = kube.Resource{API: "apis/rbac.authorization.k8s.io/v1", Plural: "clusterroles"}
)

// Unique is a name that no other test uses.
func Unique(prefix string) string {
	return prefix + "-" + strings.ToLower(rand.Text()[:8])
}

func parse(t lab.T, format string, args []any) kube.Object {
	t.Helper()
	text := format
	if len(args) > 0 {
		text = fmt.Sprintf(format, args...)
	}
	// Tabs may indent the lines of a flow-style document in Go source.
	converted, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(text, "\t", " ")))
	lab.Must(t, err)
	return kube.Parse(string(converted))
}

// Create makes an object from YAML, which is a format string when there are args.
func (c *Cluster) Create(t lab.T, manifest string, args ...any) kube.Object {
	t.Helper()
	object := parse(t, manifest, args)
	created, err := c.Client.Create(context.Background(), RefOf(object), object.Tree())
	lab.Must(t, err)
	return created
}

// RefOf is the address of an object that has its apiVersion and kind.
func RefOf(object kube.Object) kube.Ref {
	return Ref(object.Text("apiVersion"), object.Text("kind"), object.Text("metadata.namespace"), object.Name())
}

// customPlurals holds the plural of each kind that AwaitServed has seen, by its apiVersion and name.
var customPlurals sync.Map

// Ref is the address of an object, or with no name of a collection. An irregular plural is known after AwaitServed.
func Ref(apiVersion, kind, namespace, name string) kube.Ref {
	resource := kube.Resource{API: "apis/" + apiVersion, Plural: plural(kind)}
	if apiVersion == "v1" {
		resource.API = "api/v1"
	}
	if custom, known := customPlurals.Load([2]string{apiVersion, kind}); known {
		resource.Plural = custom.(string)
	}
	return resource.In(namespace).Named(name)
}

func plural(kind string) string {
	switch word := strings.ToLower(kind); {
	case word == "endpoints":
		return word
	case strings.HasSuffix(word, "s"):
		return word + "es"
	case strings.HasSuffix(word, "y") && !strings.HasSuffix(word, "ay") && !strings.HasSuffix(word, "ey"):
		return strings.TrimSuffix(word, "y") + "ies"
	default:
		return word + "s"
	}
}

// Patch applies a merge patch given as YAML.
func (c *Cluster) Patch(t lab.T, ref kube.Ref, patch string, args ...any) kube.Object {
	t.Helper()
	patched, err := c.Client.Patch(context.Background(), ref, kube.MergePatch, parse(t, patch, args).Tree())
	lab.Must(t, err)
	return patched
}

// Get reads an object, which may not exist.
func (c *Cluster) Get(t lab.T, ref kube.Ref) kube.Object {
	t.Helper()
	object, err := c.Client.Get(context.Background(), ref)
	lab.Must(t, err)
	return object
}

// Delete starts an object's deletion.
func (c *Cluster) Delete(t lab.T, ref kube.Ref) {
	t.Helper()
	_, err := c.Client.Delete(context.Background(), ref, c.Get(t, ref).UID())
	lab.Must(t, err)
}

// Await waits until the value at a gjson path of an object is the given text.
func (c *Cluster) Await(t lab.T, ref kube.Ref, path, want string) kube.Object {
	t.Helper()
	var object kube.Object
	lab.Eventually(t, fmt.Sprintf("%s of %s is %q", path, ref, want), func() bool {
		object = c.Get(t, ref)
		return object.Text(path) == want
	})
	return object
}

// Namespace makes a new namespace in which pods can be created.
func (c *Cluster) Namespace(t lab.T) string {
	t.Helper()
	name := c.Create(t, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, Unique("ns")).Name()
	c.Await(t, serviceAccounts.In(name).Named("default"), "metadata.name", "default")
	return name
}

// User makes a service account that has only the given RBAC rules, a YAML list, and returns its token.
func (c *Cluster) User(t lab.T, rules string) string {
	t.Helper()
	name := Unique("user")
	c.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: %s}`, name, rules)
	c.Create(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
		roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
		subjects: [{kind: ServiceAccount, namespace: default, name: %[1]s}]}`, name)
	account := c.Create(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: %s}}`, name)

	// The authorizer learns of the binding a moment later.
	first := parse(t, rules, nil).Get("0")
	lab.Eventually(t, "the role is in force", func() bool {
		return c.Create(t, `{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview,
			spec: {user: "system:serviceaccount:default:%s", resourceAttributes: {group: %q, resource: %q, verb: %q}}}`,
			name, first.Get("apiGroups.0").String(), first.Get("resources.0").String(), first.Get("verbs.0").String()).Get("status.allowed").Bool()
	})
	request := lab.Args{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": lab.Args{}}
	issued, err := c.Client.Create(context.Background(), RefOf(account).Sub("token"), request)
	lab.Must(t, err)
	return issued.Text("status.token")
}
