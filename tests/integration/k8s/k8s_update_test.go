package k8s_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

func TestK8sCreatesPatchesAndDeletes(t *testing.T) {
	s := newSite(t)
	s.settles(manifestOf(settingsYAML("a", `data: {a: "1", b: "2"}`)), lab.DiffMode).
		Expect(t, lab.Args{"method": "create", "result.data.b": "2", "diff": nil})
	s.settles(manifestOf(settingsYAML("a", `data: {b: null, c: "3"}`)), lab.DiffMode).Expect(t, lab.Args{
		"method": "update", "result.data": lab.Args{"a": "1", "c": "3"}, "diff.before.data": lab.Args{"b": "2"}, "diff.after.data": lab.Args{"c": "3"},
	})
	s.k8s(manifestOf(settingsYAML("a", "")), lab.DiffMode).Unchanged(t).Expect(t, lab.Args{"diff": lab.Args{}})
	gone := lab.Args{"state": "absent", "kind": "cm", "name": "a"}
	s.settles(gone).Expect(t, lab.Args{"method": "delete", "result.status": "Success"})
	s.k8s(gone).Expect(t, lab.Args{"method": "delete", "result": lab.Args{}})
}

func TestK8sListsTheResultsOfNoneOrSeveral(t *testing.T) {
	s := newSite(t)
	s.settings("a", "")
	s.settles(manifestOf(settingsYAML("a", `data: {a: "2"}`), settingsYAML("b", "")), lab.DiffMode).Expect(t, lab.Args{
		"method": nil, "result.results.#.method": []string{"update", "create"}, "result.results.0.diff.after.data.a": "2",
		"result.results.1.result.metadata.name": "b", "diff.after.ConfigMap " + s.namespace + "/a.data.a": "2",
	})
	s.k8s(lab.Args{"definition": []any{}}).Unchanged(t).Expect(t, lab.Args{"result.results": []any{}})
}

func TestK8sUnchangedDeploymentTakesTwoRequests(t *testing.T) {
	s := newSite(t)
	for most, w := range map[int]workload{1: {}, 2: {container: "resources: {requests: {cpu: 0.001}}"}} {
		args := manifestOf(s.deploymentYAML(fmt.Sprint("web", most), 1, w)).With(lab.Args{"wait": true})
		s.k8s(args).Changed(t).Expect(t, lab.Args{"result.status.readyReplicas": 1})
		s.proxy.Reset(nil)
		s.k8s(args).Unchanged(t).Expect(t, lab.Args{"duration": 0})
		if requests := s.proxy.Requests(); len(requests) > most {
			t.Errorf("%d requests, want %d", len(requests), most)
		}
	}
}

func TestK8sKeepsContainersAfterAPassingFault(t *testing.T) {
	s := newSite(t)
	s.idleDeployment()
	s.proxy.Reset(lab.Once(lab.Status500, isNoGet))
	s.k8s(containersPatch(`{name: main, image: "app:2"}`)).Changed(t).
		Expect(t, lab.Args{"result.spec.template.spec.containers.#.image": []string{"app:2", "helper:1"}})
}

func TestK8sReplacesListsOnlyIfNothingIsLost(t *testing.T) {
	s := newSite(t)
	s.idleDeployment()
	main := `{name: main, image: "app:1", env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}`
	s.refuses("k8s", s.here().With(containersPatch(main)), "update", "containers[helper]", "merge_type: merge")
	s.settles(containersPatch(main + `, {name: helper, image: "helper:1"}`))
	s.settles(containersPatch(main), lab.Args{"merge_type": "merge"}).Expect(t, lab.Args{"result.spec.template.spec.containers.#": 1})
	s.refuses("k8s", s.here().With(containersPatch(`{image: x}`)), "update", "name: Required value")
	for _, port := range []int{80, 81} {
		s.settles(manifestOf(fmt.Sprintf(`{kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: %d}]}}`, port))).
			Expect(t, lab.Args{"result.spec.ports.#.port": []int{port}})
	}
}

