package vmwaretagmanager

import (
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/tests/lab/inventorytest"
)

func TestChoose(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC")
	inv.Add(vsphere.KindVM, "/DC/vm/a/twin", "/DC/vm/b/twin", "/DC/vm/a%2fb")
	inv.Add(vsphere.KindVApp, "/DC/host/shop")
	for name, row := range map[string]struct{ kind, typed, found, problem string }{
		"a path":                   {kind: vsphere.KindVM, typed: "/DC/vm/a/twin/", found: "/DC/vm/a/twin"},
		"a path with no first /":   {kind: vsphere.KindVM, typed: "DC/vm/b/twin", found: "/DC/vm/b/twin"},
		"a name with a slash":      {kind: vsphere.KindVM, typed: "a/b", found: "/DC/vm/a%2fb"},
		"a vApp is a pool":         {kind: vsphere.KindPool, typed: "shop", found: "/DC/host/shop"},
		"two of one name":          {kind: vsphere.KindVM, typed: "twin", problem: "2 objects match twin"},
		"another type's name":      {kind: vsphere.KindFolder, typed: "twin", problem: `there is no Folder "twin"`},
		"near a name not yet read": {kind: vsphere.KindVM, typed: "Web01", problem: `the nearest is web01`},
	} {
		t.Run(name, func(t *testing.T) {
			entity, err := choose(&options{ObjectType: row.kind, ObjectName: row.typed}, inv.Inventory, []string{"web01"})
			if entity != inv.At(row.found) || err != nil && !strings.Contains(err.Error(), row.problem) {
				t.Errorf("got %v, %v", entity, err)
			}
		})
	}
}
