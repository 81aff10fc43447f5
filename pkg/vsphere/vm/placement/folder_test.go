package placement

import (
	"testing"

	"settle/pkg/vsphere/vm"
)

func TestChooseFolder(t *testing.T) {
	for name, row := range map[string]struct {
		id      vm.Identity
		outside bool
		path    string
		outcome
	}{
		"a name that needs escapes": {id: vm.Identity{Name: "a/b", Folder: new("golden")}, path: "/DC/vm/golden/a%2fb"},
		"no folder":                 {id: vm.Identity{Name: "db"}, outcome: outcome{problem: "folder is needed to create db"}},
		"an unknown folder":         {id: vm.Identity{Name: "db", Folder: new("lab")}, outcome: outcome{problem: "folder lab does not exist"}},
		"no name":                   {id: vm.Identity{UUID: "42"}, outcome: outcome{problem: "name is needed"}},
		"a uuid that is in use":     {id: vm.Identity{UUID: "42"}, outside: true, outcome: outcome{problem: "uuid belongs to a VM in another datacenter"}},
		"a name that is in use":     {id: vm.Identity{Name: "web", UUID: "42", Folder: new("/DC/vm")}, path: web, outcome: outcome{problem: "name is taken by " + web}},
	} {
		t.Run(name, func(t *testing.T) {
			_, path, set := ChooseFolder(vm.Found{Server: newFixture(nil).target.Server, Identity: row.id, Outside: row.outside})
			if path != row.path {
				t.Errorf("got %q, want %q", path, row.path)
			}
			row.check(t, set)
		})
	}
}
