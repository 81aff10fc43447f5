package k8s_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

func TestK8sWritesNothingForAPlainlyInvalidDocument(t *testing.T) {
	s := newSite(t)
	good := `{kind: ConfigMap, metadata: {name: a, namespace: ` + s.namespace + `}}`
	for bad, phrase := range map[string]string{
		`{kind: [`:              "line",
		`{metadata: {name: b}}`: "no kind",
		`{kind: Namespace}`:     "name or generateName is required",
		`{kind: Deployment, metadata: {name: b}}`:       "give its namespace",
		`{kind: Namespace, metadata: {name: "a/../b"}}`: "cannot be a name",
	} {
		s.refuses("k8s", manifestOf(good, bad), "validate", "document 2", phrase)
	}
	s.refuses("k8s", manifestOf(good).With(lab.Args{"label_selectors": "a in"}), "args", "label selector")
	s.refuses("k8s", manifestOf(good).With(lab.Args{"apply": true, "merge_type": "merge"}), "args", "mutually exclusive")
	s.refuses("k8s", lab.Args{"template": "app.j2"}, "validate", "action plugin")
	s.refuses("k8s", s.here().With(lab.Args{"api_version": "apps/v1beta1", "kind": "Deployment", "name": "a"}), "lookup", "apps/v1")
}

func TestK8sReportsEarlierWritesOnFailure(t *testing.T) {
	s := newSite(t)
	args := manifestOf(settingsYAML("a", ""), settingsYAML("Not_A_Name", ""), settingsYAML("c", ""))
	s.k8s(args).Failed(t, "create", "Not_A_Name").
		Expect(t, lab.Args{"changed": true, "reason": "Unprocessable Entity", "result.results.#.changed": []bool{true, false}})
	s.k8s(args, lab.Args{"continue_on_error": true}).Changed(t).Expect(t, lab.Args{
		"result.results.#.changed": []bool{false, false, true}, "result.results.1.error.reason": "Unprocessable Entity", "result.results.1.result": lab.Args{},
	})
	s.k8s(manifestOf(settingsYAML("Not_A_Name", "")), lab.Args{"continue_on_error": true}).Unchanged(t).
		Expect(t, lab.Args{"error.reason": "Unprocessable Entity"})
}

func TestK8sSkipsDefinitionsThatTheSelectorsMiss(t *testing.T) {
	s := newSite(t)
	selectors := lab.Args{"label_selectors": []string{"tier in (a, b)"}}
	s.settles(selectors, manifestOf(`{kind: ConfigMap, metadata: {name: a, labels: {tier: a}}}`, settingsYAML("b", ""))).
		Expect(t, lab.Args{"result.results.#.changed": []bool{true, false}})
	if msg := s.k8s(selectors, manifestOf(settingsYAML("b", ""))).Unchanged(t).Get("msg").Str; !strings.Contains(msg, "filtered by label_selectors") {
		t.Error(msg)
	}
}

func TestK8sValidatesBeforeAnyWrite(t *testing.T) {
	s := newSite(t)
	args := s.here().With(manifestOf(settingsYAML("a", ""), settingsYAML("b", "extra: stuff")))
	validate := func(options lab.Args) lab.Args { return args.With(lab.Args{"validate": options}) }
	s.refuses("k8s", validate(lab.Args{"fail_on_error": true}), "validate", "extra").Expect(t, lab.Args{"status": nil})
	s.k8s(validate(lab.Args{"fail_on_error": true, "strict": false})).Changed(t).Expect(t, lab.Args{"warnings": nil})
	s.refuses("k8s", validate(lab.Args{"fail_on_error": true}), "validate", "extra")
	expectWarning(t, s.k8s(validate(lab.Args{"version": "1.9"})).Unchanged(t), "validate.version is 1.9")
	expectWarning(t, s.k8s(args).Unchanged(t), "unknown field", "extra")
	s.refuses("k8s", validate(lab.Args{"fail_on_error": true, "strict": false}).With(manifestOf(settingsYAML("c", "immutable: lots"))), "validate", "immutable")
}

func TestK8sCheckModeFollowsEarlierDocuments(t *testing.T) {
	s := newSite(t)
	namespace, group := kubelab.Unique("new"), kubelab.Unique("group")+".lab.test"
	widget := `{apiVersion: ` + group + `/v1, kind: AllowList, metadata: {name: w}}`
	args := lab.Args{"namespace": namespace}.With(manifestOf(`{kind: Namespace, metadata: {name: `+namespace+`}}`,
		kubelab.MinimalCRD(group, "v1", "AllowList", "Namespaced"), widget, widget,
		settingsYAML("a", "data: {a: x}"), settingsYAML("a", "data: {a: x}"), settingsYAML("a", "data: {b: x}")))
	want := lab.Args{
		"result.results.#.changed": []bool{true, true, true, false, true, false, true}, "result.results.6.method": "update",
		"result.results.6.result.data": lab.Args{"a": "x", "b": "x"}, "warnings": nil,
	}
	s.k8s(args, lab.CheckMode).Changed(t).Expect(t, want)
	for _, alone := range []string{widget, settingsYAML("a", "")} {
		expectWarning(t, s.k8s(args, manifestOf(alone), lab.CheckMode).Changed(t), "an earlier task")
	}
	unwritten := lab.Args{"src": filepath.Join(t.TempDir(), "later.yml")}
	expectWarning(t, s.k8s(unwritten, lab.CheckMode).Changed(t), "an earlier task")
	s.k8s(unwritten).Failed(t, "validate", "later.yml")
	pod := s.podYAML("p", workload{spec: "serviceAccountName: runner"})
	s.k8s(manifestOf(`{kind: ServiceAccount, metadata: {name: runner}}`, pod), lab.CheckMode).Changed(t).Expect(t, lab.Args{"warnings": nil})
	s.k8s(manifestOf(settingsYAML("Not_A_Name", "")), lab.CheckMode).Failed(t, "create")
	s.expectNoWrite()
	s.k8s(args).Changed(t).Expect(t, want)
}

