package k8s_test

import (
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

var deletingSettings = lab.Args{"state": "absent", "kind": "ConfigMap"}

func TestK8sAbsentLeavesWhatIsGoingOrGone(t *testing.T) {
	s := newSite(t)
	s.terminatingSettings("a")
	s.k8s(deletingSettings, lab.Args{"name": "a"}).Unchanged(t)
	s.k8s(deletingSettings, lab.Args{"name": "a", "wait": true, "wait_timeout": 0}).Failed(t, "wait", "lab.test/hold")
	s.k8s(deletingSettings, lab.Args{"name": "a", "api_version": "gone.lab.test/v1", "kind": "Widget", "wait": true}).Unchanged(t)
	s.k8s(deletingSettings, lab.Args{"name": "a", "api_version": "apps/v1beta1", "kind": "Deployment"}).Failed(t, "lookup", "apps/v1")
	expectWarning(t, s.k8s(deletingSettings, lab.Args{"name": "none", "wait_condition": lab.Args{"type": "Ready"}}).Unchanged(t), "wait_condition")
	expectWarning(t, s.k8s(deletingSettings).Unchanged(t), "no name")
	s.expectNoWrite()
}

func TestK8sDeletesByLabel(t *testing.T) {
	s := newSite(t)
	s.settings("a", "labels: {tier: x}")
	s.settings("b", "labels: {tier: x}")
	replaced, other := s.settings("c", "labels: {tier: x}"), s.settings("other", "")
	args := deletingSettings.With(lab.Args{"label_selectors": []string{"tier=x"}, "wait": true})
	s.k8s(args, lab.Args{"name": "other"}).Unchanged(t)
	s.k8s(args, lab.CheckMode).Changed(t).Expect(t, lab.Args{"result.#": 3})
	s.beforeFirst(kubelab.IsWrite, func() {
		s.Delete(t, replaced)
		s.settings("c", "")
	})
	s.k8s(args).Changed(t).Expect(t, lab.Args{"result.#.details.name": []string{"a", "b"}, "duration": 0})
	s.now(replaced).Expect(t, lab.Args{"data.a": "1"})
	s.now(other).Expect(t, lab.Args{"data.a": "1"})
	s.k8s(args).Unchanged(t).Expect(t, lab.Args{"result": lab.Args{}})
}

func TestK8sDeletesAllOfAKind(t *testing.T) {
	s := newSite(t)
	s.k8s(manifestOf(`{kind: Secret, metadata: {name: a}}`, `{kind: Secret, metadata: {name: b}}`)).Changed(t)
	s.settles(lab.Args{"state": "absent", "kind": "Secret", "all": true, "wait": true}).
		Expect(t, lab.Args{"result.results.#.method": []string{"delete", "delete"}})
}

func TestK8sEmptyValuesNeverWidenADelete(t *testing.T) {
	s := newSite(t)
	version := s.DefineKind(t, "Widget", "Cluster")
	for _, bulk := range []lab.Args{{"delete_all": true}, {"label_selectors": "owner=" + s.namespace}} {
		args := s.here().With(deletingSettings, bulk)
		for _, empty := range []any{"", nil} {
			s.refuses("k8s", args.With(lab.Args{"name": empty}), "validate", "name")
			s.refuses("k8s", args.With(lab.Args{"namespace": empty}), "validate", "namespace is empty")
		}
		s.refuses("k8s", args.With(lab.Args{"definition": nil}), "validate", "resource_definition")
		s.refuses("k8s", args.With(lab.Args{"label_selectors": []string{""}}), "args", "empty")
		s.k8s(args, lab.Args{"definition": ""}).Unchanged(t)
	}
	all := deletingSettings.With(lab.Args{"delete_all": true})
	s.refuses("k8s", all, "validate", "give namespace")
	s.refuses("k8s", all.With(s.here(), lab.Args{"label_selectors": nil}), "validate", "label_selectors")
	s.refuses("k8s", all.With(s.here(), lab.Args{"label_selectors": []string{}}), "validate", "label_selectors")
	s.refuses("k8s", all.With(s.here(), lab.Args{"kind": "Widget", "api_version": version}), "validate", "no namespace")
	s.refuses("k8s", s.here().With(manifestOf(`{kind: ConfigMap, metadata: {name: }}`), lab.Args{"state": "absent", "label_selectors": "a=b"}),
		"validate", "name is empty")
}

func TestK8sSendsDeleteOptions(t *testing.T) {
	s := newSite(t)
	with := func(options lab.Args) lab.Args {
		return deletingSettings.With(lab.Args{"name": "a", "delete_options": options})
	}
	uid := s.Get(t, s.settings("a", "")).UID()
	for _, mode := range []lab.Args{lab.CheckMode, {}} {
		s.k8s(with(lab.Args{"preconditions": lab.Args{"uid": "other"}}), mode).Failed(t, "delete").Expect(t, lab.Args{"changed": false, "reason": "Conflict"})
	}
	s.k8s(with(lab.Args{"preconditions": lab.Args{"uid": uid}, "propagationPolicy": "Foreground"})).Changed(t).
		Expect(t, lab.Args{"result.metadata.finalizers": []string{"foregroundDeletion"}})

	pod := s.pod("a", workload{annotations: "lab.test/stop-after: never"})
	s.AwaitCondition(t, pod, "Ready")
	s.k8s(with(nil), lab.Args{"kind": "Pod"}).Changed(t)
	s.k8s(with(lab.Args{"gracePeriodSeconds": 0}), lab.Args{"kind": "Pod", "wait": true}).Changed(t)
	s.now(pod).Expect(t, lab.Args{"kind": nil})
}

func TestK8sNeedsOnlyGetAndItsWrite(t *testing.T) {
	s := newSite(t)
	user := s.as(`{apiGroups: [""], resources: [configmaps], verbs: [get, create, patch, delete]}`).With(lab.Args{"wait": true})
	s.settles(user, manifestOf(settingsYAML("a", "")))
	s.settles(user, manifestOf(settingsYAML("a", "data: {a: x}")))
	s.settles(user, deletingSettings, lab.Args{"name": "a"})
}
