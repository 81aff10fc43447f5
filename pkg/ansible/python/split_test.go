package python

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitWords(t *testing.T) {
	for text, want := range map[string][]string{
		"":                     nil,
		" a \t b\r\nc ":        {"a", "b", "c"},
		`a'b c'"d e"f '' ""`:   {"ab cd ef", "", ""},
		`a\ b \' '\' \\`:       {"a b", "'", `\`, `\`},
		`"\" \\ \$ \n"`:        {`" \ \$ \n`},
		"a \\\nb":              {"a", "\nb"},
		"#a $B * a|b; é\u00a0": {"#a", "$B", "*", "a|b;", "é\u00a0"},
	} {
		if got, err := SplitWords(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q (%v), want %q", text, got, err, want)
		}
	}
	for text, want := range map[string]string{`a 'b`: "a ' that", `a "b\"`: `a " that`, `a\`: "backslash"} {
		if _, err := SplitWords(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestSplitLines(t *testing.T) {
	for text, want := range map[string][]string{
		"": nil, "\n": {""}, "a\n\nb": {"a", "", "b"}, "a\r\nb\rc\n": {"a", "b", "c"}, "a\u2028b\fc\x85": {"a", "b", "c\x85"},
	} {
		if got := SplitLines(text); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
