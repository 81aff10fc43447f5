package plantest

import (
	"slices"
	"strings"
	"testing"

	"settle/pkg/vsphere/vm/change"
)

// ExpectStarts fails the test unless the set's Lines are as many as starts, and each begins with its own.
func ExpectStarts(t *testing.T, set change.Set, starts []string) {
	t.Helper()
	if lines := Lines(set); !slices.EqualFunc(lines, starts, strings.HasPrefix) {
		t.Errorf("got\n%s\nwant lines that start with\n%s", strings.Join(lines, "\n"), strings.Join(starts, "\n"))
	}
}
