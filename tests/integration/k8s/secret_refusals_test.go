package k8s_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestARefusedSecretKeepsTheReasonAndNoValue(t *testing.T) {
	s := newSite(t)
	const live = `stringData: {password: "live\"value", pin: zq7}`
	for _, c := range []struct {
		fields string
		change lab.Args
		reason string
	}{
		{live, lab.Args{"stringData": lab.Args{"port": 98765, "other": "new-value"}}, "port"},
		{live, lab.Args{"data": lab.Args{"other": "new-value"}}, "base64"},
		{live + ", immutable: true", lab.Args{"stringData": lab.Args{"pin": "new-value"}}, "immutable"},
		{
			`type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{}", pin: zq7}`,
			lab.Args{"stringData": lab.Args{".dockerconfigjson": "new-value"}}, "data[.dockerconfigjson]",
		},
		{live, lab.Args{"stringData": lab.Args{"big": strings.Repeat("new-value", 120_000)}}, "Too long"},
		{live, lab.Args{"immutable": "maybe", "stringData": lab.Args{"other": "new-value"}}, "bool"},
	} {
		_, name := s.patchable("v1", "Secret", c.fields)
		result := s.run("k8s", name, lab.DiffMode, lab.Args{"definition": c.change}).Expect(t, lab.Args{"failed": true, "changed": false})
		if message := result.Get("msg").Str; !strings.Contains(message, c.reason) {
			t.Errorf("msg lacks %q: %s", c.reason, message)
		}
		expectNoSecretIn(t, result.Get("[msg,diff,invocation.module_args.resource_definition,result,warnings]").Raw,
			`live"value`, "live", "zq7", "new-value", "98765")
	}
}

func TestEachDiffOfSeveralDocumentsIsMasked(t *testing.T) {
	s := newSite(t)
	apply := func(password string) lab.Result {
		return s.run("k8s", s.here(), lab.DiffMode, lab.Args{"apply": true, "definition": flow(`[
			{kind: Secret, metadata: {name: postgres}, stringData: {user: postgres, tls: "true", password: %s}},
			{kind: ConfigMap, metadata: {name: app}, data: {note: "postgres is true with %[1]s"}}]`, password)}).Changed(t)
	}
	apply("old-value")
	done := apply("new-value").Expect(t, lab.Args{
		"result.results.0.diff.after.data":       lab.Args{"password": "******** (after)"},
		"result.results.0.result.data.password":  "bmV3LXZhbHVl",
		"result.results.1.diff.before.data.note": "postgres is true with ********",
	})
	expectNoSecretIn(t, done.Get("[diff,result.results.#.diff]").Raw, "old-value", "new-value")
}
