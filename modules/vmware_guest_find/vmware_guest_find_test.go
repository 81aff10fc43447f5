package vmwareguestfind

import (
	"slices"
	"testing"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/listing"
	"settle/tests/lab/inventorytest"
)

func TestFoldersOf(t *testing.T) {
	inv := inventorytest.New()
	inv.Add(vsphere.KindDatacenter, "/DC")
	inv.Add(vsphere.KindFolder, "/DC/vm/prod", "/DC/vm/unread/below")
	delete(inv.Entities, inv.At("/DC/vm/unread").Ref)
	layout := listing.Layout{Inventory: inv.Inventory, Root: inv.At("/").Ref}
	for name, row := range map[string]struct{ parents, want []string }{
		"one for each VM":        {[]string{"/DC/vm/prod", "/DC/vm", "/DC/vm/prod"}, []string{"/DC/vm/prod", "/DC/vm", "/DC/vm/prod"}},
		"below an unread folder": {parents: []string{"/DC/vm/prod", "/DC/vm/unread/below"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := foldersOf(layout, inv.Refs(row.parents...))
			if !slices.Equal(got, row.want) || (err != nil) != (row.want == nil) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
