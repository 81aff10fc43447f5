package jsontree

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parse(t *testing.T, text string) (tree Tree) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatal(err)
	}
	return tree
}

// lenient takes false for absent, and ignores the case of a label's value.
var lenient = Rules{Meaning: func(parent, _ string, value any) any {
	if text, ok := value.(string); ok && parent == "labels" {
		return strings.ToLower(text)
	}
	if value == false {
		return nil
	}
	return value
}}

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		name              string
		rules             Rules
		base, patch, want string
	}{
		{name: "objects are merged", base: `{"a":{"b":1}}`, patch: `{"a":{"c":2}}`, want: `{"a":{"b":1,"c":2}}`},
		{name: "lists are replaced", base: `{"a":[1,2]}`, patch: `{"a":[3]}`, want: `{"a":[3]}`},
		{name: "an object replaces a scalar", base: `{"a":1}`, patch: `{"a":{}}`, want: `{"a":{}}`},
		{name: "a null removes", base: `{"a":{"b":1}}`, patch: `{"a":{"b":null},"c":null}`, want: `{"a":{}}`},
		{name: "a null is kept", rules: Rules{KeepNulls: true}, base: `{"a":1,"b":null}`, patch: `{"a":null,"c":null}`, want: `{"a":null,"b":null,"c":null}`},
		{name: "false counts by default", base: `{}`, patch: `{"a":false}`, want: `{"a":false}`},
		{name: "what means nothing is not added", rules: lenient, base: `{"l":[{}]}`, patch: `{"a":false,"l":[{"b":false}]}`, want: `{"l":[{}]}`},
		{name: "the old spelling stays", rules: lenient, base: `{"labels":{"a":"X"},"b":"X"}`, patch: `{"labels":{"a":"x"},"b":"x"}`, want: `{"labels":{"a":"X"},"b":"x"}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := parse(t, c.base)
			got := c.rules.Merge(base, parse(t, c.patch))
			if diff := cmp.Diff(parse(t, c.want), got); diff != "" {
				t.Error(diff)
			}
			Branch(got, "labels")["edited"] = true
			if diff := cmp.Diff(parse(t, c.base), base); diff != "" {
				t.Errorf("the base was changed: %s", diff)
			}
		})
	}
}

func TestContains(t *testing.T) {
	for _, c := range []struct {
		name, have, want string
		contains         bool
	}{
		{"other fields", `{"a":1,"b":2}`, `{"a":1}`, true},
		{"another value", `{"a":1}`, `{"a":2}`, false},
		{"empty values are left out", `{}`, `{"a":"","b":[],"c":{}}`, true},
		{"false is not empty", `{}`, `{"a":false}`, false},
		{"a list in another order", `{"a":[1,{"b":1,"c":2}]}`, `{"a":[{"b":1},1]}`, true},
		{"an item too many", `{"a":[1,2]}`, `{"a":[1]}`, false},
		{"an item too few", `{"a":[1]}`, `{"a":[1,2]}`, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Contains(parse(t, c.have), parse(t, c.want)); got != c.contains {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ name, before, after, change, patch string }{
		{"nothing", `{"a":[1]}`, `{"a":[1],"b":{}}`, `{}`, `{}`},
		{"added", `{"a":{"b":1}}`, `{"a":{"b":1,"c":2}}`, `{"before":{},"after":{"a":{"c":2}}}`, `{"a":{"c":2}}`},
		{"changed and removed", `{"a":{"b":1,"c":2}}`, `{"a":{"b":3}}`, `{"before":{"a":{"b":1,"c":2}},"after":{"a":{"b":3}}}`, `{"a":{"b":3,"c":null}}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			change := Diff(parse(t, c.before), parse(t, c.after))
			if got, _ := json.Marshal(change); string(got) != c.change {
				t.Errorf("got %s, want %s", got, c.change)
			}
			if diff := cmp.Diff(parse(t, c.patch), change.Patch()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