func TestK8sTellsPortsApartByProtocol(t *testing.T) {
	s := newSite(t)
	for name, way := range map[string]lab.Args{"patch": {}, "apply": {"apply": true}} {
		for _, target := range []int{53, 54} {
			s.settles(way, manifestOf(fmt.Sprintf(`{kind: Service, metadata: {name: %s}, spec: {ports: [{name: tcp, port: 53},
				{name: web, port: 80}, {name: udp, port: 53, protocol: UDP, targetPort: %d}]}}`, name, target))).Expect(t, lab.Args{
				`result.spec.ports.#(port==53)#.[protocol,targetPort]`: [][]any{{"TCP", 53}, {"UDP", target}},
			})
		}
	}
}

func TestK8sMergesAListThatHasAnItemWithNoKey(t *testing.T) {
	s := newSite(t)
	s.idleDeployment()
	for _, image := range []string{"app:2", "app:3"} {
		s.settles(manifestOf(`{kind: Deployment, metadata: {name: web}, spec: {template: {spec: {imagePullSecrets: [{name: ""}],
			containers: [{name: main, image: "`+image+`"}]}}}}`)).
			Expect(t, lab.Args{"result.spec.template.spec.containers.#.image": []string{image, "helper:1"}})
	}
}

func TestK8sDoesNotCountOthersWrites(t *testing.T) {
	s := newSite(t)
	ref := s.idleDeployment()
	// The server spells 0.5 as 500m, so only a dry run shows that nothing differs.
	args := containersPatch(`{name: main, resources: {limits: {cpu: 0.5}}}`)
	s.k8s(args).Changed(t)
	var count atomic.Int64
	s.beforeEach(isNoGet, func() { s.Patch(t, ref, `{metadata: {labels: {beat: "%d"}}}`, count.Add(1)) })
	s.k8s(args).Unchanged(t)
	s.expectNoWrite()
	s.k8s(containersPatch(`{name: main, image: "app:2"}`)).Changed(t)

	same := s.settings("same", "")
	s.beforeFirst(kubelab.IsWrite, func() { s.Patch(t, same, `{data: {a: "2"}}`) })
	s.k8s(manifestOf(settingsYAML("same", `data: {a: "2"}`))).Unchanged(t)
}

func TestK8sIsNotStarvedByStatus(t *testing.T) {
	s := newSite(t)
	version := s.DefineKind(t, "Widget", "Namespaced")
	widget := func(spec string) lab.Args {
		return manifestOf(fmt.Sprintf(`{apiVersion: %s, kind: Widget, metadata: {name: w}, spec: {%s}, status: {beat: 0}}`, version, spec))
	}
	s.k8s(widget("old: 1")).Changed(t)
	var count atomic.Int64
	s.beforeEach(isNoGet, func() { s.Patch(t, s.ref(version, "Widget", "w").Sub("status"), `{status: {beat: %d}}`, count.Add(1)) })
	ways := []lab.Args{{}, {"apply": true}, {"server_side_apply": lab.Args{"field_manager": "me", "force_conflicts": true}}, {"force": true}}
	for size, way := range ways {
		s.k8s(widget(fmt.Sprint("size: ", size)), way).Changed(t).Expect(t, lab.Args{"result.spec.size": size})
		s.k8s(widget(fmt.Sprint("size: ", size)), way).Unchanged(t)
	}
	s.now(s.ref(version, "Widget", "w")).Expect(t, lab.Args{"spec.old": nil})
}

func TestK8sCountsAStatusThatSticks(t *testing.T) {
	s := newSite(t)
	group := kubelab.Unique("group") + ".lab.test"
	s.Define(t, strings.Replace(kubelab.MinimalCRD(group, "v1", "Note", "Namespaced"), "subresources: {status: {}},", "", 1))
	for _, phase := range []string{"a", "b"} {
		s.settles(manifestOf(fmt.Sprintf(`{apiVersion: %s/v1, kind: Note, metadata: {name: x}, status: {phase: %s}}`, group, phase)))
	}
}

