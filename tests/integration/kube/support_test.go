// Package kube_test runs kubevirt_pvc and kubevirt_datavolume on a real control plane. The tests play the provisioner, the resizer and CDI.
package kube_test

import (
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/cmd/bundle/catalog"
	claimmodule "settle/modules/kubevirt_pvc"
	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them than there are cores can overlap.
	_ = flag.Set("test.parallel", "8")
	lab.Main(m, catalog.All()...)
}

var sharedCluster = lab.Shared(func(t lab.T) *kubelab.Cluster { return kubelab.Start(t, kubelab.Options{Scheduler: true}) })

var (
	oneGi  = lab.Args{"size": "1Gi", "access_modes": []string{"ReadWriteOnce"}}
	absent = lab.Args{"state": "absent"}
	noWait = lab.Args{"wait": false}
	// briefly is for a wait that will time out on what is already true.
	briefly = lab.Args{"wait_timeout": 2}
)

// claim is one test's claim, in a namespace of its own, which the module reaches through a proxy.
type claim struct {
	*kubelab.Cluster
	t      *testing.T
	ref    kube.Ref
	proxy  *lab.Proxy
	args   lab.Args
	module ansible.Module
}

func newClaim(t *testing.T) *claim {
	t.Parallel()
	return claimOn(t, sharedCluster(t))
}

func claimOn(t *testing.T, cluster *kubelab.Cluster) *claim {
	c := &claim{Cluster: cluster, t: t, ref: kube.Claims.In(cluster.Namespace(t)).Named("data"), proxy: lab.NewProxy(t), module: claimmodule.Module}
	c.args = cluster.Through(t, c.proxy).With(lab.Args{"namespace": c.ref.Namespace, "name": c.ref.Name, "wait_timeout": 90})
	return c
}

// named is another claim in the same namespace.
func (c *claim) named(name string) *claim {
	other := *c
	other.ref, other.args = c.ref.Named(name), c.args.With(lab.Args{"name": name})
	return &other
}

func (c *claim) run(args ...lab.Args) lab.Result {
	c.t.Helper()
	return lab.Execute(c.t, c.module, c.args.With(args...))
}

// refuses expects a failure before any write.
func (c *claim) refuses(args lab.Args, op string, phrases ...string) lab.Result {
	c.t.Helper()
	c.proxy.Reset(nil)
	result := c.run(args).Failed(c.t, op, phrases...).Expect(c.t, lab.Args{"changed": false})
	if slices.ContainsFunc(c.proxy.Requests(), isWrite) {
		c.t.Fatalf("%v was written", args)
	}
	return result
}

// waiting is a run whose watch on the claim is open.
type waiting struct {
	finish func() lab.Result
	t      *testing.T
	log    string
}

func (c *claim) start(args ...lab.Args) waiting {
	c.t.Helper()
	w := c.launch(args...)
	w.awaitLog("metadata.name%3Ddata&resourceVersion")
	return w
}

// launch starts a run that logs each request.
func (c *claim) launch(args ...lab.Args) waiting {
	w := waiting{t: c.t, log: lab.WriteFile(c.t, filepath.Join(c.t.TempDir(), "log"), "")}
	w.finish = lab.Background(c.t, c.module, c.args.With(args...).With(lab.Args{"log_file": w.log, "_ansible_verbosity": 3}))
	return w
}

func (w waiting) hasLogged(text string) bool { return strings.Contains(lab.ReadFile(w.t, w.log), text) }

func (w waiting) awaitLog(text string) {
	w.t.Helper()
	lab.Eventually(w.t, "the log says "+text, func() bool {
		log := lab.ReadFile(w.t, w.log)
		if !strings.Contains(log, text) && strings.Contains(log, "msg=finished") {
			w.t.Fatalf("the run ended before %q: %s\n%s", text, w.finish().Raw, log)
		}
		return strings.Contains(log, text)
	})
}

func (c *claim) bound(class string) *claim {
	c.BoundClaim(c.t, c.ref, class)
	return c
}

func (c *claim) provision(class string) { c.ReserveVolume(c.t, c.ref, class) }

func (c *claim) now() lab.Result { return lab.Result{Result: c.Get(c.t, c.ref).Result} }

// pod makes a pod that mounts the claim. fields are more YAML fields of its spec.
func (c *claim) pod(name, fields string) kube.Ref {
	return kubelab.RefOf(c.Create(c.t, `{apiVersion: v1, kind: Pod, metadata: {namespace: %s, name: %s},
		spec: {terminationGracePeriodSeconds: 0, containers: [{name: main, image: none, volumeMounts: [{name: v, mountPath: /v}]}],
		volumes: [{name: v, persistentVolumeClaim: {claimName: %s}}], %s}}`, c.ref.Namespace, name, c.ref.Name, fields))
}

// awaitEvent waits for the controllers to speak, so that a short time-out finds what they said.
func (c *claim) awaitEvent(reason string) {
	c.t.Helper()
	lab.Eventually(c.t, "there is the event "+reason, func() bool {
		events, _, err := kube.List(c.t.Context(), c.Client, kube.EventsOf(c.Get(c.t, c.ref)), kube.Whole)
		lab.Must(c.t, err)
		return slices.ContainsFunc(events, func(event kube.Object) bool { return event.Text("reason") == reason })
	})
}

// as is a user who may do anything to claims, and has the given RBAC rules besides.
func (c *claim) as(rules string) lab.Args {
	return lab.Args{"api_key": c.User(c.t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: ["*"]}, `+rules+`]`)}
}

// expectWarning wants one warning that has all the phrases.
func expectWarning(t *testing.T, result lab.Result, phrases ...string) {
	t.Helper()
	for _, warning := range result.Get("warnings").Array() {
		if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(warning.Str, phrase) }) {
			return
		}
	}
	t.Fatalf("no warning has %q: %s", phrases, result.Get("warnings"))
}

func class(name string) lab.Args   { return lab.Args{"storage_class_name": name} }
func outcome(word string) lab.Args { return lab.Args{"failed": false, "outcome": word} }
func cause(word string) lab.Args   { return lab.Args{"diagnosis.cause": word} }

var isWrite = kubelab.IsWrite

func isWatch(request lab.Request) bool { return request.URL.Query().Has("watch") }
