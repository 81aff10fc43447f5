package vm

import (
	"fmt"
	"path"
	"slices"

	"settle/pkg/vsphere"
)

// hostDatacenter is the fixed name of a standalone host's only datacenter.
const hostDatacenter = "ha-datacenter"

// DatacenterFor reads the datacenter option. On a standalone host any name stands for the host's own, with a warning.
func DatacenterFor(client *vsphere.Client, typed string, warn func(format string, args ...any)) string {
	if client.IsVCenter() || typed == "" || spellsPath(typed, []string{hostDatacenter}) {
		return typed
	}
	warn("The server is a standalone host, whose only datacenter is %s, so datacenter %s is ignored.", hostDatacenter, typed)
	return hostDatacenter
}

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
		folder, given := segments(*id.Folder), segments(id.Datacenter)
		if len(folder) >= len(given) && slices.Equal(folder[:len(given)], given) {
			id.Folder = new(path.Join(slices.Concat([]string{"/", datacenter}, folder[len(given):])...))
		}
	}
	id.Datacenter = datacenter
}

// checkDatacenter fails if a scanned inventory lacks the given datacenter.
func (f *finder) checkDatacenter() error {
	inventory := f.Inventory
	if f.id.Datacenter == "" || len(f.id.datacenters(inventory)) > 0 {
		return nil
	}
	advice := "Give one of those"
	if f.search.NeverCreates {
		advice += ", or leave datacenter out to search all"
	}
	return fmt.Errorf("there is no datacenter named %s; this user sees %s%s. %s", f.id.Datacenter,
		Listed(inventory.All(vsphere.KindDatacenter), (*vsphere.Entity).Label), Unreadable(inventory, vsphere.KindDatacenter), advice)
}
