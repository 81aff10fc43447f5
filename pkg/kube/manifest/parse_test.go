package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"settle/tests/lab"
)

func TestValuesAreReadAsYAML11(t *testing.T) {
	for typed, want := range map[string]string{
		`[0644, -0644, 0o644, 089, 0x1F, 0b101, 1_000, +5, 00]`:            `[420,-420,"0o644","089",31,5,1000,5,0]`,
		`[no, Yes, ON, off, y, n, tRue, "no"]`:                             `[false,true,true,false,"y","n","tRue","no"]`,
		`[~, null, NULL, nUll, ""]`:                                        `[null,null,null,"nUll",""]`,
		`[12:30, -1:02:03, 1:30.5, 80:80, 08:30]`:                          `[750,-3723,90.5,"80:80","08:30"]`,
		`[1e3, 1.0e3, 1.0e+3, .5, -.5, 1., 1_0.5, 1.2.3, .]`:               `["1e3","1.0e3",1000,0.5,"-.5",1,10.5,"1.2.3","."]`,
		`[9007199254740993, 123456789012345678901234567890]`:               `[9007199254740993,123456789012345678901234567890]`,
		`[=, <<, 2024-01-02, 2024-01-02T03:04:05Z]`:                        `["=","\u003c\u003c","2024-01-02","2024-01-02T03:04:05Z"]`,
		`[!!str 12, !!int "12", !!float 1, !!binary aGk=]`:                 `["12",12,1,"hi"]`,
		`{80: a, on: b, ~: c, 1.50: d, 0x10: e, 2024-01-02: f}`:            `{"1.5":"d","16":"e","2024-01-02":"f","80":"a","null":"c","true":"b"}`,
		`[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 0, <<: [*a, *b]}]`:         `[{"x":1,"y":1},{"y":2,"z":2},{"x":0,"y":1,"z":2}]`,
		`{a:, b: "c\/d", e: f\/g}`:                                         `{"a":null,"b":"c/d","e":"f\\/g"}`,
		`{"<<": 1}`:                                                        `{"\u003c\u003c":1}`,
		`["\ud83d\ude00", '\ud83d\ude00', "\\ud83d\\ude00"]`:               `["😀","\\ud83d\\ude00","\\ud83d\\ude00"]`,
		`{a: 1, b: __omit_place_holder__` + strings.Repeat("0a", 20) + `}`: `{"a":1}`,
	} {
		result := loadText(t, "kind: Thing\nspec: "+typed).Expect(t, lab.Args{"failed": false, "warnings": nil})
		if got := result.Get("objects.0.spec").Raw; got != want {
			t.Errorf("%s gives %s, want %s", typed, got, want)
		}
	}
}

func TestJSONIsReadAsJSON(t *testing.T) {
	loadText(t, "\t{\n\t\"kind\":\"Thing\",\"spec\":[1e3,-0.5E-1,\"a\\/b\",\"\\ud83d\\ude00\",\"a\u0085\u2028 \x7fb\"]}").
		Expect(t, lab.Args{"objects.0.spec": []any{1000, -0.05, "a/b", "😀", "a\u0085\u2028 \x7fb"}})
}

func TestBinaryValuesAreBase64WhereBytesGo(t *testing.T) {
	loadText(t, "{kind: Secret, data: {a: !!binary /w==}, stringData: {b: !!binary aGk=}}\n---\n"+
		"{kind: ConfigMap, binaryData: {a: !!binary /w==}, data: {b: !!binary aGk=}}").Expect(t, lab.Args{
		"objects.0.data.a": "/w==", "objects.0.stringData.b": "hi", "objects.1.binaryData.a": "/w==", "objects.1.data.b": "hi",
	})
	loadText(t, "{kind: ConfigMap, data: {a: !!binary /w==}}").Failed(t, "validate", "not UTF-8", "binaryData")
}

func TestARepeatedKeyTakesItsLastValueWithAWarning(t *testing.T) {
	result := loadText(t, "kind: Secret\ndata: {a: "+encodedSecret+"}\nkind: Service\n").Expect(t, lab.Args{"objects.0.kind": "Service"})
	if warning := result.Get("warnings.0").Str; !strings.Contains(warning, "line 3") {
		t.Errorf("the warning is %q", warning)
	}
	expectNoSecret(t, result.Get("invocation").Raw)
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "# Two\nkind: A\nspec: |\n  é\n  b\n---\nkind: B\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	lab.Must(t, err)
	for name, content := range map[string]string{
		"clean": clean, "byte order mark": "\ufeff" + clean, "UTF-16": utf16,
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline": strings.TrimSpace(clean), "directive": "%YAML 1.2\n---\n" + clean,
		"joined files":    "\ufeff" + strings.Replace(clean, "---\n", "---\n\ufeff", 1),
		"empty documents": "---\n---\n# none\n---\n" + clean + "...\n--- {}\n---\n",
	} {
		t.Run(name, func(t *testing.T) {
			loadFile(t, content).Expect(t, lab.Args{"objects.#.kind": []string{"A", "B"}, "objects.0.spec": "é\nb\n"})
		})
	}
}

