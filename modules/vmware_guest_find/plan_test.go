package vmwareguestfind

import (
	"slices"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/vmtest"
)

func TestFoldersOf(t *testing.T) {
	inventory := vmtest.NewInventory()
	inventory.Add(vsphere.KindDatacenter, "/DC")
	inventory.Add(vsphere.KindFolder, "/DC/vm/prod", "/DC/vm/unread/below")
	delete(inventory.Entities, inventory.At("/DC/vm/unread").Ref)
	layout := &vsphere.Layout{Inventory: inventory.Inventory, Root: inventory.At("/").Ref}
	for name, row := range map[string]struct{ parents, want []string }{
		"one for each VM":        {[]string{"/DC/vm/prod", "/DC/vm", "/DC/vm/prod"}, []string{"/DC/vm/prod", "/DC/vm", "/DC/vm/prod"}},
		"below an unread folder": {parents: []string{"/DC/vm/prod", "/DC/vm/unread/below"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := foldersOf(layout, inventory.Refs(row.parents...))
			if !slices.Equal(got, row.want) || (err != nil) != (row.want == nil) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
