package vm

import (
	"fmt"
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/inventorytest"
)

func twoDatacenters() *inventory.Inventory {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/East", "/West")
	inv.Add(vsphere.KindVApp, "/East/vm/shop")
	inv.Add(vsphere.KindVM, "/East/vm/prod/web", "/West/vm/prod/web", "/East/vm/prod/eu/db", "/East/vm/a%2fb", "/East/vm/shop/cart")
	return inv.Inventory
}

// holds reports whether a text has that part, or is empty if the part is.
func holds(text, part string) bool {
	return strings.Contains(text, part) && (text == "") == (part == "")
}

func TestWhichVMANameMeans(t *testing.T) {
	for name, row := range map[string]struct {
		search               Search
		want, warning, fault string
		readOnly, loose      bool
	}{
		"the only one":        {search: Search{Identity: Identity{Name: "db"}}, want: "/East/vm/prod/eu/db"},
		"a slash in the name": {search: Search{Identity: Identity{Name: "a/b"}}, want: "/East/vm/a%2fb"},
		"another letter case": {search: Search{Identity: Identity{Name: "DB"}}},
		"two have the name":   {search: Search{Identity: Identity{Name: "web"}}, fault: "2 VMs match web"},
		"the first of two":    {search: Search{Identity: Identity{Name: "web", NameMatch: "first"}}, want: "/East/vm/prod/web"},
		"the last of two":     {search: Search{Identity: Identity{Name: "web", NameMatch: "last"}}, want: "/West/vm/prod/web"},
		"a datacenter":        {search: Search{Identity: Identity{Name: "web", Datacenter: "West"}}, want: "/West/vm/prod/web"},
		"a whole folder path": {search: Search{Identity: Identity{Name: "web", Folder: new("/West/vm/prod/")}}, want: "/West/vm/prod/web"},
		"below the folder": {
			search: Search{Identity: Identity{Name: "db", Folder: new("prod")}},
			want:   "/East/vm/prod/eu/db", warning: "which is below it", readOnly: true,
		},
		"the top folder": {
			search: Search{Identity: Identity{Name: "db", Folder: new("/")}, NeverCreates: true}, want: "/East/vm/prod/eu/db", loose: true,
		},
		"the top folder, and a namesake in another datacenter": {
			search: Search{Identity: Identity{Name: "web", Folder: new("West")}, NeverCreates: true}, want: "/West/vm/prod/web", loose: true,
		},
		"the top folder of another datacenter": {search: Search{Identity: Identity{Name: "db", Folder: new("/West/vm")}, NeverCreates: true}},
		"the top folders, and two of the name": {
			search: Search{Identity: Identity{Name: "web", Folder: new("vm")}, NeverCreates: true}, fault: "2 VMs match web",
		},
		"the top folder, where a VM could be made": {
			search: Search{Identity: Identity{Name: "db", Folder: new("/East/vm")}},
			want:   "/East/vm/prod/eu/db", warning: "which is below it", readOnly: true,
		},
		"below another folder than the top": {
			search: Search{Identity: Identity{Name: "db", Folder: new("/East/prod")}, NeverCreates: true},
			want:   "/East/vm/prod/eu/db", warning: "which is below it", readOnly: true,
		},
		"below it, but exact": {search: Search{Identity: Identity{Name: "db", Folder: new("prod"), FolderMatch: matchExact}}},
		"the end of a path": {
			search: Search{Identity: Identity{Name: "db", Folder: new("eu")}},
			want:   "/East/vm/prod/eu/db", warning: "only ends in that", readOnly: true,
		},
		"the end of a path, with tail":    {search: Search{Identity: Identity{Name: "db", Folder: new("eu"), FolderMatch: matchTail}}, want: "/East/vm/prod/eu/db"},
		"in the vApp that the pool names": {search: Search{Identity: Identity{Name: "cart", Folder: new("/East/vm")}, Pool: "shop"}, want: "/East/vm/shop/cart"},
	} {
		t.Run(name, func(t *testing.T) {
			var warning, fault string
			row.search.Warn = func(format string, args ...any) { warning += fmt.Sprintf(format, args...) }
			f := finder{Found: Found{Server: &change.Server{Inventory: twoDatacenters()}}, search: row.search, id: &row.search.Identity}
			chosen, err := f.chooseByName()
			if err != nil {
				fault = err.Error()
			}
			if inventorytest.PathOf(chosen) != row.want || !holds(warning, row.warning) || !holds(fault, row.fault) ||
				(f.ReadOnly != nil) != row.readOnly || (f.Loose != nil) != row.loose {
				t.Errorf("chose %q; warning %q; fault %q; read only: %v; loose: %v", inventorytest.PathOf(chosen), warning, fault, f.ReadOnly, f.Loose)
			}
		})
	}
}
