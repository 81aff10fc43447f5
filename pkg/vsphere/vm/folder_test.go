package vm

import (
	"testing"

	"settle/pkg/vsphere"
	"settle/tests/lab/inventorytest"
)

func TestNewVMFolder(t *testing.T) {
	for name, row := range map[string]struct{ folder, datacenter, want, problem string }{
		"a whole path":           {folder: "/East/vm/prod", want: "/East/vm/prod"},
		"from the top folder":    {folder: "vm/prod", datacenter: "West", want: "/West/vm/prod"},
		"below the top folder":   {folder: "/prod/eu", want: "/East/vm/prod/eu"},
		"a bare slash":           {folder: "/", datacenter: "East", want: "/East/vm"},
		"the datacenter's name":  {folder: "West", want: "/West/vm"},
		"one in each datacenter": {folder: "prod", problem: "could be any of /East/vm/prod"},
		"a vApp":                 {folder: "shop", problem: "shop is a vApp"},
		"a slip":                 {folder: "prdo", datacenter: "East", problem: "prdo does not exist in East; the nearest is /East/vm/prod"},
	} {
		t.Run(name, func(t *testing.T) {
			folder, problem := NewVMFolder(&Identity{Folder: &row.folder, Datacenter: row.datacenter}, twoDatacenters())
			if inventorytest.PathOf(folder) != row.want || !holds(problem, row.problem) {
				t.Errorf("got %q, %q", inventorytest.PathOf(folder), problem)
			}
		})
	}
}

func TestAPathWithoutTheTopFolderYieldsToEveryOtherReading(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC")
	inv.Add(vsphere.KindFolder, "/DC/vm/a", "/DC/vm/b", "/DC/vm/DC/b", "/DC/vm/c", "/DC/vm/old/DC/c", "/DC/vm/vm/d")
	for _, row := range []struct{ folder, match, want string }{
		{"/DC/a", "", "/DC/vm/a"},
		{"/DC/a", matchTail, "/DC/vm/a"},
		{"/DC/b", "", "/DC/vm/DC/b"},
		{"/DC/c", matchTail, "/DC/vm/old/DC/c"},
		{"/DC/vm/d", "", ""},
		{"/DC/none", "", ""},
	} {
		folder, _ := NewVMFolder(&Identity{Folder: &row.folder, FolderMatch: row.match}, inv.Inventory)
		if inventorytest.PathOf(folder) != row.want {
			t.Errorf("%+v gave %q", row, inventorytest.PathOf(folder))
		}
	}
}

func TestLikelyPath(t *testing.T) {
	for name, row := range map[string]struct{ folder, datacenter, want string }{
		"a whole path":          {folder: "East/vm/prod/", want: "/East/vm/prod/a%2fb"},
		"from the top folder":   {folder: "vm/prod", datacenter: "East", want: "/East/vm/prod/a%2fb"},
		"below the top folder":  {folder: "prod", datacenter: "EU/East", want: "/EU/East/vm/prod/a%2fb"},
		"a subfolder called vm": {folder: "prod/vm", datacenter: "East", want: "/East/vm/prod/vm/a%2fb"},
		"no datacenter":         {folder: "prod"},
		"no folder":             {datacenter: "East"},
	} {
		t.Run(name, func(t *testing.T) {
			id := Identity{Name: "a/b", Folder: &row.folder, Datacenter: row.datacenter}
			if got := id.likelyPath(); got != row.want {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}
