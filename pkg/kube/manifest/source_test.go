package manifest_test

import (
	"encoding/base64"
	"testing"

	"settle/tests/lab"
)

func TestEveryFormOfADefinitionGivesItsObjectsInOrder(t *testing.T) {
	a, b := lab.Args{"kind": "A"}, lab.Args{"kind": "B"}
	for _, definition := range []any{
		[]any{a, b}, []any{a, nil, "", "kind: B"}, []any{[]any{a}, b}, "kind: A\n---\nkind: B", "- kind: A\n- kind: B",
		`[{"kind": "A"}, {"kind": "B"}]`, lab.Args{"kind": "List", "items": []any{a, b}},
	} {
		load(t, lab.Args{"definition": definition}).Expect(t, lab.Args{"objects.#.kind": []string{"A", "B"}})
	}
	load(t, lab.Args{"inline": []any{a, "kind: B\n---\n{kind: List, items: [{kind: C}]}"}}).Expect(t, lab.Args{
		"places": []string{"definition[0]", "document 1 of definition[1]", "item 1 of document 2 of definition[1]"},
	})
}

func TestOptionsOnlyFillGaps(t *testing.T) {
	defaults := lab.Args{"kind": "A", "api_version": "a/v1", "name": "a", "namespace": "shop"}
	filled := lab.Args{"kind": "A", "apiVersion": "a/v1", "metadata": lab.Args{"name": "a", "namespace": "shop"}}
	own := lab.Args{"kind": "B", "apiVersion": "b/v1", "metadata": lab.Args{"name": "b", "namespace": "bar"}}
	for _, definition := range []any{nil, "", []any{}, lab.Args{}, "metadata:", "metadata: {name: '', namespace: }"} {
		load(t, defaults.With(lab.Args{"definition": definition})).Expect(t, lab.Args{"objects": []any{filled}})
	}
	load(t, defaults.With(lab.Args{"definition": own})).Expect(t, lab.Args{"objects": []any{own}})
}

func TestAnEmptySourceNeverStandsForAWholeKind(t *testing.T) {
	for _, source := range []lab.Args{
		{"definition": []any{}}, {"definition": ""}, {"definition": lab.Args{}}, {"definition": "# none\n---\n"},
		{"definition": "kind: PodList\nitems:"}, {"template": []any{}}, {"template": ""},
	} {
		load(t, source.With(lab.Args{"kind": "Pod"})).Expect(t, lab.Args{"failed": false, "objects.#": 0})
	}
	load(t, lab.Args{"kind": "Pod", "src": ""}).Failed(t, "validate", "src is empty")
}

func TestOnlyAnObjectWithItemsIsAList(t *testing.T) {
	loadText(t, `
kind: List
items:
- {kind: DeploymentList, apiVersion: apps/v1, items: [{metadata: {name: a}}, {kind: Pod, apiVersion: v1}]}
- {kind: AllowList, spec: {}}
- {kind: DenyList, items: [a, b]}
- {kind: Menu, items: [{a: b}]}`).Expect(t, lab.Args{
		"objects.#.kind":       []string{"Deployment", "Pod", "AllowList", "DenyList", "Menu"},
		"objects.#.apiVersion": []string{"apps/v1", "v1", "v1", "v1", "v1"},
	})
}

func TestAnAliasIsACopy(t *testing.T) {
	load(t, lab.Args{"namespace": "shop", "definition": "{kind: A, metadata: &m {name: a}, spec: {metadata: *m}}"}).
		Expect(t, lab.Args{"objects.0.metadata.namespace": "shop", "objects.0.spec.metadata": lab.Args{"name": "a"}})
}

func TestWhatIsNoObjectIsRefusedByItsPlace(t *testing.T) {
	for text, phrase := range map[string]string{
		"files/app.yml":                    "belongs in src",
		"kind: A\n---\n5":                  "document 2 of definition is a single value",
		"kind: A\n---\nmetadata: {}":       "document 2 of definition has no kind",
		"{kind: List, items: [{a: b}]}":    "item 1 of definition has no kind",
		"{kind: A, metadata: a}":           "metadata must be a dictionary",
		"{kind: A, metadata: {name: 010}}": "metadata.name must be text",
		"{kind: [A]}":                      "kind must be text",
	} {
		loadText(t, text).Failed(t, "validate", phrase)
	}
	load(t, lab.Args{"name": "a"}).Failed(t, "validate", "give kind")
	load(t, lab.Args{"definition": "kind: A", "src": "a.yml"}).Failed(t, "args", "mutually exclusive")
	load(t, lab.Args{"definition": "kind: A", "template": "a.j2"}).Failed(t, "args", "mutually exclusive")
	load(t, lab.Args{"template": "a.j2"}).Failed(t, "validate", "action plugin")
}

func TestTheLaunchersFilesStandForTheOptionsThatNameThem(t *testing.T) {
	content := base64.StdEncoding.EncodeToString([]byte("kind: Secret\nstringData: {a: " + secret + "}"))
	for _, option := range []string{"src", "template"} {
		result := load(t, lab.Args{option: "a.yml", "_settle_files": []lab.Args{{"option": option, "name": "a.yml", "content": content}}})
		result.Expect(t, lab.Args{"objects.0.stringData.a": secret, "invocation.module_args." + option: "a.yml"})
		expectNoSecret(t, result.Get("invocation").Raw)
	}
}