func TestK8sHonoursTheDefinitionsVersion(t *testing.T) {
	s := newSite(t)
	stale := s.Get(t, s.settings("a", "")).ResourceVersion()
	args := manifestOf(fmt.Sprintf(`{kind: ConfigMap, metadata: {name: a, resourceVersion: %q}, data: {a: "2"}}`, stale))
	s.k8s(args).Changed(t)
	for op, way := range map[string]lab.Args{"update": {}, "apply": {"apply": true}, "replace": {"force": true}} {
		s.refuses("k8s", s.here().With(args, way), op, "is an export").Expect(t, lab.Args{"reason": "Conflict"})
	}
}

func TestK8sPatchesWhatAnotherHasJustCreated(t *testing.T) {
	s := newSite(t)
	s.beforeFirst(kubelab.IsWrite, func() { s.settings("a", "") })
	s.k8s(manifestOf(settingsYAML("a", `data: {b: "2"}`))).Changed(t).
		Expect(t, lab.Args{"method": "update", "result.data": lab.Args{"a": "1", "b": "2"}})
}

func TestK8sForceReplacesAnyKind(t *testing.T) {
	s := newSite(t)
	force := lab.Args{"force": true}
	version := s.DefineKind(t, "Widget", "Cluster")
	s.settles(force, manifestOf(`{apiVersion: `+version+`, kind: Widget, metadata: {name: w}, spec: {a: 1}}`))
	s.settles(force, manifestOf(`{apiVersion: `+version+`, kind: Widget, metadata: {name: w}, spec: {b: 1}}`)).
		Expect(t, lab.Args{"method": "replace", "result.spec": lab.Args{"b": 1}})
	ref := s.idleDeployment()
	args := force.With(manifestOf(s.deploymentYAML("web", 0, workload{})))
	s.k8s(args).Changed(t).Expect(t, lab.Args{"result.spec.template.spec.containers.#": 1})
	s.Await(t, ref, `metadata.annotations.deployment\.kubernetes\.io/revision`, "2")
	s.k8s(args).Unchanged(t)
}

func TestK8sPatchedNeverCreates(t *testing.T) {
	s := newSite(t)
	for _, way := range []lab.Args{{}, {"apply": true}, {"force": true}, {"server_side_apply": lab.Args{"field_manager": "me"}}} {
		result := s.k8s(way, lab.Args{"state": "patched", "wait": true},
			manifestOf(settingsYAML("a", ""), `{apiVersion: none.lab.test/v1, kind: Widget, metadata: {name: w}}`))
		expectWarning(t, result.Unchanged(t).Expect(t, lab.Args{"result.results.#.warnings.#": []int{1, 1}, "result.results.0.method": nil}), "patched")
		s.expectNoWrite()

		ref := s.settings("a", "")
		s.beforeFirst(kubelab.IsWrite, func() { s.Delete(t, ref) })
		s.k8s(way, lab.Args{"state": "patched"}, manifestOf(settingsYAML("a", `data: {b: x}`))).Unchanged(t)
		s.now(ref).Expect(t, lab.Args{"kind": nil})
		s.proxy.Reset(nil)
	}
}

func TestK8sGeneratesOneName(t *testing.T) {
	s := newSite(t)
	args := lab.Args{"kind": "ConfigMap", "generate_name": "made-"}
	s.proxy.Reset(lab.Once(lab.DropReply, kubelab.IsWrite))
	name := s.k8s(args).Changed(t).Expect(t, lab.Args{"change_applied": true}).Get("result.metadata.name").Str
	s.k8s(args).Changed(t)
	made := 0
	for _, object := range s.List(t, s.ref("v1", "ConfigMap", ""), "") {
		made += strings.Count(object.Name(), "made-")
	}
	if made != 2 || len(name) != len("made-12345") {
		t.Errorf("%d objects, the first named %s", made, name)
	}
	s.refuses("k8s", s.here().With(args, lab.Args{"apply": true}), "validate", "apply needs the name")
}

