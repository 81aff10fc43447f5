package manifest_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
)

const shownDefinition = "invocation.module_args.resource_definition"

// Nothing learns a value as short as "pw7", so only its place can keep it out.
func TestASecretsValuesNeverReachTheInvocation(t *testing.T) {
	for _, c := range []struct{ kind, text string }{
		{"", `{"kind": "Secret", "stringData": {"a": "pw7"}, "data": {"b": "pw7"}}`},
		{"", `{"kind": "secrets", "data": {"a": "pw7"}}`},
		{"", `{"kind": "Secert", "data": {"a": "pw7"}}`},
		{"", `{"Kind": "Secret", "data": {"a": "pw7"}}`},
		{"secret", `{"data": {"a": "pw7"}}`},
		{"Secret", `{"kind": "List", "items": [{"data": {"a": "pw7"}}]}`},
		{"", `[{"kind": "Pod"}, {"kind": "Secret", "data": "pw7"}]`},
		{"", `{"kind": "List", "items": [{"kind": "SecretList", "items": [{"data": {"a": "pw7"}}]}]}`},
		{"", `{"kind": "SecretList", "items": {"data": {"a": "pw7"}}}`},
		{"", `{"kind": "Secret", "stringdata": {"a": "pw7"}, "spec": {"data": ["pw7"]}, "password": "pw7"}`},
		{"", `{"kind": "Secret", "stringData": {"a:pw7": null}}`},
		{"", `{"kind": "Secret", "metadata": {"data": {"a": "pw7"}, "labels": {"data": {"a": "pw7"}}}}`},
		{"", `{"kind": "Secret", "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{\"data\":{\"a\":\"pw7\"}}"}}}`},
		{"", `{"kind": "Secret", "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{\"a\":\"pw7"}}}`},
		{"", `{"kind": "Template", "objects": [{"kind": "Secret", "data": {"a": "pw7"}}]}`},
		{"", "kind: Secret\n# was: pw7\ndata: {a: b}"},
		{"", "kind: Pod\n# ---\n# kind: Secret\n# data: {a: pw7}"},
		{"", "#data:\n#  a: pw7\n#kind: \"Secret\""},
		{"", "kind: Secret\ndata:\n  a: pw7: b"},
		{"", "kind: Secret\ndata: {a: pw7}\nkind: ConfigMap\ndata: {}"},
		{"", "kind=Secret a=pw7"},
	} {
		forms := []any{c.text, []any{"kind: Pod", c.text}}
		if gjson.Valid(c.text) {
			forms = append(forms, gjson.Parse(c.text).Value())
		}
		for _, definition := range forms {
			for _, more := range []lab.Args{nil, {"unreachable": true}, {"unreachable": "perhaps"}} {
				result := load(t, more.With(lab.Args{"definition": definition, "kind": c.kind}))
				if shown := result.Get("[invocation,msg,warnings]").Raw; strings.Contains(shown, "pw7") {
					t.Errorf("%v shows %s", definition, shown)
				}
			}
		}
	}
}

func TestASecretsValueIsMaskedInOtherObjectsOfTheInvocation(t *testing.T) {
	definition := "{kind: Secret, data: {a: " + encodedSecret + "}}\n---\n{kind: Pod, args: [--password=" + secret + "]}"
	expectNoSecret(t, load(t, lab.Args{"definition": definition, "unreachable": true}).Raw)
}

func TestTheInvocationKeepsAllElse(t *testing.T) {
	for _, definition := range []any{
		"# A secret-free file.\nkind: ConfigMap\ndata: {password: 0644, b: !!binary aGk=}\n---\n", "", "# none",
		lab.Args{"kind": "Gateway", "spec": lab.Args{"refs": []any{lab.Args{"kind": "Secret", "name": "tls"}}, "none": []any{}}},
		[]any{"{kind: List, items: [{kind: SealedSecret, spec: {a: b}}]}", lab.Args{"kind": "ConfigMap", "data": lab.Args{"a": "b"}}},
	} {
		load(t, lab.Args{"definition": definition, "namespace": "shop"}).Expect(t, lab.Args{shownDefinition: definition})
	}
	load(t, lab.Args{"namespace": "postgres", "definition": `
{kind: Secret, type: Opaque, metadata: {name: db, labels: {a: b}}, stringData: {user: postgres, old: null}}
---
{kind: ConfigMap, data: {a: b}}`}).Expect(t, lab.Args{
		"objects.0.stringData.user": "postgres", "invocation.module_args.namespace": "postgres",
		shownDefinition + ".0.stringData":      lab.Args{"user": "********", "old": nil},
		shownDefinition + ".0.metadata":        lab.Args{"name": "db", "labels": lab.Args{"a": "b"}},
		shownDefinition + ".[0.type,1.data.a]": []string{"Opaque", "b"},
	})
}
