package vm

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNearNames(t *testing.T) {
	names := []string{"web01", "web02", "web03", "web04", "web01", "debian-12-template", "mail"}
	for name, row := range map[string]struct {
		typed string
		want  []string
	}{
		"a slip":                  {"mial", []string{"mail"}},
		"another letter case":     {"MAIL", []string{"mail"}},
		"a part of a name":        {"Debian-12", []string{"debian-12-template"}},
		"three at most, no twins": {"web04 ", []string{"web04", "web01", "web02"}},
		"nothing like it":         {"postgres", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(row.want, nearNames(row.typed, names)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
