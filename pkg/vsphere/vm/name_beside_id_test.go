package vm

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

func TestANameBesideAnID(t *testing.T) {
	const uuid, other = "42013f5a-0b1c-2d3e-4f50-617283940a1b", "42013f5a-0b1c-2d3e-4f50-000000000000"
	keep := &vsphere.VM{Config: &types.VirtualMachineConfigInfo{Uuid: uuid}}
	keep.Name = "keep%2f1"
	for name, row := range map[string]struct {
		name            string
		agrees, renames bool
	}{
		"left out":                      {agrees: true},
		"the VM's name":                 {name: "keep/1", agrees: true},
		"the inventory's name":          {name: "keep%2f1_" + uuid, agrees: true},
		"another name":                  {name: "scratch", renames: true},
		"another letter case":           {name: "Keep/1", renames: true},
		"a namesake's inventory name":   {name: "keep/1_" + other},
		"an inventory name that is old": {name: "scratch_" + uuid},
	} {
		t.Run(name, func(t *testing.T) {
			id := &Identity{Name: row.name, MOID: "vm-7"}
			if agrees, renames := nameAgrees(id, keep), AsksForRename(id, keep); agrees != row.agrees || renames != row.renames {
				t.Errorf("agrees: %v, renames: %v", agrees, renames)
			}
			for _, mayRename := range []bool{false, true} {
				warned := false
				f := &finder{Found: Found{VM: keep}, id: id, search: Search{Renames: mayRename, Warn: func(string, ...any) { warned = true }}}
				f.checkName()
				accepted := row.agrees || mayRename && row.renames
				if (f.ReadOnly == nil) != accepted || warned == accepted {
					t.Errorf("may rename: %v; read only: %v; warned: %v", mayRename, f.ReadOnly, warned)
				}
			}
		})
	}
}
