package phrase_test

import (
	"testing"

	"settle/pkg/phrase"
)

func TestAHintIsGivenOnlyWhenItIsClose(t *testing.T) {
	options := []string{"pass", "name", "namespace", "wait_timeout", "state", "validate_certs"}
	for word, want := range map[string]string{
		"tags": "", "url": "", "": "", "naem": "name", "Namspace": "namespace", "timeout": "wait_timeout", "validate-cert": "validate_certs",
	} {
		if got := phrase.Misspelt(word, options); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestAHintIsWordedForItsPlace(t *testing.T) {
	for got, want := range map[string]string{
		phrase.HintAt("").Clause() + phrase.HintAt("").Aside():        "",
		phrase.HintAt("web").Aside():                                  " (the nearest is web)",
		phrase.Near("web", []string{"db", "web-old", "wbe"}).Clause(): "; the nearest are wbe, web-old",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