func TestK8sAsksAReview(t *testing.T) {
	newSite(t).k8s(manifestOf(`{apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview,
		spec: {resourceAttributes: {resource: pods, verb: get}}}`), lab.Args{"wait": true}).Expect(t, lab.Args{"result.status.allowed": true})
}

func TestK8sAppendsAHash(t *testing.T) {
	s := newSite(t)
	hash := lab.Args{"append_hash": true}
	s.settles(hash, manifestOf(settingsYAML("x", `data: {a: "1"}`))).Expect(t, lab.Args{"result.metadata.name": "x-m8mt92gg65"})
	for _, value := range []string{"one", "two"} {
		s.k8s(hash, manifestOf(`{kind: Secret, metadata: {name: x}, stringData: {a: `+value+`}}`)).Expect(t, lab.Args{"method": "create"})
	}
	s.settles(hash, manifestOf(settingsYAML("x", `data: {a: "1"}`)), lab.Args{"state": "absent"})
}

func TestK8sKeepsASecretsValuesToTheResult(t *testing.T) {
	s := newSite(t)
	secret := func(fields string) lab.Args {
		return manifestOf(`{kind: Secret, metadata: {name: s}, ` + fields + `}`).With(lab.DiffMode)
	}
	expectHidden := func(result lab.Result) {
		t.Helper()
		for _, value := range []string{"first-value", "Zmlyc3QtdmFsdWU", "second-value", "c2Vjb25kLXZhbHVl", "54321"} {
			if shown := result.Get("[diff,invocation,msg,warnings,error]").Raw; strings.Contains(shown, value) {
				t.Errorf("%s is in %s", value, shown)
			}
		}
	}
	expectHidden(s.settles(secret(`stringData: {a: first-value}`)).Expect(t, lab.Args{"result.data.a": "Zmlyc3QtdmFsdWU="}))
	expectHidden(s.refuses("k8s", s.here().With(secret(`stringData: {port: 54321}`)), "validate", "stringData.port must be text"))
	expectHidden(s.refuses("k8s", s.here().With(secret(`immutable: maybe`)), "update"))
	expectHidden(s.k8s(secret(`immutable: maybe`), lab.Args{"continue_on_error": true}).Expect(t, lab.Args{"failed": false}))
	expectHidden(s.refuses("k8s", s.here().With(secret(`stringData: {a:second-value}`)), "validate", "a space after its colon"))
	expectHidden(s.k8s(applying, secret(`stringdata: {a: second-value}`)).Changed(t))
	expectHidden(s.settles(secret(`stringData: {a: second-value}`)))
	s.settles(secret(`stringData: {a: first-value}`), lab.Args{"hidden_fields": []string{"data", "metadata.managedFields"}}).
		Expect(t, lab.Args{"result.data": nil, "diff.after.data": nil})
}

func TestK8sTellsTheTruthWithoutDryRuns(t *testing.T) {
	s := newSite(t)
	s.behindFront(func(r *http.Request) (int, string, string) {
		if r.URL.Query().Has("dryRun") {
			return http.StatusBadRequest, "BadRequest", `admission webhook "old.lab.test" does not support dry run`
		}
		return 0, "", ""
	})
	quota := func(cpu string) lab.Args {
		return manifestOf(`{kind: LimitRange, metadata: {name: q}, spec: {limits: [{type: Pod, max: {cpu: ` + cpu + `}}]}}`)
	}
	expectWarning(t, s.k8s(quota("1"), lab.CheckMode).Changed(t), "could only guess")
	s.k8s(quota("1")).Changed(t)
	s.k8s(quota("0.5")).Changed(t)
	s.k8s(quota("0.5")).Unchanged(t)
	s.k8s(quota("500m"), lab.CheckMode).Unchanged(t)
	s.k8s(quota("1"), lab.CheckMode, lab.Args{"state": "absent"}).Changed(t)
}

