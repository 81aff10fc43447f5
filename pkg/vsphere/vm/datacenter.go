package vm

import (
	"fmt"
	"path"
	"slices"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// useDatacenter puts the host's datacenter in place of the given one, in folder too. The task may have been meant for
// another server, so the match is loose.
func (f *Found) useDatacenter(datacenter string) {
	id := &f.Identity
	if datacenter == id.Datacenter {
		return
	}
	f.otherDatacenter = fmt.Errorf("this standalone host has no datacenter %s, and the task would destroy data. "+
		"Give datacenter: %s if its VM %s is the one meant", id.Datacenter, datacenter, Label(id))
	if id.Folder != nil {
		folder, given := inventory.Split(*id.Folder), inventory.Split(id.Datacenter)
		if len(folder) >= len(given) && slices.Equal(folder[:len(given)], given) {
			id.Folder = new(path.Join(slices.Concat([]string{"/", datacenter}, folder[len(given):])...))
		}
	}
	id.Datacenter = datacenter
}

// checkDatacenter fails if a scanned inventory lacks the given datacenter.
func (f *finder) checkDatacenter() error {
	inv := f.Inventory
	if f.id.Datacenter == "" || len(f.id.datacenters(inv)) > 0 {
		return nil
	}
	advice := "Give one of those"
	if f.search.NeverCreates {
		advice += ", or leave datacenter out to search all"
	}
	return fmt.Errorf("there is no datacenter named %s; this user sees %s%s. %s", f.id.Datacenter,
		inventory.Listed(inv.All(vsphere.KindDatacenter), (*inventory.Entity).Label), inv.Unreadable(vsphere.KindDatacenter), advice)
}
