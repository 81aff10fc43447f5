package phrase_test

import (
	"strings"
	"testing"

	"settle/pkg/phrase"
)

func TestALongListIsCutShort(t *testing.T) {
	for letters, want := range map[string]string{
		"": "", "ab": "a, b", "abcdefghij": "a, b, c, d, e, f, g, h, i, j", "abcdefghijkl": "a, b, c, d, e, f, g, h, i, j, and 2 more",
	} {
		if got := phrase.List(strings.Split(letters, "")); got != want {
			t.Errorf("%s: got %q", letters, got)
		}
	}
}
