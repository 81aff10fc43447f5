package manual_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheManualHangsTogether(t *testing.T) {
	// This package's own source names pages that must not exist.
	m, err := readManual(os.DirFS("../.."), ".git", ".tools", ".ansible", ".mypy_cache", ".ruff_cache", "bin", "dist", "tests/manual")
	if err != nil || m.pages["README.md"] == "" {
		t.Fatalf("cannot read the checkout: %v", err)
	}
	t.Run("links", func(t *testing.T) { expect(t, m.brokenLinks()) })
	t.Run("paths in source", func(t *testing.T) { expect(t, m.brokenMentions()) })
	t.Run("pages that README.md does not lead to", func(t *testing.T) { expect(t, m.unreachable()) })
}

func TestTheCheckerOnASmallTree(t *testing.T) {
	tree := fstest.MapFS{}
	for name, text := range map[string]string{
		"README.md": `# Top
[a](docs/a.md), [a link whose text
wraps](docs/a.md#whats-state-absent-for "title"), [again](docs/a.md#twice-1), [folder](docs/sub#below), [source](main.go#L1),
[here](#top), [far](https://example.com/none.md), [space](docs/b%20c.md), [named](docs/a.md#named), ´[code](none.md)´
[gone](docs/gone.md) [third](docs/a.md#twice-2) [case](docs/a.md#Twice) ![picture](none.svg) [out](../README.md) [empty]()
<!-- [hidden](docs/orphan.md) -->
[label]: docs/label.md
<img src="tag.svg">
`,
		"docs/a.md": `# What's ´state: absent´ for?
## Twice
## Twice ##
## A [link](/README.md) & more
<a id="named"></a>
´´´´sh
´´´
# comment
[fenced](orphan.md)
´´´´
[up](../README.md#top) [mixed](#a-link--more) [´code´ as text](#comment)
`,
		"docs/b c.md":        "",
		"docs/sub/README.md": "# Below\n[next](next.md)",
		"docs/sub/next.md":   "",
		"docs/orphan.md":     "[other](island.md)",
		"docs/island.md":     "[back](orphan.md)",
		"main.go":            "// See docs/a.md#twice, docs/old.md and https://example.com/docs/theirs.md.",
		"roles/x.yml":        "# docs/a.md#gone",
		"run":                "#!/bin/sh\n# ../docs/script.md",
		"bin/skipped.md":     "[x](none.md)",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "´", "`"))}
	}
	m, err := readManual(tree, "bin")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, m.brokenLinks(),
		"README.md: docs/gone.md does not exist",
		"README.md: docs/a.md#twice-2 has no such heading",
		"README.md: docs/a.md#Twice has no such heading",
		"README.md: none.svg does not exist",
		"README.md: ../README.md does not exist",
		"README.md:  is no address",
		"README.md: docs/label.md does not exist",
		"README.md: tag.svg does not exist",
		"docs/a.md: #comment has no such heading")
	expect(t, m.brokenMentions(),
		"main.go: docs/old.md does not exist",
		"roles/x.yml: docs/a.md#gone has no such heading",
		"run: docs/script.md does not exist")
	expect(t, m.unreachable(), "docs/island.md", "docs/orphan.md")
}

func expect(t *testing.T, problems []string, want ...string) {
	t.Helper()
	if !slices.Equal(problems, want) {
		t.Errorf("found %d, want %d:\n%s", len(problems), len(want), strings.Join(problems, "\n"))
	}
}
