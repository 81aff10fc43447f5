package k8s_test

import (
	"fmt"
	"strings"
	"testing"

	"settle/pkg/lists"
	"settle/tests/lab"
)

const lastAppliedPath = `metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration`

var applying = lab.Args{"apply": true}

func TestK8sApplyRemovesOnlyItsOwn(t *testing.T) {
	s := newSite(t)
	cron := func(containers string) lab.Args {
		return applying.With(manifestOf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: c}, spec: {schedule: "0 0 1 1 *", suspend: true,
			jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [` + containers + `]}}}}}}`))
	}
	s.settles(cron(`{name: a, image: x, env: [{name: A, value: a}]}, {name: b, image: x}`), lab.DiffMode).
		Expect(t, lab.Args{"method": "apply", "diff.after.kind": "CronJob"})
	s.k8s(cron(`{name: other, image: x}`), lab.Args{"apply": false}).Changed(t)
	s.settles(cron(`{name: a, image: z}`)).Expect(t, lab.Args{
		"result.spec.jobTemplate.spec.template.spec.containers.#.[name,image,env]": [][]string{{"other", "x"}, {"a", "z"}},
	})
}

func TestK8sApplyTakesOverFromOtherTools(t *testing.T) {
	s := newSite(t)
	for name, record := range map[string]string{
		"kubectl": `{"apiVersion":"v1","kind":"Secret","metadata":{"annotations":{},"name":"kubectl","namespace":"NS"},"stringData":{"a":"\u003c","b":"2"}}` + "\n",
		"python":  `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"python","namespace":"NS"},"stringData":{"a":"<","b":"2"}}`,
	} {
		s.Create(t, `{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s, annotations: {kubectl.kubernetes.io/last-applied-configuration: %q}},
			stringData: {a: "<", b: "2", other: x}}`, s.namespace, name, strings.Replace(record, "NS", s.namespace, 1))
		s.k8s(applying, manifestOf(`{kind: Secret, metadata: {name: `+name+`}, stringData: {a: "<", b: "2"}}`)).Unchanged(t)
		result := s.settles(applying, manifestOf(`{kind: Secret, metadata: {name: `+name+`}, stringData: {a: new-value}}`)).
			Expect(t, lab.Args{"result.data": lab.Args{"a": "bmV3LXZhbHVl", "other": "eA=="}})
		if record := result.Get("result." + lastAppliedPath).Str; !strings.Contains(record, `"data":{"a":""}`) || strings.Contains(record, "stringData") {
			t.Errorf("the annotation is %s", record)
		}
	}
}

func TestK8sApplyRenumbersAPortThatItDidNotMake(t *testing.T) {
	s := newSite(t)
	const service = `{kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: %d}]}}`
	s.k8s(manifestOf(fmt.Sprintf(service, 80))).Changed(t)
	s.settles(applying, manifestOf(fmt.Sprintf(service, 81))).Expect(t, lab.Args{"result.spec.ports.#.port": []int{81}})
}

func TestK8sAppliesALargeObject(t *testing.T) {
	s := newSite(t)
	large := strings.Repeat("x", 300_000)
	s.k8s(applying, manifestOf(settingsYAML("a", "data: {gone: x, a: "+large+"}"))).Changed(t)
	s.settles(applying, manifestOf(settingsYAML("a", "data: {a: z"+large+"}"))).Expect(t, lab.Args{"result.data.@keys": []string{"a"}})
}

func TestK8sServerSideApplyTracksOwners(t *testing.T) {
	s := newSite(t)
	as := func(manager string, force bool, data string) lab.Args {
		return s.here().With(manifestOf(settingsYAML("a", "data: {"+data+"}")),
			lab.Args{"server_side_apply": lab.Args{"field_manager": manager, "force_conflicts": force}})
	}
	const managers = "result.metadata.managedFields.#.manager"
	s.settles(as("one", false, `a: x, b: "\u0085\u007f"`)).Expect(t, lab.Args{"method": "apply", managers: []string{"one"}, "result.data.b": "\u0085\u007f"})
	s.settles(as("two", false, "a: x")).Expect(t, lab.Args{"result.metadata.managedFields.#": 2})
	s.settles(as("one", false, "a: x")).Expect(t, lab.Args{"result.data.b": nil})
	s.refuses("k8s", as("three", false, "a: z"), "apply", "force_conflicts").Expect(t, lab.Args{"reason": "Conflict"})
	s.settles(as("three", true, "a: z")).Expect(t, lab.Args{managers: []string{"three"}})
	expectWarning(t, s.k8s(as("four", false, "a: w"), lab.Args{"apply": false}).Expect(t, lab.Args{"method": "update"}), "no effect")

	for _, keys := range []string{"a: x, b: z", "a: x"} {
		s.settles(as("one", false, ""), manifestOf(`{kind: Secret, metadata: {name: s}, stringData: {`+keys+`}}`))
	}
	s.now(s.ref("v1", "Secret", "s")).Expect(t, lab.Args{"data.@keys": []string{"a"}})
}

func TestK8sServerSideApplyTakesAMisfitForFinal(t *testing.T) {
	s := newSite(t)
	s.settings("old", "")
	way := lab.Args{"server_side_apply": lab.Args{"field_manager": "me"}}
	for _, name := range []string{"old", "new"} {
		s.proxy.Reset(nil)
		s.k8s(way, manifestOf(settingsYAML(name, "dta: {a: x}"))).Failed(t, "apply", ".dta: field not declared").
			Expect(t, lab.Args{"changed": false, "status": 400})
		if sent := lists.Keep(s.proxy.Requests(), isNoGet); len(sent) != 1 {
			t.Errorf("%s was sent %d times", name, len(sent))
		}
	}
	s.refuses("k8s", s.here().With(way, lab.Args{"validate": lab.Args{"fail_on_error": true}},
		manifestOf(settingsYAML("first", ""), settingsYAML("new", "dta: {a: x}"))), "validate", "nothing was written")
}
