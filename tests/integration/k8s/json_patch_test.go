package k8s_test

import (
	"encoding/base64"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
	"settle/tests/lab/kubelab/kubelet"
)

func patchOp(op, path string, value any) lab.Args {
	return lab.Args{"op": op, "path": path, "value": value}
}

func patchArg(operations ...lab.Args) lab.Args {
	return lab.Args{"patch": append([]lab.Args{}, operations...)}
}

// patchable makes an object from YAML fields, and gives the options that name it.
func (s *site) patchable(apiVersion, kind, fields string) (kube.Ref, lab.Args) {
	name := kubelab.Unique("it")
	s.Create(s.t, `{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, %s}`, apiVersion, kind, s.namespace, name, fields)
	return s.ref(apiVersion, kind, name), s.here().With(lab.Args{"api_version": apiVersion, "kind": kind, "name": name})
}

func TestJSONPatchWritesOnlyOnDrift(t *testing.T) {
	s := newSite(t)
	ref, name := s.patchable("v1", "ConfigMap", `data: {a: "<1>", b: "2", same: x}`)
	name = name.With(s.as(`{apiGroups: [""], resources: [configmaps], verbs: [get, patch]}`), lab.DiffMode)
	change := patchArg(patchOp("test", "/data/same", "x"), patchOp("replace", "/data/a", "3"),
		patchOp("add", "/metadata/labels", lab.Args{}), patchOp("add", "/metadata/labels/x.y~1z", "on"))

	s.run("k8s_json_patch", name, change, lab.CheckMode).Changed(t).Expect(t, lab.Args{"result.data.a": "3", "diff.before.data": lab.Args{"a": "<1>"}})
	s.now(ref).Expect(t, lab.Args{"data.a": "<1>"})
	s.run("k8s_json_patch", name, change).Changed(t).
		Expect(t, lab.Args{"result.data.a": "3", "diff.after.metadata.labels": lab.Args{"x.y/z": "on"}, "duration": nil, "invocation.module_args.patch.1.value": "3"})
	s.proxy.Reset(nil)
	s.run("k8s_json_patch", name, change).Unchanged(t).Expect(t, lab.Args{"result.data.a": "3", "diff": nil})
	s.run("k8s_json_patch", name, patchArg()).Unchanged(t)
	if writes := s.writes(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
	s.run("k8s_json_patch", name, patchArg(lab.Args{"op": "move", "from": "/data/b", "path": "/data/c"}), lab.Args{"hidden_fields": "data"}).
		Changed(t).Expect(t, lab.Args{"result.data": nil, "diff.after.data": nil})
	s.now(ref).Expect(t, lab.Args{"data.b": nil, "data.c": "2"})
	unknown := s.run("k8s_json_patch", name, patchArg(patchOp("add", "/dta", "x"))).Unchanged(t)
	expectWarning(t, unknown, "unknown field", "dta")
}

func TestJSONPatchNamesTheOperationThatFails(t *testing.T) {
	s := newSite(t)
	_, name := s.patchable("v1", "Service", `spec: {clusterIP: None}`)
	refuses := func(op string, operation lab.Args, phrases ...string) lab.Result {
		t.Helper()
		return s.refuses("k8s_json_patch", name.With(patchArg(patchOp("test", "/kind", "Service"), operation)), op, phrases...)
	}
	refuses("patch", lab.Args{"op": "remove", "path": "/spec/none"}, "patch[1] (remove /spec/none)", "no such path").
		Expect(t, lab.Args{"status": 422, "error": 422, "reason": "Unprocessable Entity"})
	refuses("patch", patchOp("test", "/spec/type", "NodePort"), "patch[1] (test /spec/type)", "another value")
	refuses("patch", patchOp("add", "/metadata/labels/a", "b"), "parent of that path is missing")
	refuses("patch", patchOp("add", "/spec/type", "Odd"), "spec.type", "Unsupported value")
	refuses("patch", patchOp("add", "/metadata/resourceVersion", "1"), "has been modified").Expect(t, lab.Args{"reason": "Conflict"})
	refuses("validate", patchOp("add", "/status/conditions", []lab.Args{{"type": "A"}}), "would ignore", "subresource")
	refuses("args", lab.Args{"op": "add", "path": "/a"}, "patch[1] needs a value")
	refuses("args", patchOp("set", "/a", 1), "patch[1] needs an op")
	refuses("args", patchOp("add", "spec.type", 1), "starts with a slash")

	missing := name.With(patchArg(patchOp("add", "/a", 1)), lab.Args{"name": "none"})
	s.refuses("k8s_json_patch", missing, "lookup", "/none was not found").Expect(t, lab.Args{"status": 404, "reason": "Not Found"})
	expectWarning(t, s.run("k8s_json_patch", missing, lab.CheckMode).Changed(t), "could not validate")
}

func TestJSONPatchBesideOtherWriters(t *testing.T) {
	s := newSite(t)
	widgets := s.DefineKind(t, "Widget", "Namespaced")
	const fields = `spec: {size: 1, list: [a, b], odd: [null]}`
	grow := patchArg(patchOp("replace", "/spec/size", 2))

	// The status and an annotation move before every request.
	ref, name := s.patchable(widgets, "Widget", fields)
	var beat atomic.Int64
	s.proxy.Reset(func(lab.Request) lab.Fault {
		s.Patch(t, ref.Sub("status"), `{status: {beat: %d}}`, beat.Add(1))
		s.Patch(t, ref, `{metadata: {annotations: {beat: "%d"}}}`, beat.Add(1))
		return lab.Pass
	})
	s.run("k8s_json_patch", name, grow).Changed(t).Expect(t, lab.Args{"ops.#": 1})
	s.run("k8s_json_patch", name, grow).Unchanged(t)

	ref, name = s.patchable(widgets, "Widget", fields)
	s.beforeFirstWrite(func() { s.Patch(t, ref, `{spec: {size: 2}}`) })
	s.run("k8s_json_patch", name, grow).Unchanged(t)

	s.beforeFirstWrite(func() { s.Patch(t, ref, `{spec: {list: [z, a, b]}}`) })
	s.run("k8s_json_patch", name, patchArg(patchOp("test", "/spec/list/0", "a"), lab.Args{"op": "remove", "path": "/spec/list/0"})).
		Failed(t, "patch", "patch[0] (test /spec/list/0)").Expect(t, lab.Args{"changed": false})

	s.run("k8s_json_patch", name, patchArg(patchOp("add", "/spec/odd/0", 1))).Changed(t).Expect(t, lab.Args{"result.spec.odd": []any{1, nil}})
}

func TestJSONPatchIsNotSentAgainAfterALostReply(t *testing.T) {
	s := newSite(t)
	ref, name := s.patchable("v1", "ServiceAccount", `imagePullSecrets: [{name: a}]`)
	s.proxy.Reset(lab.Once(lab.DropReply, kubelab.IsWrite))
	s.run("k8s_json_patch", name, patchArg(patchOp("add", "/imagePullSecrets/-", lab.Args{"name": "b"}))).Changed(t).
		Expect(t, lab.Args{"result.imagePullSecrets.#": 2})
	s.now(ref).Expect(t, lab.Args{"imagePullSecrets.#.name": []string{"a", "b"}})

	s.Patch(t, ref, `{metadata: {finalizers: [lab.test/hold]}}`)
	s.Delete(t, ref)
	s.proxy.Reset(lab.Once(lab.DropReply, kubelab.IsWrite))
	s.run("k8s_json_patch", name, patchArg(lab.Args{"op": "remove", "path": "/metadata/finalizers"})).Changed(t)
	if s.Get(t, ref).Exists() {
		t.Error("the object is still there")
	}
}

func TestJSONPatchWaits(t *testing.T) {
	s := newSite(t)
	s.deployment("web", 1, workload{})
	name := s.here().With(lab.Args{"kind": "Deployment", "name": "web", "wait": true})
	done := s.run("k8s_json_patch", name, patchArg(patchOp("replace", "/spec/replicas", 2))).Changed(t).Expect(t, lab.Args{"result.status.availableReplicas": 2})
	if !done.Get("duration").Exists() {
		t.Error("there is no duration")
	}
	s.run("k8s_json_patch", name, patchArg(patchOp("replace", "/spec/template/spec/containers/0/image", kubelet.ImageUnready)), lab.Args{"wait_timeout": 0}).
		Failed(t, "wait", "did not become ready").Expect(t, lab.Args{"changed": true, "result.kind": "Deployment"})
}

func expectNoSecretIn(t *testing.T, text string, values ...string) {
	t.Helper()
	for _, value := range values {
		if strings.Contains(text, value) || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(value))) {
			t.Errorf("%q shows in %.2000s", value, text)
		}
	}
}

