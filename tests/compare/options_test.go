package main

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"settle/tests/lab"
)

func TestLacks(t *testing.T) {
	for _, row := range []struct{ name, peer, ours, want string }{
		{"an option", `{a: {}, b: {}}`, `{a: {}}`, "m.b"},
		{"a suboption", `{a: {suboptions: {b: {}}}}`, `{a: {}}`, "m.a.b"},
		{"an alias", `{a: {aliases: [b]}}`, `{a: {}}`, "m.a alias b"},
		{"a choice", `{a: {choices: [b, c]}}`, `{a: {choices: [b]}}`, "m.a choice c"},
		{"a default", `{a: {default: false}}`, `{a: {}}`, "m.a default false"},
		{"another default", `{a: {default: 1}}`, `{a: {default: 2}}`, "m.a default 1"},
		{"a name that is our alias", `{a: {aliases: [b]}}`, `{b: {aliases: [a]}}`, ""},
		{"an empty default", `{a: {default: []}}`, `{a: {}}`, ""},
		{"more of our own", `{a: {choices: [1]}}`, `{a: {choices: ["1", "2"]}, b: {}}`, ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			var peer, ours map[string]option
			lab.Must(t, yaml.Unmarshal([]byte(row.peer), &peer))
			lab.Must(t, yaml.Unmarshal([]byte(row.ours), &ours))
			want := slices.DeleteFunc([]string{row.want}, func(lack string) bool { return lack == "" })
			if got := lacks("m", peer, ours); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		})
	}
}

func TestAdditions(t *testing.T) {
	var peer, ours map[string]option
	lab.Must(t, yaml.Unmarshal([]byte(`{a: {}, b: {choices: [p]}, c: {suboptions: {d: {}}}, e: {default: 1, required: true}}`), &peer))
	lab.Must(t, yaml.Unmarshal([]byte(`{a: {default: 1}, b: {choices: [p, q]}, c: {suboptions: {d: {required: true}}},
  e: {default: 1, required: true}, f: {default: 1}}`), &ours))
	want := []string{"m.a own default 1", "m.b own choice q", "m.c.d optional"}
	if got := additions("m", peer, ours); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}
