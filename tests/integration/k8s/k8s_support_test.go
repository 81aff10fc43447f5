package k8s_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"k8s.io/client-go/rest"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// manifestOf is the option definition, with each text as a document.
func manifestOf(documents ...string) lab.Args {
	return lab.Args{"definition": flow("%s", strings.Join(documents, "\n---\n"))}
}

// k8s runs the module k8s in the site's namespace.
func (s *site) k8s(args ...lab.Args) lab.Result {
	s.t.Helper()
	return s.run("k8s", s.here().With(args...))
}

// settles expects a change that check mode foresees, and after which nothing is left to write.
func (s *site) settles(args ...lab.Args) lab.Result {
	s.t.Helper()
	all := lab.Args{}.With(args...)
	s.proxy.Reset(nil)
	s.k8s(all, lab.CheckMode).Changed(s.t)
	s.expectNoWrite()
	result := s.k8s(all).Changed(s.t)
	s.proxy.Reset(nil)
	s.k8s(all).Unchanged(s.t)
	s.k8s(all, lab.CheckMode).Unchanged(s.t)
	s.expectNoWrite()
	return result
}

func (s *site) expectNoWrite() {
	s.t.Helper()
	if writes := s.writes(); len(writes) > 0 {
		s.t.Fatalf("%s %s was sent", writes[0].Method, writes[0].URL)
	}
}

func settingsYAML(name, fields string) string {
	return fmt.Sprintf(`{kind: ConfigMap, metadata: {name: %s}, %s}`, name, fields)
}

// settings makes a ConfigMap. metadata is more of its fields.
func (s *site) settings(name, metadata string) kube.Ref {
	s.t.Helper()
	return kubelab.RefOf(s.Create(s.t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, %s}, data: {a: "1"}}`,
		s.namespace, name, metadata))
}

// idleDeployment has no pods and the containers main and helper, and its controller has finished with it.
func (s *site) idleDeployment() kube.Ref {
	s.t.Helper()
	ref := kubelab.RefOf(s.Create(s.t, `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: web}, spec: {replicas: 0,
		selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [
		{name: main, image: "app:1", env: [{name: A, value: a}]}, {name: helper, image: "helper:1"}]}}}}`, s.namespace))
	s.Await(s.t, ref, `status.conditions.#(type=="Progressing").reason`, "NewReplicaSetAvailable")
	return ref
}

func containersPatch(containers string) lab.Args {
	return manifestOf(`{kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [` + containers + `]}}}}`)
}

// beforeFirst does something just before the first request that matches is passed on.
func (s *site) beforeFirst(matches func(lab.Request) bool, act func()) {
	act = sync.OnceFunc(act)
	s.beforeEach(matches, act)
}

func (s *site) beforeEach(matches func(lab.Request) bool, act func()) {
	s.proxy.Reset(func(request lab.Request) lab.Fault {
		if matches(request) {
			act()
		}
		return lab.Pass
	})
}

func isNoGet(request lab.Request) bool { return request.Method != http.MethodGet }

// behindFront leads the module through a server that may change a request, or answer it by giving a refusal.
func (s *site) behindFront(refusal func(*http.Request) (code int, reason, message string)) {
	target, err := url.Parse(s.Client.Server)
	lab.Must(s.t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.Transport, err = rest.TransportFor(s.Client.Config)
	lab.Must(s.t, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		code, reason, message := refusal(r)
		if code == 0 {
			forward.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(code)
		_, _ = fmt.Fprintf(w, `{"kind":"Status","metadata":{},"reason":%q,"message":%q}`, reason, message)
	}))
	s.t.Cleanup(front.Close)
	s.connection = lab.Args{"host": s.proxy.Front(s.t, front.URL, nil), "api_key": s.Token}
}