func TestAnErrorGivesTheDocumentAndLineAndQuotesNothing(t *testing.T) {
	const start = "kind: Secret\n---\nkind: Secret\nstringData:\n  user: me\n"
	for rest, phrase := range map[string]string{
		"  password: $: x\n":                       "line 6: mapping values are not allowed",
		"  other: x\n password: $\n":               "line 7: did not find expected key",
		"  password:$\n  other: x\n":               "line 6: could not find expected ':'",
		"\tpassword: $\n":                          "line 6: found a tab character",
		"  password: @$\n":                         "line 6: found character that cannot start any token",
		"  password: \"$\n  other: x\n":            "line 6: found unexpected end of stream; close the quote",
		"  password: \"\\q$\"\n":                   "line 6: found unknown escape",
		"  password: *$\n":                         "line 6: an alias has no anchor",
		"  password: !$\n":                         "line 6: a tag is not",
		"  password: !$ [a]\n":                     "line 6: a tag is not",
		"  password: !$!a b\n":                     "line 6: found undefined tag handle",
		"  password: !vault |\n    $\n":            "line 6: a tag is not",
		"  password: !!int $\n":                    "line 6: YAML reads a value as !!int",
		"  password: !!binary $\n":                 "line 6: YAML reads a value as !!binary",
		"  password: .inf\n":                       "line 6: YAML reads a value as !!float",
		"  password: {{ $ }}\n":                    "line 6: a key is not a single value",
		"```\n":                                    "line 6 has a Markdown fence",
		"  // $\n  a: b\n":                         "line 6 has a comment that does not start with #",
		"{% if $ %}\n":                             "line 6 has a template's syntax",
		"  password:\u00a0$\n  a: b\n":             "line 6 has a no-break space",
		"\u00a0\u00a0password: $\n":                "line 6: a key starts or ends with a no-break space",
		"  <<: $\n":                                "<< takes a dictionary",
		"  password: &$ [*$]\n":                    "line 6: the nesting is deeper",
		"  password: $\xe9 and so on\n":            "line 6: the text is not UTF-8",
		"  password: $\x1b\n":                      "line 6: the text is not UTF-8, or has a control character",
		"  password: $\n  a: b\n  c: d\n  e: [f\n": "line 9: did not find expected ',' or ']'",
	} {
		result := loadFile(t, start+strings.ReplaceAll(rest, "$", secret)).Failed(t, "validate", "document 2 of", "app.yml", phrase)
		expectNoSecret(t, result.Expect(t, lab.Args{"objects.#": 0}).Raw)
	}
	long := strings.Repeat("  - item\n", 2000)
	loadText(t, "kind: A\n---\na:\n"+long+" b: c\nd:\n"+long).Failed(t, "validate", "document 2 of definition, at line 2004")
	loadText(t, "a:\n"+long+"b: *c\nd:\n"+long).Failed(t, "validate", "at line 2002: an alias")
	loadText(t, "a: |\n\tb\n").Failed(t, "validate", "at line 2", "as in |2")
	loadText(t, "a: b: c").Failed(t, "validate", "document 1 of definition, at line 1")
	loadText(t, "kind: A\n---\n@b").Failed(t, "validate", "document 2 of definition, at line 3")
	loadFile(t, "$ANSIBLE_VAULT;1.1;AES256\n3030\n").Failed(t, "validate", "encrypted with Ansible Vault")
}

func TestInputPastALimitIsRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{strings.Repeat("#", 16<<20+1), "limit of 16 MiB"},
		{"a: " + strings.Repeat("[", 101) + strings.Repeat("]", 101), "limit of 100 levels"},
		{strings.Repeat("[", 1<<20), "limit of 100 levels"},
		{laughs, "the aliases stand for more"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 17) + "]", "the aliases stand for more"},
		{strings.Repeat("---\n", 10_001), "more than 10000 documents"},
		{"kind: AList\nitems: [" + strings.Repeat("{a: b},", 10_001) + "]", "more than 10000 objects"},
		{"a: 1" + strings.Repeat(":1", 1<<16), "YAML reads a value as !!int"},
	} {
		loadFile(t, c[0]).Failed(t, "validate", c[1])
	}
}
