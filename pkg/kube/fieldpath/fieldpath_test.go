package fieldpath

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const sample = `{"m":{"name":"a","notes":{"x.y/z":"1","x":{"y":2}}},"l":[{"k":1,"v":[1]},{"k":2},"<t>"],"e":{},"n":null}`

func TestGet(t *testing.T) {
	for path, want := range map[string]string{
		"m.name": `"a"`, "[m][name]": `"a"`, "l[1].k": "2", "l.1.k": "2", "l[0]v[0]": "1", "n": "null",
		"m.notes[x.y/z]": `"1"`, "m.notes['x.y/z']": `"1"`, "m.notes.x.y/z": `"1"`, `m.notes.x\.y/z`: `"1"`, "m.notes.x.y": "2",
		"l[3]": "", "l.k": "", "l.#": "", "m.name.first": "", "m.na": "", "m.name[0]": "", "m.nam?": "",
		" .m.name. ": `"a"`, //nolint:gocritic // The spaces are the case.
	} {
		parsed, err := Parse(path)
		if got := parsed.Get(gjson.Parse(sample)).Raw; err != nil || got != want {
			t.Errorf("%s gives %s and %v, want %s", path, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for path, want := range map[string]string{
		"": "is empty", ".": "is empty", "a..b": "key is empty", "a[]": "key is empty", "a[b": "not closed", "a]b": "do not match",
		"a[*].b": "one field", "a[?(@.type=='Ready')]": "filter", strings.Repeat("a.", 101): "more than 100",
	} {
		if _, err := Parse(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", path, err, want)
		}
	}
}

func TestCut(t *testing.T) {
	for _, c := range []struct{ name, object, paths, want string }{
		{"nothing", `{ "b": 1.0, "a": 2 }`, "", `{ "b": 1.0, "a": 2 }`},
		{"what is not there", sample, "no.such l[9] m.name.first l.k", sample},
		{"a key", `{"a":{"b":1,"c":2}}`, "a.b", `{"a":{"c":2}}`},
		{"emptied parents", `{"a":{"b":[{"c":1}]},"d":{}}`, "a.b[0].c", `{"d":{}}`},
		{"everything", `{"a":1}`, "a", `{}`},
		{"a parent and its child", `{"a":{"b":1,"c":2},"d":3}`, "a.b a", `{"d":3}`},
		{"items by their first places", `{"a":[0,1,2,3,4,5,6,7,8,9,10,11]}`, "a[0] a.2 a[10]", `{"a":[1,3,4,5,6,7,8,9,11]}`},
		{"each item", `{"a":[{"n":1,"v":1},{"n":2,"v":2}]}`, "a[*].v", `{"a":[{"n":1},{"n":2}]}`},
		{"a key with dots", `{"a":{"x.y/z":1,"x.y":2}}`, "a[x.y/z]", `{"a":{"x.y":2}}`},
		{"escaped keys", `{"a\u003c":1,"b\"":2}`, "a<", `{"b\"":2}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var patterns []Pattern
			for path := range strings.SplitSeq(c.paths, " ") {
				var pattern Pattern
				if err := pattern.UnmarshalText([]byte(path)); err != nil {
					t.Fatal(err)
				}
				patterns = append(patterns, pattern)
			}
			if got := Cut(gjson.Parse(c.object), patterns); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