func TestK8sWaitsForAKindThatItHasDefined(t *testing.T) {
	s := newSite(t)
	group := kubelab.Unique("group") + ".lab.test"
	var misses atomic.Int64
	s.behindFront(func(r *http.Request) (int, string, string) {
		if r.URL.Path == "/apis/"+group+"/v1" && misses.Add(1) <= 3 {
			return http.StatusNotFound, "NotFound", "the server could not find the requested resource"
		}
		return 0, "", ""
	})
	widget := `{apiVersion: ` + group + `/v1, kind: Widget, metadata: {name: w}}`
	s.k8s(manifestOf(kubelab.MinimalCRD(group, "v1", "Widget", "Namespaced"), widget)).Changed(t).
		Expect(t, lab.Args{"result.results.1.result.metadata.namespace": s.namespace})

	s.k8s(manifestOf(kubelab.MinimalCRD(group, "v1", "Widget", "Namespaced")), lab.Args{"state": "absent"}).Changed(t)
	s.k8s(manifestOf(kubelab.MinimalCRD(group, "v1", "Widget", "Cluster"))).Changed(t).Expect(t, lab.Args{"warnings": nil})
	s.k8s(manifestOf(widget)).Changed(t).Expect(t, lab.Args{"result.metadata.namespace": nil})
}

func TestK8sWritesEachDocumentAfterTheLastIsReady(t *testing.T) {
	s := newSite(t)
	pod, later := s.pod("p", workload{annotations: "lab.test/ready-after: never"}), s.settings("later", "")
	run := s.start("k8s", s.here(), lab.Args{"wait": true}, manifestOf(settingsYAML("later", ""),
		`{kind: Pod, metadata: {name: p}}`, settingsYAML("later", `data: {a: "1"}`)))
	// The task has read ahead by now, and must not believe that after its wait.
	s.Patch(t, later, `{data: {a: "2"}}`)
	s.expectNoWrite()
	s.Release(t, pod, kubelet.ReadyAfter)
	run.finish().Changed(t).Expect(t, lab.Args{"result.results.#.changed": []bool{false, false, true}})
}

func TestK8sForgetsWhatItReadAheadAfterAWrite(t *testing.T) {
	s := newSite(t)
	s.settings("a", "")
	var documents []string
	for _, value := range "1111121" {
		documents = append(documents, settingsYAML("a", fmt.Sprintf(`data: {a: "%c"}`, value)))
	}
	for _, mode := range []lab.Args{lab.CheckMode, {}} {
		s.k8s(manifestOf(documents...), mode).Expect(t, lab.Args{"result.results.#.changed": []bool{false, false, false, false, false, true, true}})
	}
}

func TestK8sWaitsAtTheEndForWhatNeedsALaterDocument(t *testing.T) {
	s := newSite(t)
	s.k8s(lab.Args{"wait": true, "wait_timeout": 60}, manifestOf(
		s.podYAML("p", workload{spec: "volumes: [{name: v, configMap: {name: later}}]"}), settingsYAML("later", ""),
	)).Changed(t).Expect(t, lab.Args{`result.results.0.result.status.conditions.#(type=="Ready").status`: "True"})
}

func TestK8sGivesTheLastObjectAfterAFailedWait(t *testing.T) {
	s := newSite(t)
	pod := s.podYAML("p", workload{annotations: "lab.test/ready-after: never"})
	args := lab.Args{"wait": true, "wait_timeout": 0}
	s.k8s(args, manifestOf(settingsYAML("a", ""), pod, settingsYAML("b", ""))).Failed(t, "wait").
		Expect(t, lab.Args{"changed": true, "method": "create", "result.kind": "Pod", "result.results.#": 2})
	s.k8s(args, manifestOf(pod)).Failed(t, "wait").Expect(t, lab.Args{"changed": false, "result.metadata.name": "p"})
}

func (s *site) terminatingSettings(name string) kube.Ref {
	ref := s.settings(name, "finalizers: [lab.test/hold]")
	s.Delete(s.t, ref)
	return ref
}

func TestK8sMakesATerminatingObjectAgain(t *testing.T) {
	s := newSite(t)
	ref, args := s.terminatingSettings("a"), manifestOf(settingsYAML("a", ""))
	s.refuses("k8s", s.here().With(args, lab.Args{"wait_timeout": 0}), "wait", "lab.test/hold")
	expectWarning(t, s.k8s(args, lab.CheckMode).Changed(t), "being deleted")
	run := s.start("k8s", s.here(), args)
	s.Patch(t, ref, `{metadata: {finalizers: null}}`)
	run.finish().Changed(t).Expect(t, lab.Args{"method": "create", "result.metadata.deletionTimestamp": nil})
}

func TestK8sReleasesATerminatingObject(t *testing.T) {
	s := newSite(t)
	for _, state := range []string{"present", "patched"} {
		ref := s.terminatingSettings(state)
		s.k8s(lab.Args{"state": state, "wait": true}, manifestOf(`{kind: ConfigMap, metadata: {name: `+state+`, finalizers: null}}`)).Changed(t)
		s.now(ref).Expect(t, lab.Args{"kind": nil})
	}
}
