// Package k8s_test runs k8s and its family on a real control plane, whose pods the lab's kubelet runs.
package k8s_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"settle/cmd/bundle/catalog"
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

var sharedCluster = lab.Shared(kubelab.StartWorkloads)

// site is one test's namespace, which modules reach through a proxy.
type site struct {
	*kubelab.Workloads
	t         *testing.T
	namespace string
	proxy     *lab.Proxy
	// connection is an admin's, through the proxy. It names no namespace, since some modules take none.
	connection lab.Args
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return siteOn(t, sharedCluster(t))
}

func siteOn(t *testing.T, cluster *kubelab.Workloads) *site {
	s := &site{Workloads: cluster, t: t, namespace: cluster.Namespace(t), proxy: lab.NewProxy(t)}
	s.connection = cluster.Through(t, s.proxy)
	return s
}

// here is the option that names the site's namespace.
func (s *site) here() lab.Args { return lab.Args{"namespace": s.namespace} }

// as is a user who has only the given RBAC rules, the inside of a YAML list.
func (s *site) as(rules string) lab.Args { return lab.Args{"api_key": s.User(s.t, "["+rules+"]")} }

func (s *site) module(name string) ansible.Module {
	s.t.Helper()
	all := catalog.All()
	i := slices.IndexFunc(all, func(module ansible.Module) bool { return module.Name == name })
	if i < 0 {
		s.t.Fatalf("the catalog has no module %s", name)
	}
	return all[i]
}

func (s *site) run(module string, args ...lab.Args) lab.Result {
	s.t.Helper()
	return lab.Execute(s.t, s.module(module), s.connection.With(args...))
}

// refuses expects a failure before any write.
func (s *site) refuses(module string, args lab.Args, op string, phrases ...string) lab.Result {
	s.t.Helper()
	s.proxy.Reset(nil)
	result := s.run(module, args).Failed(s.t, op, phrases...).Expect(s.t, lab.Args{"changed": false})
	if len(s.writes()) > 0 {
		s.t.Fatalf("%v was written", args)
	}
	return result
}

// writes lists those since the proxy's last Reset. A dry run is none.
func (s *site) writes() []lab.Request {
	return slices.DeleteFunc(s.proxy.Requests(), func(request lab.Request) bool { return !kubelab.IsWrite(request) })
}

// running is a module in the background, which logs each request.
type running struct {
	finish func() lab.Result
	t      *testing.T
	log    string
}

func (s *site) launch(module string, args ...lab.Args) running {
	r := running{t: s.t, log: lab.WriteFile(s.t, filepath.Join(s.t.TempDir(), "log"), "")}
	r.finish = lab.Background(s.t, s.module(module), s.connection.With(args...).With(lab.Args{"log_file": r.log, "_ansible_verbosity": 3}))
	return r
}

// start returns once the module has opened a watch.
func (s *site) start(module string, args ...lab.Args) running {
	s.t.Helper()
	r := s.launch(module, args...)
	r.awaitLog("watch=true")
	return r
}

func (r running) awaitLog(text string) {
	r.t.Helper()
	lab.Eventually(r.t, "the log says "+text, func() bool {
		log := lab.ReadFile(r.t, r.log)
		if !strings.Contains(log, text) && strings.Contains(log, "msg=finished") {
			r.t.Fatalf("the run ended before %q: %s\n%s", text, r.finish().Raw, log)
		}
		return strings.Contains(log, text)
	})
}

// ref is the address of an object in the site's namespace.
func (s *site) ref(apiVersion, kind, name string) kube.Ref {
	return kubelab.Ref(apiVersion, kind, s.namespace, name)
}

// now is an object as the server has it, for Expect.
func (s *site) now(ref kube.Ref) lab.Result { return lab.Result{Result: s.Get(s.t, ref).Result} }

// workload describes a pod, or those of a Deployment. Each field may be left out. All but image are YAML fields to add.
type workload struct{ image, container, spec, annotations string }

// template is the fields of a pod that has the label app=name and the container main. metadata is more of its fields.
func (w workload) template(name, metadata string) string {
	if w.image == "" {
		w.image = "app:1"
	}
	return fmt.Sprintf(`metadata: {labels: {app: %s}, annotations: {%s}, %s}, spec: {containers: [{name: main, image: %q, %s}], %s}`,
		name, w.annotations, metadata, w.image, w.container, w.spec)
}

func (s *site) podYAML(name string, w workload) string {
	return flow(`{apiVersion: v1, kind: Pod, %s}`, w.template(name, fmt.Sprintf("namespace: %s, name: %s", s.namespace, name)))
}

func (s *site) deploymentYAML(name string, replicas int, w workload) string {
	return flow(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: %s},
		spec: {replicas: %d, selector: {matchLabels: {app: %[2]s}}, template: {%[4]s}}}`, s.namespace, name, replicas, w.template(name, ""))
}

// flow formats flow-style YAML whose lines are indented by tabs, as in Go source.
func flow(format string, args ...any) string {
	return strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", " ")
}

// pod makes one, and does not wait for it.
func (s *site) pod(name string, w workload) kube.Ref {
	s.t.Helper()
	return kubelab.RefOf(s.Create(s.t, s.podYAML(name, w)))
}

// deployment makes one, and does not wait for it.
func (s *site) deployment(name string, replicas int, w workload) kube.Ref {
	s.t.Helper()
	return kubelab.RefOf(s.Create(s.t, s.deploymentYAML(name, replicas, w)))
}

// awaitEvent waits for an event about an object, so that a short time-out finds it.
func (s *site) awaitEvent(ref kube.Ref, reason string) {
	s.t.Helper()
	lab.Eventually(s.t, "there is the event "+reason, func() bool {
		events, _, err := kube.List(s.t.Context(), s.Client, kube.EventsOf(s.Get(s.t, ref)), kube.Whole)
		lab.Must(s.t, err)
		return slices.ContainsFunc(events, func(event kube.Object) bool { return event.Text("reason") == reason })
	})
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

func cause(word string) lab.Args { return lab.Args{"diagnosis.cause": word} }
