package merge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"settle/pkg/jsontree"
)

func parse(t *testing.T, text string) (parsed tree) {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = utiljson.Unmarshal(converted, &parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func pod(containers string) string { return "{spec: {containers: [" + containers + "]}}" }

func TestCoversOnlyWhatCannotChange(t *testing.T) {
	live := "{metadata: {finalizers: [a, b]}, spec: {tolerations: [{key: a, operator: Exists}], " +
		"containers: [{name: a, image: x, env: [{name: A, value: b}]}, {name: b, image: z}]}}"
	for patch, want := range map[string]bool{
		"{}":                                      true,
		"{metadata: {labels: {}}}":                true,
		"{spec: {hostname: null}}":                true,
		pod("{name: b, image: z}"):                true,
		pod("{name: a, env: [{name: A}]}"):        true,
		pod("{name: b}, {name: a}"):               false,
		pod("{name: a, image: z}"):                false,
		pod("{name: a, env: null}"):               false,
		pod("{name: a, $patch: delete}"):          false,
		"{spec: {securityContext: {}}}":           false,
		"{spec: {tolerations: [{key: a}]}}":       false,
		"{metadata: {finalizers: [a]}}":           false,
		"{spec: {containers: {name: a}}}":         false,
		"{spec: {tolerations: []}, metadata: {}}": false,
	} {
		if got := For("", "Pod").Covers(parse(t, live), parse(t, patch), ByKey); got != want {
			t.Errorf("%s: %v", patch, got)
		}
	}
	partial := parse(t, pod("{name: b, image: z}"))
	if For("", "Pod").Covers(parse(t, live), partial, Replaced) || For("example.com", "Pod").Covers(parse(t, live), partial, ByKey) {
		t.Error("a list that is replaced counts as merged")
	}
}

func TestLoses(t *testing.T) {
	for _, c := range []struct{ kind, live, patch, want string }{
		{"Pod", pod("{name: a}, {name: b}"), pod("{name: a}"), "spec.containers[b]"},
		{"Pod", pod("{name: a, args: [x]}"), pod("{name: a}"), "spec.containers[a].args"},
		{"Pod", pod("{name: a, env: [{name: A}, {name: B}]}"), pod("{name: a, env: [{name: A}]}"), "spec.containers.env[B]"},
		{"Pod", pod("{name: a, imagePullPolicy: Always, resources: {}}"), pod("{name: a}"), ""},
		{"Service", "{spec: {ports: [{port: 80}]}}", "{spec: {ports: [{port: 81}]}}", ""},
		{"Service", "{spec: {ports: [{port: 80, name: a}]}}", "{spec: {ports: [{port: 81, name: a}]}}", ""},
		{"Service", "{spec: {ports: [{port: 80, name: a}, {port: 9, name: b}]}}", "{spec: {ports: [{port: 81, name: a}]}}", "spec.ports[9/TCP]"},
		{"ConfigMap", "{metadata: {finalizers: [a]}}", "{metadata: {finalizers: [b]}}", "metadata.finalizers[a]"},
	} {
		if got := For("", c.kind).Loses(parse(t, c.live), parse(t, c.patch)); got != c.want {
			t.Errorf("%s over %s loses %q, want %q", c.patch, c.live, got, c.want)
		}
	}
}

func TestApplyRemovesOnlyWhatItHasApplied(t *testing.T) {
	cron := func(containers string) string {
		return "{spec: {jobTemplate: {spec: {template: {spec: {initContainers: [" + containers + "]}}}}}}"
	}
	for _, c := range []struct{ group, kind, last, live, next, want string }{
		{"", "ConfigMap", "{data: {a: x}}", "{data: {a: x, b: z}}", "{}", "{data: {b: z}}"},
		{"", "Pod", "{spec: {os: {name: a}}}", "{spec: {os: {name: a, b: c}}}", "{spec: {}}", "{spec: {}}"},
		{"", "Pod", pod("{name: a}, {name: b}"), pod("{name: x}, {name: a, tty: true}, {name: z}, {name: b}"), pod("{name: c}, {name: a}"),
			pod("{name: x}, {name: c}, {name: a, tty: true}, {name: z}")},
		{"batch", "CronJob", cron("{name: a, env: [{name: A}]}"), cron("{name: a, env: [{name: A}, {name: B}]}, {name: b}"), cron("{name: a}"),
			cron("{name: a, env: [{name: B}]}, {name: b}")},
		{"", "Service", "{spec: {ports: [{port: 53}, {port: 53, protocol: UDP}]}}",
			"{spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, nodePort: 1}]}}",
			"{spec: {ports: [{port: 53, protocol: UDP}]}}", "{spec: {ports: [{port: 53, protocol: UDP, nodePort: 1}]}}"},
		{"example.com", "Pod", pod("{name: a}"), pod("{name: a}, {name: b}"), pod("{name: a}"), pod("{name: a}")},
	} {
		schema := For(c.group, c.kind)
		live := withRecord(parse(t, c.live), jsontree.ASCII(parse(t, c.last)))
		patch, err := schema.Apply(live, parse(t, c.next), ByKey)
		applied := jsontree.Merge(live, patch)
		if diff := cmp.Diff(withRecord(parse(t, c.want), nil), withRecord(applied, nil)); diff != "" || err != nil {
			t.Errorf("%s over %s: %v\n%s", c.next, c.live, err, diff)
		}
		if again, _ := schema.Apply(applied, parse(t, c.next), ByKey); len(again) > 0 {
			t.Errorf("%s is applied again: %v", c.next, again)
		}
	}
}

func TestRecordIsSpeltAsPythonSpellsIt(t *testing.T) {
	record, _ := For("", "ConfigMap").record(tree{"data": tree{"b": "<é😀>", "a": int64(1) << 60}})
	if want := `{"data":{"a":1152921504606846976,"b":"<\u00e9\ud83d\ude00>"}}`; record != want {
		t.Errorf("got %s", record)
	}
}

func TestTooManyFieldsNameServerSideApply(t *testing.T) {
	data := tree{}
	for i := range 5000 {
		data[fmt.Sprintf("%060d", i)] = ""
	}
	if _, err := For("", "ConfigMap").Annotated(tree{"data": data}); err == nil || !strings.Contains(err.Error(), "server_side_apply") {
		t.Errorf("got %v", err)
	}
}