func TestJSONPatchShowsOnlyTheKeysOfASecret(t *testing.T) {
	s := newSite(t)
	ref, name := s.patchable("v1", "Secret", `stringData: {password: old-value, pin: zq7}`)
	change := patchArg(patchOp("add", "/stringData", lab.Args{"password": "new-value", "pin": "wq9"}), patchOp("add", "/metadata/labels", lab.Args{"a": "b"}))
	hidden := s.run("k8s_json_patch", name, change, lab.DiffMode, lab.CheckMode, lab.Args{"hidden_fields": "data", "wait": true}).Changed(t)
	expectNoSecretIn(t, hidden.Raw, "old-value", "new-value", "zq7", "wq9")

	text := lab.JSON(t, change["patch"])
	expectNoSecretIn(t, s.refuses("k8s_json_patch", name.With(lab.Args{"patch": text[1:]}), "args", "not JSON").Raw, "new-value", "wq9")

	done := s.run("k8s_json_patch", name, lab.Args{"patch": text}, lab.DiffMode).Changed(t).Expect(t, lab.Args{
		"result.data.pin": "d3E5", "diff.before.data.pin": "******** (before)", "diff.after.data.pin": "******** (after)",
		"invocation.module_args.patch.1.value.a": "b",
	})
	expectNoSecretIn(t, done.Get("[diff,invocation]").Raw, "old-value", "new-value", "zq7", "wq9")
	s.now(ref).Expect(t, lab.Args{"data.pin": "d3E5"})
	s.run("k8s_json_patch", name, change, lab.Args{"hidden_fields": "data", "wait": true}).Unchanged(t).
		Expect(t, lab.Args{"result.data": nil, "result.kind": "Secret", "duration": 0})
}

