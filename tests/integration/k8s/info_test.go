package k8s_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// labelledSecrets makes a and b, of the tiers web and db, and c with no label and of another type.
func (s *site) labelledSecrets() lab.Args {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s, labels: {%s}}, type: %s, stringData: {key: value}}`
	s.Create(s.t, secret, s.namespace, "a", "tier: web", "Opaque")
	s.Create(s.t, secret, s.namespace, "b", "tier: db", "Opaque")
	s.Create(s.t, secret, s.namespace, "c", "", "lab.test/other")
	return s.here().With(lab.Args{"kind": "Secret"})
}

func TestInfoHonoursTheNameAndEverySelector(t *testing.T) {
	s := newSite(t)
	secrets := s.labelledSecrets()
	for _, c := range []struct {
		args lab.Args
		want string
	}{
		{nil, "a b c"},
		{lab.CheckMode, "a b c"},
		{lab.Args{"name": "", "label_selectors": []string{""}, "field_selectors": ""}, "a b c"},
		{lab.Args{"label_selectors": []string{"tier == web"}}, "a"},
		{lab.Args{"label_selectors": "tier in (web, db),tier!=web"}, "b"},
		{lab.Args{"label_selectors": []string{"!tier"}}, "c"},
		{lab.Args{"field_selectors": []string{"type = Opaque", "metadata.name!=a"}}, "b"},
		{lab.Args{"name": "a\n", "label_selectors": "tier=web"}, "a"},
		{lab.Args{"name": "a", "label_selectors": "tier=db"}, ""},
		{lab.Args{"name": "c", "field_selectors": "type=Opaque"}, ""},
		{lab.Args{"name": "a", "field_selectors": "type=Opaque", "label_selectors": "tier"}, "a"},
		{lab.Args{"name": "a,type=Opaque", "namespace": nil}, ""},
		{lab.Args{"namespace": "none"}, ""},
	} {
		s.run("k8s_info", secrets, c.args).Expect(t, namesAre(strings.Fields(c.want)...))
		s.expectAsked(1)
	}
	s.run("k8s_info", secrets, lab.Args{"hidden_fields": []string{"metadata.managedFields", "metadata.labels.tier"}}).Expect(t, lab.Args{
		"resources.#.kind": []string{"Secret", "Secret", "Secret"}, "resources.2.apiVersion": "v1", "resources.0.data.key": "dmFsdWU=",
		"resources.0.metadata.managedFields": nil, "resources.0.metadata.labels": nil,
	})
}

func TestInfoFindsANameInEveryNamespace(t *testing.T) {
	s := newSite(t)
	name := kubelab.Unique("twin")
	for _, namespace := range []string{s.namespace, s.Namespace(t)} {
		s.Create(t, `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}}`, namespace, name)
	}
	s.run("k8s_info", lab.Args{"kind": "ConfigMap", "name": name}).Expect(t, namesAre(name, name))
}

func TestInfoFailsOnWhatTheServerRefuses(t *testing.T) {
	s := newSite(t)
	pods := s.here().With(lab.Args{"kind": "Pod"})
	s.refuses("k8s_info", pods.With(lab.Args{"field_selectors": "spec.colour=red"}), "lookup", "spec.colour").Expect(t, lab.Args{"api_found": true})
	s.refuses("k8s_info", pods.With(lab.Args{"field_selectors": "spec.colour=red", "name": "a"}), "lookup", "spec.colour")
	s.refuses("k8s_info", pods.With(lab.Args{"field_selectors": "status.phase in (a)"}), "args", "is no field selector")
	s.refuses("k8s_info", pods.With(lab.Args{"label_selectors": "app: web"}), "args", "is no label selector")
	s.refuses("k8s_info", pods.With(lab.Args{"name": "pod/web"}), "args", "cannot be a name")
	s.refuses("k8s_info", lab.Args{"kind": "TokenReview"}, "lookup", "does not allow this method")
}

func TestInfoNeedsOnlyGetForAName(t *testing.T) {
	s := newSite(t)
	secrets := s.labelledSecrets().With(s.as(`{apiGroups: [""], resources: [secrets], verbs: [get]}`))
	s.run("k8s_info", secrets, lab.Args{"name": "a", "label_selectors": "tier=web", "field_selectors": "type=Opaque"}).Expect(t, namesAre("a"))
	s.run("k8s_info", secrets, lab.Args{"name": "c", "field_selectors": "type=Opaque"}).Expect(t, namesAre())
	s.run("k8s_info", secrets, lab.Args{"name": "none", "field_selectors": "type=Opaque"}).Expect(t, namesAre())
	s.run("k8s_info", secrets, lab.Args{"name": "a", "label_selectors": "tier=web", "wait": true}).Expect(t, namesAre("a"))
	s.refuses("k8s_info", secrets.With(lab.Args{"name": "a", "field_selectors": "colour=red"}), "lookup", "has no colour", "forbidden")
	s.refuses("k8s_info", secrets, "lookup", "forbidden")
	s.refuses("k8s_info", secrets.With(lab.Args{"name": "a", "namespace": nil}), "lookup", "forbidden", "only one namespace")
}

func TestInfoReadsPagesAndSurvivesAnExpiredToken(t *testing.T) {
	s := newSite(t)
	secrets := s.labelledSecrets()
	for expires, requests := range map[bool]int{false: 3, true: 2} {
		small := s.behind(func(w http.ResponseWriter, r *http.Request) bool {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=500", "limit=1", 1)
			if !expires || !r.URL.Query().Has("continue") {
				return false
			}
			w.WriteHeader(http.StatusGone)
			_, _ = fmt.Fprint(w, `{"kind":"Status","reason":"Expired","code":410,"message":"The provided continue parameter is too old"}`)
			return true
		})
		s.run("k8s_info", small, secrets).Expect(t, namesAre("a", "b", "c"))
		s.expectAsked(requests)
	}
}

func TestInfoReadsAListThatHasNoVersion(t *testing.T) {
	s := newSite(t)
	metrics := s.behind(func(w http.ResponseWriter, r *http.Request) bool {
		reply := `{"kind":"NodeMetricsList","metadata":{},"items":[{"metadata":{"name":"a"}}]}`
		if !strings.HasSuffix(r.URL.Path, "/nodes") {
			reply = `{"kind":"APIResourceList","resources":[{"name":"nodes","kind":"NodeMetrics","verbs":["get","list"]}]}`
		}
		_, _ = fmt.Fprint(w, reply)
		return true
	})
	s.run("k8s_info", metrics, lab.Args{"kind": "NodeMetrics", "api_version": "metrics.k8s.io/v1beta1"}).Expect(t, namesAre("a"))
}

func TestInfoWaitsForTheKindAndThenForAMatch(t *testing.T) {
	s := newSite(t)
	group := uniqueGroup()
	args := s.here().With(lab.CheckMode, lab.Args{"kind": "Latecomer", "api_version": group + "/v1", "wait": true, "wait_sleep": 1})
	s.run("k8s_info", args, lab.Args{"wait_timeout": 1}).Failed(t, "wait", "Latecomer").Expect(t, lab.Args{"api_found": false, "resources": []string{}})

	waiting := s.launch("k8s_info", args, lab.Args{"hidden_fields": "metadata.uid"})
	waiting.awaitLog("msg=waiting")
	s.serveKind(group, "Latecomer", "Namespaced")
	waiting.awaitLog("watch=true")
	s.run("k8s_info", args, lab.Args{"wait_timeout": 1}).Failed(t, "wait").Expect(t, lab.Args{"api_found": true, "resources": []string{}})
	s.Create(t, `{apiVersion: %s/v1, kind: Latecomer, metadata: {namespace: %s, name: one}}`, group, s.namespace)
	waiting.finish().Expect(t, namesAre("one").With(lab.Args{"resources.0.metadata.uid": nil}))
}

// realisticPod is a running one of over 6 kB.
func (s *site) realisticPod() kube.Object {
	var variables []string
	for i := range 24 {
		variables = append(variables, fmt.Sprintf(`{name: SHOP_SETTING_%d, value: "https://shop.test/api?part=%[1]d&mode=fast"}`, i))
	}
	pod := s.pod("web", workload{container: "env: [" + strings.Join(variables, ",") + "]"})
	return s.Await(s.t, pod, `status.conditions.#(type=="Ready").status`, "True")
}

func TestInfoListsTenThousandPodsInLittleMemory(t *testing.T) {
	const pods, limit = 10_000, 300e6
	s := newSite(t)
	pod := s.realisticPod()
	if len(pod.Raw) < 6000 {
		t.Fatalf("the pod has only %d bytes", len(pod.Raw))
	}
	args := kubelab.ServeCopies(t, pod, pods).With(lab.Args{"kind": "Pod"})
	result, alone := lab.PeakMemory(t, "k8s_info", args)
	result.Expect(t, lab.Args{"resources.#": pods, "resources.9999.metadata.name": "copy-9999"})

	worker := lab.StartWorker(t)
	worker.Run(t, "k8s_info", args.With(lab.Args{"hidden_fields": "metadata.uid", "wait": true})).
		Expect(t, lab.Args{"resources.#": pods, "resources.0.metadata.uid": nil})
	status := lab.ReadFile(t, fmt.Sprintf("/proc/%d/status", worker.PID))
	inWorker := gjson.Parse(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1]).Int() << 10
	t.Logf("pods of %d bytes take %d MB in a process and %d MB in a worker", len(pod.Raw), alone/1e6, inWorker/1e6)
	if max(alone, inWorker) > limit {
		t.Fail()
	}
}
