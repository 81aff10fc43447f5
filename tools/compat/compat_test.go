package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWhatBreaksAPlaybook(t *testing.T) {
	released := []string{"# a notice", "option m.a is str", "option m.a is required", "option m.b is int", "option m.b has the default 1", ""}
	for name, c := range map[string]struct{ current, want []string }{
		"a required option becomes optional": {current: []string{"option m.a is str", "option m.b is int", "option m.b has the default 1"}},
		"a new module has a required option": {current: append(slices.Clone(released), "option n.c is required")},
		"an option becomes required":         {append(slices.Clone(released), "option m.b is required"), []string{"new: option m.b is required"}},
		"a free value gets choices":          {append(slices.Clone(released), "option m.a takes x"), []string{"new: option m.a takes x"}},
		"a default changes": {
			[]string{"option m.a is str", "option m.b is int", "option m.b has the default 2"},
			[]string{"no longer true: option m.b has the default 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := brokenInterface(released, c.current); !slices.Equal(got, c.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func writeTree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func goModule(t *testing.T, a, b string) string {
	return writeTree(t, map[string]string{
		"go.mod": "module settle\ngo 1.26", "modules/catalog/c.go": "package catalog", "pkg/a/a.go": "package a\n" + a, "pkg/b/b.go": "package b\n" + b,
	})
}

func TestWhatBreaksAProgram(t *testing.T) {
	const declarations = "type Options struct{ Name string; Inner inner; hidden int }\ntype inner struct{ Size int }\nfunc (*Options) Check() error { return nil }\n"
	stubs, err := apiOf(goModule(t, declarations+"const Limit = 3", ""))
	if err != nil {
		t.Fatal(err)
	}
	released := writeTree(t, map[string]string{"settle/pkg/a.txt": stubs["settle/pkg/a"]})
	const forward = "import \"settle/pkg/b\"\ntype Options = b.Options\nconst Limit = 3"
	for name, c := range map[string]struct{ a, b, want string }{
		"nothing changes":                   {a: declarations + "const Limit = 3"},
		"a name is removed":                 {a: declarations, want: "settle/pkg/a: Limit: removed"},
		"a type moves and is forwarded":     {a: forward, b: declarations},
		"its unexported part loses a field": {a: forward, b: strings.Replace(declarations, "Size", "Length", 1), want: "settle/pkg/a: inner.Size: removed"},
		"a moved type loses a field":        {a: forward, b: strings.Replace(declarations, "Name", "Title", 1), want: "settle/pkg/a: Options.Name: removed"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := brokenAPI(released, goModule(t, c.a, c.b))
			if err != nil || strings.Join(got, "\n") != c.want {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
