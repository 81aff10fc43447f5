package vspherecopy

import (
	"errors"
	"fmt"
	"path"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
)

// locate finds the datastore. Its error is marked as missing if no datastore has the name.
func locate(want *options, inv *inventory.Inventory) (file datastore.File, err error) {
	datacenterOf := func(store *inventory.Entity) *inventory.Entity {
		return inv.Enclosing(store, vsphere.KindDatacenter)
	}
	all := inv.All(vsphere.KindDatastore)
	if want.Datacenter != "" {
		datacenter, err := inv.Datacenter(want.Datacenter)
		if err != nil {
			// This drops the mark, so that check mode fails on a slip in the datacenter.
			return file, errors.New("datacenter " + err.Error())
		}
		all = lists.Keep(all, func(store *inventory.Entity) bool { return datacenterOf(store) == datacenter })
	}
	matches := lists.Keep(inv.Named(all, want.Datastore), func(store *inventory.Entity) bool { return datacenterOf(store) != nil })
	switch {
	case len(matches) == 0:
		return file, ansible.Missing(fmt.Errorf("datastore %s was not found; the choices are %s%s",
			want.Datastore, inventory.Listed(all, (*inventory.Entity).Label), inv.Unreadable(vsphere.KindDatastore)))
	case len(matches) > 1:
		return file, fmt.Errorf("datastore %s could be any of %s; say which with datacenter", want.Datastore, inventory.Listed(matches, inv.Path))
	case matches[0].Unusable == "inaccessible":
		return file, fmt.Errorf("datastore %s is inaccessible", want.Datastore)
	}
	datacenter := datacenterOf(matches[0])
	return datastore.File{
		Datacenter: datacenter.Ref, DatacenterPath: inv.Path(datacenter), Datastore: matches[0].Label(),
		DatastoreRef: matches[0].Ref, Path: want.Path, StreamedDisk: want.DiskFormat != "",
	}, nil
}

// draftOf is where a file is uploaded to. It is in the same folder, so that the move copies nothing.
func draftOf(file datastore.File, unique string) datastore.File {
	extension := ".part"
	if file.StreamedDisk {
		extension = ".vmdk"
	}
	file.Path = path.Join(path.Dir(file.Path), "settle-upload-"+unique+extension)
	return file
}

// folderOf is the folder that holds a file. Its path is empty at the datastore's top.
func folderOf(file datastore.File) datastore.File {
	file.Path, _ = path.Split(file.Path)
	return file
}
