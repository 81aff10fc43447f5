package vm

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/pkg/phrase"
	"settle/pkg/vsphere/vm/change"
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
			if diff := cmp.Diff(phrase.Hint(row.want), phrase.Near(row.typed, names)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatIsSaidOfAMissingVM(t *testing.T) {
	for name, row := range map[string]struct {
		id               Identity
		missing, removal string
	}{
		"nothing like it": {id: Identity{Name: "postgres"}, missing: "the VM postgres does not exist"},
		"a slip":          {id: Identity{Name: "mial"}, missing: "the VM mial does not exist; the nearest is mail"},
		"another letter case": {
			id:      Identity{Name: "Mail"},
			missing: "the VM Mail does not exist; the nearest is mail", removal: "There is no VM Mail, so nothing is removed; the nearest is mail.",
		},
		"in another datacenter": {
			id:      Identity{Name: "db", Datacenter: "West"},
			missing: "the VM db does not exist; outside the given folder or datacenter there is /East/vm/prod/eu/db",
			removal: "There is no VM db, so nothing is removed; outside the given folder or datacenter there is /East/vm/prod/eu/db.",
		},
		"a moid gets no hint from the name": {id: Identity{Name: "db", MOID: "vm-9"}, missing: "the VM vm-9 does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			found := Found{Server: &change.Server{Inventory: twoDatacenters()}, Identity: row.id, Names: []string{"mail", "db"}}
			if diff := cmp.Diff([]string{row.missing, row.removal}, []string{found.Missing().Error(), found.NothingRemoved()}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