func TestARefusedPatchOfASecretKeepsTheReasonAndNoValue(t *testing.T) {
	s := newSite(t)
	const live = `stringData: {password: "live\"value", pin: zq7}`
	for _, c := range []struct {
		fields    string
		operation lab.Args
		reason    string
	}{
		{live, patchOp("add", "/stringData", lab.Args{"port": 98765, "other": "new-value"}), "cannot unmarshal number"},
		{live, patchOp("add", "/data/other", "new-value"), "illegal base64"},
		{live + ", immutable: true", patchOp("add", "/stringData", lab.Args{"pin": "new-value"}), "immutable"},
		{
			`type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}", pin: zq7}`,
			patchOp("add", "/stringData", lab.Args{".dockerconfigjson": "new-value"}), "data[.dockerconfigjson]",
		},
		{live, patchOp("add", "/stringData", lab.Args{"big": strings.Repeat("new-value", 120_000)}), "Too long"},
		{live, patchOp("add", "/stringData", lab.Args{"big": strings.Repeat("new-value", 120_000), "n": 98765}), "cannot unmarshal number"},
		{live, patchOp("test", "/data/pin", "new-value"), "(test /data/pin)"},
		{live, patchOp("add", "/strngData/pin", "new-value"), "parent"},
	} {
		ref, name := s.patchable("v1", "Secret", c.fields)
		log := lab.WriteFile(t, t.TempDir()+"/log", "")
		result := s.refuses("k8s_json_patch", name.With(patchArg(c.operation), lab.DiffMode, lab.Args{"log_file": log, "_ansible_verbosity": 3}),
			"patch", ref.String(), c.reason).Expect(t, lab.Args{"status": http.StatusUnprocessableEntity})
		expectNoSecretIn(t, result.Get("[msg,diff,invocation.module_args.patch,result,warnings]").Raw+lab.ReadFile(t, log), `live"value`, "zq7", "new-value", "98765")
	}
}
