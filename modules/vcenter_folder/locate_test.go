package vcenterfolder

import (
	"cmp"
	"strings"
	"testing"

	"settle/pkg/vsphere"
	"settle/tests/lab/inventorytest"
)

func TestLocate(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC", "/eu/Lab", "/us/Lab")
	inv.Add(vsphere.KindFolder, "/DC/vm/shop/web", "/DC/vm/a%2fb", "/DC/host/racks", "/eu/Lab/vm/vm/inner")
	for _, test := range []struct {
		name string
		want options
		// at is the deepest folder, and after a plus what is missing.
		at, says string
	}{
		{name: "a name at the top", want: options{FolderName: "shop"}, at: "/DC/vm/shop"},
		{name: "letter case counts", want: options{FolderName: "Shop"}, at: "/DC/vm+Shop"},
		{name: "a path with stray slashes and spaces", want: options{FolderName: "/shop// web /x/y/"}, at: "/DC/vm/shop/web+x/y"},
		{name: "a whole path", want: options{FolderName: "/DC/vm/shop/x"}, at: "/DC/vm/shop+x"},
		{name: "a parent from vm", want: options{ParentFolder: "vm/shop", FolderName: "web"}, at: "/DC/vm/shop/web"},
		{name: "the top as parent", want: options{ParentFolder: "/DC/vm", FolderName: "web"}, at: "/DC/vm+web"},
		{name: "a folder that is itself named vm", want: options{Datacenter: "eu/Lab", FolderName: "vm/inner"}, at: "/eu/Lab/vm/vm/inner"},
		{name: "another tree", want: options{FolderType: "host", FolderName: "racks/shop"}, at: "/DC/host/racks+shop"},
		{name: "a name with a slash that exists", want: options{FolderName: "a/b"}, at: "/DC/vm/a%2fb"},
		{name: "a bare name that is deeper", want: options{FolderName: "web"}, at: "/DC/vm+web"},
		{name: "the same, with a slash", want: options{FolderName: "/web"}, at: "/DC/vm+web"},
		{name: "a deeper one is never removed", want: options{FolderName: "web", State: stateAbsent}, at: "/DC/vm+web", says: "To remove /DC/vm/shop/web"},
		{name: "absent under a missing parent", want: options{ParentFolder: "x", FolderName: "shop", State: stateAbsent}, at: "/DC/vm+x/shop", says: "nothing is removed"},
		{name: "a missing parent", want: options{ParentFolder: "shop/x", FolderName: "y"}, says: "the folders in /DC/vm/shop are web"},
		{name: "the top folder itself", want: options{FolderName: "/DC/vm", State: stateAbsent}, says: "own top folder"},
		{name: "two datacenters of one name", want: options{Datacenter: "Lab", FolderName: "x"}, says: "/eu/Lab, /us/Lab"},
	} {
		t.Run(test.name, func(t *testing.T) {
			want := test.want
			want.Datacenter, want.FolderType = cmp.Or(want.Datacenter, "DC"), cmp.Or(want.FolderType, typeVM)
			at, err := locate(&want, inv.Inventory)
			got, said := strings.TrimSuffix(inventorytest.PathOf(at.deepest)+"+"+strings.Join(at.missing, "/"), "+"), strings.Join(at.warnings, " ")
			if err := cmp.Or(err, at.noParent); err != nil {
				got, said = "", err.Error()
			}
			if got != test.at || !strings.Contains(said, test.says) || test.says == "" && said != "" {
				t.Errorf("got %q and %q, want %q and %q", got, said, test.at, test.says)
			}
		})
	}
}

func TestBadNames(t *testing.T) {
	for name, want := range map[string]options{
		"must not be empty": {FolderName: " / "},
		"ends in a slash":   {FolderName: "shop/", State: stateAbsent},
		`".."`:              {FolderName: "x", ParentFolder: "shop/.."},
		"control character": {FolderName: "a\tb"},
		"79 characters":     {FolderName: "shop/" + strings.Repeat("é", 80)},
	} {
		t.Run(name, func(t *testing.T) {
			if err := want.Validate(); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v", err)
			}
		})
	}
}