func TestK8sRequestsAProjectThatItMayNotRead(t *testing.T) {
	s := newSite(t)
	s.Define(t, kubelab.MinimalCRD("project.openshift.io", "v1", "Project", "Cluster"),
		kubelab.MinimalCRD("project.openshift.io", "v1", "ProjectRequest", "Cluster"))
	projects := kube.Resource{API: "apis/project.openshift.io/v1", Plural: "projects"}.In("")
	var made atomic.Bool
	s.behindFront(func(r *http.Request) (int, string, string) {
		switch {
		case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/projectrequests"):
			// OpenShift answers a request with the project.
			made.Store(true)
			body := flow(`{"apiVersion": "project.openshift.io/v1", "kind": "Project", "metadata": {"name": "shop"}}`)
			r.URL.Path, r.Body, r.ContentLength = projects.Path(), io.NopCloser(strings.NewReader(body)), int64(len(body))
		case strings.HasSuffix(r.URL.Path, "/shop") && (!made.Load() || strings.Contains(r.URL.Path, "requests")):
			return http.StatusForbidden, "Forbidden", "forbidden"
		}
		return 0, "", ""
	})
	s.settles(manifestOf(`{apiVersion: project.openshift.io/v1, kind: Project, metadata: {name: shop, labels: {a: b}}}`)).
		Expect(t, lab.Args{"method": "create", "result.metadata.labels.a": "b"})
	s.k8s(manifestOf(`{apiVersion: project.openshift.io/v1, kind: ProjectRequest, metadata: {name: shop}}`)).Unchanged(t)
}

func TestK8sSettlesOnADefinitionWithNulls(t *testing.T) {
	s := newSite(t)
	version := s.DefineKind(t, "Widget", "Namespaced")
	for name, c := range map[string]struct{ way, data lab.Args }{
		"patch": {lab.Args{}, lab.Args{"b": "x"}},
		"apply": {applying, lab.Args{"b": "x"}},
		"force": {lab.Args{"force": true}, lab.Args{"a": "", "b": "x"}},
	} {
		s.settles(c.way, lab.Args{"name": name}, manifestOf(
			`{kind: ConfigMap, metadata: {labels: {a: null}, annotations: null}, data: {a: null, b: x}}`,
			`{kind: Secret, stringData: {a: null}}`,
			`{apiVersion: `+version+`, kind: Widget, spec: {a: null, list: [{b: null}]}}`,
		)).Expect(t, lab.Args{"result.results.0.result.data": c.data, "result.results.1.result.data": lab.Args{"a": ""}})
	}
}

func TestK8sReplacesABudgetsSelector(t *testing.T) {
	s := newSite(t)
	const budget = `{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: {matchLabels: {%s}}}}`
	s.k8s(manifestOf(fmt.Sprintf(budget, "app: web, tier: front"))).Changed(t)
	s.settles(manifestOf(fmt.Sprintf(budget, "app: web"))).Expect(t, lab.Args{"result.spec.selector.matchLabels": lab.Args{"app": "web"}})
}

func TestK8sLeavesAggregatedRulesToTheirController(t *testing.T) {
	s := newSite(t)
	const rbac = "rbac.authorization.k8s.io/v1"
	s.Create(t, `{apiVersion: %s, kind: ClusterRole, metadata: {name: %s, labels: {part-of: %[2]s}},
		rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`, rbac, s.namespace)
	for _, way := range []lab.Args{{}, applying, {"force": true}, {"server_side_apply": lab.Args{"field_manager": "me"}}} {
		name := kubelab.Unique("role")
		role := way.With(manifestOf(fmt.Sprintf(`{apiVersion: %s, kind: ClusterRole, metadata: {name: %s}, rules: [],
			aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: %s}}]}}`, rbac, name, s.namespace)))
		s.k8s(role).Changed(t)
		s.Await(t, kubelab.Ref(rbac, "ClusterRole", "", name), "rules.0.verbs.0", "get")
		s.k8s(role).Unchanged(t).Expect(t, lab.Args{"result.rules.#": 1})
	}
}
