package k8s_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/lists"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// behind gives the options of a front before the site's proxy. It may edit a request, or answer it and return true.
func (s *site) behind(answers func(http.ResponseWriter, *http.Request) bool) lab.Args {
	target, err := url.Parse(s.connection["host"].(string))
	lab.Must(s.t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.proxy.CA.Pool()}}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !answers(w, r) {
			forward.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(front.Close)
	return lab.Args{"host": front.URL}
}

// withoutAggregation is a server before 1.30, on which the discovery of one API answers 500.
func (s *site) withoutAggregation(broken string) lab.Args {
	return s.behind(func(w http.ResponseWriter, r *http.Request) bool {
		r.Header.Set("Accept", "application/json")
		if r.URL.Path == "/apis/"+broken {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return r.URL.Path == "/apis/"+broken
	})
}

// serveKind defines a kind in v1 of a group, and returns once both forms of discovery have it.
func (s *site) serveKind(group, kind, scope string) kube.Ref {
	s.t.Helper()
	definition := kubelab.RefOf(s.Create(s.t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %[1]ss.%[2]s}, spec: {group: %[2]s, scope: %[4]s, names: {plural: %[1]ss, kind: %[3]s, listKind: %[3]sItems, shortNames: [%[1]sx]},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`, strings.ToLower(kind), group, kind, scope))
	s.awaitKind(group, kind, true)
	return definition
}

func (s *site) finder() *kinds.Finder { return kinds.NewFinder(&kube.Session{Client: s.Client}) }

func (s *site) awaitKind(group, kind string, served bool) {
	s.t.Helper()
	lab.Eventually(s.t, "discovery follows the definition", func() bool {
		apis, err := s.finder().All(s.t.Context())
		lab.Must(s.t, err)
		api := lists.First(apis, func(api kinds.API) bool { return api.Group == group })
		own, _ := s.Client.ReadText(s.t.Context(), kube.Request{Ref: kube.Resource{API: "apis/" + group + "/v1"}.In("")})
		return api.Down == nil && strings.Contains(string(own), `"`+kind+`"`) == served &&
			slices.ContainsFunc(api.Kinds, func(k kinds.Kind) bool { return k.Name == kind }) == served
	})
}

func uniqueGroup() string { return kubelab.Unique("group") + ".lab.test" }

// expectAsked checks how many requests were made since the last check.
func (s *site) expectAsked(want int) {
	s.t.Helper()
	if got := s.proxy.Requests(); len(got) != want {
		s.t.Fatalf("want %d requests, got %v", want, lists.Map(got, func(r lab.Request) string { return r.URL.String() }))
	}
	s.proxy.Reset(nil)
}

func namesAre(names ...string) lab.Args {
	return lab.Args{"failed": false, "changed": false, "api_found": true, "resources.#.metadata.name": append([]string{}, names...)}
}

var kindNotServed = lab.Args{"failed": false, "api_found": false, "resources": []string{}}

func TestBuiltInKindsAreAsTheServerHasThem(t *testing.T) {
	s := newSite(t)
	apis, err := s.finder().All(t.Context())
	lab.Must(t, err)
	outline := func(k kinds.Kind) string {
		return fmt.Sprint(k.Resource, k.APIVersion(), k.Name, k.Singular, k.Namespaced)
	}
	var served []string
	for _, api := range apis {
		served = append(served, lists.Map(api.Kinds, outline)...)
	}
	for _, kind := range kinds.BuiltIn() {
		if !slices.Contains(served, outline(kind)) {
			t.Errorf("the server does not have %s", outline(kind))
		}
	}
}

func TestKindsAreFoundByEachNameInFewRequests(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 0, workload{})
	for _, c := range []struct {
		version, kind string
		requests      int
	}{
		{"v1", "Deployment", 1}, {"apps/v1", "Deployment", 1}, {"apps/v1", "deployments", 1}, {"v1", "deployment", 1},
		{"apps/v1", "deploy", 2}, {"v1", "deploy", 3}, {"apps/v1", "DeploymentList", 5}, {" apps/v1", "Deployment\n", 1},
	} {
		s.run("k8s_info", s.here(), lab.Args{"api_version": c.version, "kind": c.kind, "name": "web"}).
			Expect(t, namesAre("web").With(lab.Args{"resources.0.kind": "Deployment", "resources.0.apiVersion": "apps/v1"}))
		s.expectAsked(c.requests)
	}
	s.run("k8s_info", lab.Args{"kind": "ns", "name": s.namespace, "namespace": "ignored"}).Expect(t, namesAre(s.namespace))
	s.expectAsked(2)
	s.run("k8s_info", s.here(), lab.Args{"kind": "Deployment", "name": "none"}).Expect(t, namesAre())
	s.expectAsked(1)
	s.refuses("k8s_info", lab.Args{"kind": "Pod", "api_version": "../../healthz"}, "validate", "is not an API version")
}

func TestAVersionAloneSearchesEveryGroup(t *testing.T) {
	s := newSite(t)
	first, second := uniqueGroup(), uniqueGroup()
	s.serveKind(first, "Sprocket", "Namespaced")
	s.serveKind(first, "SprocketList", "Namespaced")
	s.serveKind(first, "Lease", "Namespaced")
	for _, kind := range []string{"Sprocket", "SprocketList", "Lease"} {
		s.Create(t, `{apiVersion: %s/v1, kind: %s, metadata: {namespace: %s, name: %s}}`, first, kind, s.namespace, strings.ToLower(kind))
	}
	for kind, want := range map[string][]string{"Sprocket": {"sprocket"}, "sprocketx": {"sprocket"}, "SprocketList": {"sprocketlist"}, "Lease": {}} {
		s.run("k8s_info", s.here(), lab.Args{"kind": kind}).Expect(t, namesAre(want...))
	}
	s.serveKind(second, "Sprocket", "Namespaced")
	s.refuses("k8s_info", lab.Args{"kind": "Sprocket"}, "validate", "several groups", first+"/v1", second+"/v1")
}

func TestAnUnknownKindIsNotFoundAndAMisnamedOneWarns(t *testing.T) {
	s := newSite(t)
	for _, version := range []string{"v1", "none.lab.test/v7"} {
		s.run("k8s_info", lab.Args{"kind": "Nonesuch", "api_version": version}).Expect(t, kindNotServed.With(lab.Args{
			"warnings": nil, "msg": "Nothing was found, since the cluster has no kind Nonesuch in " + version + ".",
		}))
		s.expectAsked(2)
	}
	for _, version := range []string{"apps/v1beta1", "extensions/v1beta1", "v1beta1"} {
		result := s.run("k8s_info", lab.Args{"kind": "Deployment", "api_version": version}).Expect(t, kindNotServed)
		expectWarning(t, result, "it has Deployment in apps/v1")
	}
	expectWarning(t, s.run("k8s_info", lab.Args{"kind": "Configmap"}).Expect(t, kindNotServed), "it has ConfigMap in v1")
}

func TestAWorkerKeepsDiscoveryAndFollowsAKindThatMoves(t *testing.T) {
	s := newSite(t)
	group, worker := uniqueGroup(), lab.StartWorker(t)
	args := s.connection.With(s.here(), lab.Args{"api_version": group + "/v1", "kind": "Mover", "name": "one"})
	remove := func(definition kube.Ref) {
		s.Delete(t, definition)
		s.Await(t, definition, "metadata.name", "")
		s.awaitKind(group, "Mover", false)
	}
	worker.Run(t, "k8s_info", args).Expect(t, kindNotServed)
	s.expectAsked(2)

	definition := s.serveKind(group, "Mover", "Namespaced")
	s.Create(t, `{apiVersion: %s/v1, kind: Mover, metadata: {namespace: %s, name: one}}`, group, s.namespace)
	for _, requests := range []int{2, 1} {
		worker.Run(t, "k8s_info", args).Expect(t, namesAre("one"))
		s.expectAsked(requests)
	}

	remove(definition)
	s.serveKind(group, "Mover", "Cluster")
	s.Create(t, `{apiVersion: %s/v1, kind: Mover, metadata: {name: one}}`, group)
	worker.Run(t, "k8s_info", args).Expect(t, namesAre("one").With(lab.Args{"resources.0.metadata.namespace": nil}))
	s.expectAsked(3)

	// Each host is a login of its own, which remembers the kind. One loses its rights with the definition.
	var revoked atomic.Bool
	args["namespace"] = nil
	waiting := args.With(s.withoutAggregation("none"), lab.Args{"wait": true, "wait_timeout": 2})
	limited := args.With(s.behind(func(w http.ResponseWriter, r *http.Request) bool {
		refused := revoked.Load() && strings.Contains(r.URL.Path, "/movers")
		if refused {
			w.WriteHeader(http.StatusForbidden)
		}
		return refused
	}))
	for _, login := range []lab.Args{waiting, limited} {
		worker.Run(t, "k8s_info", login.With(lab.Args{"wait_timeout": 60})).Expect(t, namesAre("one"))
	}
	remove(definition)
	revoked.Store(true)
	worker.Run(t, "k8s_info", args).Expect(t, kindNotServed)
	worker.Run(t, "k8s_info", limited).Expect(t, kindNotServed)
	worker.Run(t, "k8s_info", waiting).Failed(t, "wait").Expect(t, cause("kind_missing"))
}

func TestOneGroupsFaultHidesNoOtherGroupOfAnOldServer(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 0, workload{})
	old := s.withoutAggregation("storage.k8s.io/v1").With(s.here())
	s.run("k8s_info", old, lab.Args{"kind": "deploy"}).Expect(t, namesAre("web"))
	s.run("k8s_info", old, lab.Args{"kind": "Nonesuch"}).Failed(t, "lookup", "cannot tell", "storage.k8s.io/v1 does not answer", "500")
	expectWarning(t, s.run("k8s_info", old, lab.Args{"kind": "Deployment", "api_version": "apps/v1beta1"}), "it has Deployment in apps/v1")
	s.proxy.Reset(nil)
	s.run("k8s_info", old, lab.Args{"kind": "Nonesuch", "api_version": "none.lab.test/v1"}).Expect(t, kindNotServed)
	s.expectAsked(2)

	described, aggregated := s.run("k8s_cluster_info", s.withoutAggregation("storage.k8s.io/v1")), s.run("k8s_cluster_info")
	expectWarning(t, described, "storage.k8s.io/v1 does not answer")
	for _, api := range []string{"apis.apps/v1", "apis.autoscaling/v1", "apis.autoscaling/v2"} {
		described.Expect(t, lab.Args{api: aggregated.Get(api).Value()})
	}
}

// This test is not parallel: while an API is down, the cluster deletes no namespace.
func TestAnUnavailableAPIIsNeverAnEmptyAnswer(t *testing.T) {
	s, group := siteOn(t, sharedCluster(t)), uniqueGroup()
	service := kubelab.RefOf(s.Create(t, `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.%[1]s},
		spec: {group: %[1]s, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: %s, name: none}}}`, group, s.namespace))
	defer func() {
		s.Delete(t, service)
		s.awaitKind(group, "Gauge", false)
	}()
	lab.Eventually(t, "the server knows that the API is down", func() bool {
		return strings.Contains(s.run("k8s_cluster_info").Unchanged(t).Get("warnings").Raw, group+"/v1 does not answer")
	})
	s.run("k8s_info", lab.Args{"kind": "Gauge"}).Failed(t, "lookup", "cannot tell", group+"/v1 does not answer")
	s.run("k8s_info", s.here(), lab.Args{"kind": "deploy"}).Expect(t, namesAre())
	// The task's limit ends the retries.
	s.run("k8s_info", lab.Args{"kind": "Gauge", "api_version": group + "/v1", "_settle_timeout": 2}).
		Failed(t, "lookup", "cannot list the kinds of "+group, "503")
}

func TestAWrongAddressIsNeverAnEmptyAnswer(t *testing.T) {
	s := newSite(t)
	page := func(status int, body string) lab.Args {
		return s.behind(func(w http.ResponseWriter, _ *http.Request) bool {
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, body)
			return true
		})
	}
	for _, wrong := range []lab.Args{
		page(404, "<h1>Not Found</h1>"), page(200, "<h1>Sign in</h1>"), page(200, `{"ok": true}`),
		{"host": s.connection["host"].(string) + "/console"},
	} {
		for _, args := range []lab.Args{{"kind": "Pod"}, {"kind": "Pod", "name": "a"}, {"kind": "Widget"}, {"kind": "Widget", "api_version": "a.test/v1"}} {
			s.run("k8s_info", wrong, s.here(), args).Failed(t, "lookup", "check host")
		}
		s.run("k8s_cluster_info", wrong).Failed(t, "lookup", "check host")
	}
}
