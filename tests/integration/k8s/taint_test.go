package k8s_test

import (
	"sync"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// taintedNode has the taints, the inside of a YAML list.
func (s *site) taintedNode(taints string) (kube.Ref, lab.Args) {
	node := s.BareNode(s.t)
	s.Patch(s.t, node, `{spec: {taints: [%s]}}`, taints)
	return node, lab.Args{"name": node.Name}
}

func taintsArg(taints ...lab.Args) lab.Args {
	return lab.Args{"taints": append([]lab.Args{}, taints...)}
}

// beforeFirstWrite lets someone else act between the module's read and its write.
func (s *site) beforeFirstWrite(act func()) {
	var once sync.Once
	s.proxy.Reset(func(request lab.Request) lab.Fault {
		if kubelab.IsWrite(request) {
			once.Do(act)
		}
		return lab.Pass
	})
}

func TestTaintIsAddedChangedAndRemoved(t *testing.T) {
	s := newSite(t)
	node, name := s.taintedNode(`{key: a, value: one, effect: NoExecute, timeAdded: "2026-01-01T00:00:00Z"}`)
	name = name.With(s.as(`{apiGroups: [""], resources: [nodes], verbs: [get, patch]}`))
	add := taintsArg(lab.Args{"key": "a", "value": 2, "effect": "NoExecute"}, lab.Args{"key": "a", "effect": "NoSchedule"})
	both := []lab.Args{{"key": "a", "value": "2", "effect": "NoExecute", "timeAdded": "2026-01-01T00:00:00Z"}, {"key": "a", "effect": "NoSchedule"}}

	s.run("k8s_taint", name, add, lab.CheckMode, lab.DiffMode).Changed(t).
		Expect(t, lab.Args{"result.spec.taints": both, "diff.before.spec.taints.0.value": "one", "diff.after.spec.taints": both})
	s.now(node).Expect(t, lab.Args{"spec.taints.#": 1})
	s.run("k8s_taint", name, add).Changed(t).Expect(t, lab.Args{"result.spec.taints": both, "result.apiVersion": "v1"})
	s.run("k8s_taint", name, add, lab.DiffMode).Unchanged(t).Expect(t, lab.Args{"result.spec.taints": both, "diff": nil})
	s.run("k8s_taint", name, taintsArg(lab.Args{"key": "a", "value": "all"})).Changed(t).
		Expect(t, lab.Args{"result.spec.taints.#.value": []string{"all", "all"}})

	name["state"] = "absent"
	s.run("k8s_taint", name, taintsArg()).Unchanged(t)
	s.run("k8s_taint", name, taintsArg(lab.Args{"key": "a", "value": "other", "effect": "NoSchedule"})).Changed(t).
		Expect(t, lab.Args{"result.spec.taints.#.effect": []string{"NoExecute"}})
	s.run("k8s_taint", name, taintsArg(lab.Args{"key": "a"})).Changed(t).Expect(t, lab.Args{"result.spec.taints": nil, "result.metadata.name": node.Name})
	s.run("k8s_taint", name, taintsArg(lab.Args{"key": "a"})).Unchanged(t)
}

func TestTaintReplaceRemovesTheOthersButKubernetesOwn(t *testing.T) {
	s := newSite(t)
	node, name := s.taintedNode(`{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}, {key: node.kubernetes.io/disk-pressure, effect: NoSchedule}`)
	name["replace"] = true
	s.refuses("k8s_taint", name.With(taintsArg()), "validate", "taints is empty", "state absent")
	one := taintsArg(lab.Args{"key": "a", "effect": "NoSchedule"})
	s.run("k8s_taint", name, one).Changed(t)
	s.now(node).Expect(t, lab.Args{"spec.taints.#.key": []string{"a", "node.kubernetes.io/disk-pressure"}})
	s.run("k8s_taint", name, one).Unchanged(t)
}

func TestTaintKeepsOneThatAnotherAddsMeanwhile(t *testing.T) {
	s := newSite(t)
	node, name := s.taintedNode("")
	s.beforeFirstWrite(func() { s.Patch(t, node, `{spec: {taints: [{key: theirs, effect: NoSchedule}]}}`) })
	s.run("k8s_taint", name, taintsArg(lab.Args{"key": "ours", "effect": "NoSchedule"})).Changed(t)
	s.now(node).Expect(t, lab.Args{"spec.taints.#.key": []string{"theirs", "ours"}})
}

func TestBadTaintsAreRefused(t *testing.T) {
	s := newSite(t)
	_, name := s.taintedNode("")
	for phrase, taint := range map[string]lab.Args{
		"key is required":        {"effect": "NoSchedule"},
		"kubectl's form":         {"key": "a=b:NoSchedule"},
		`key "a b" is not valid`: {"key": "a b"},
		`"a/b" is not valid`:     {"key": "a", "value": "a/b"},
		"quote it":               {"key": "a", "value": true},
		"must be one of":         {"key": "a", "effect": "noschedule"},
		"effect has no value":    {"key": "a", "effect": nil},
		"efect is not an option": {"key": "a", "efect": "NoSchedule"},
		"timeAdded must be":      {"key": "a", "timeAdded": "today"},
	} {
		s.refuses("k8s_taint", name.With(taintsArg(taint)), "args", phrase)
	}
	good := lab.Args{"key": "a", "effect": "NoSchedule"}
	s.refuses("k8s_taint", name.With(taintsArg(good, good.With(lab.Args{"value": "b"}))), "args", "two values")
	s.refuses("k8s_taint", name.With(taintsArg(lab.Args{"key": "a"})), "validate", "needs an effect")
	missing := taintsArg(good).With(lab.Args{"name": "none"})
	s.refuses("k8s_taint", missing, "lookup", "Node none was not found").Expect(t, lab.Args{"status": 404})
	expectWarning(t, s.run("k8s_taint", missing, lab.CheckMode).Changed(t), "could not validate")
}
