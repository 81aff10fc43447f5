package vspherecopy

import (
	"fmt"
	"path"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
)

// locate finds the datastore. Its error is marked as missing if no datastore has the name.
func locate(want *options, inv *inventory.Inventory) (file datastore.File, err error) {
	store, err := inv.Pick(inventory.Sought{
		Kind: vsphere.KindDatastore, Name: want.Datastore, Datacenter: want.Datacenter, Advice: "say which with datacenter",
	})
	datacenter := inv.Enclosing(store, vsphere.KindDatacenter)
	switch {
	case err != nil:
		return file, err
	case datacenter == nil:
		return file, fmt.Errorf("this user cannot see the datacenter of datastore %s", want.Datastore)
	case store.Unusable == "inaccessible":
		return file, fmt.Errorf("datastore %s is inaccessible", want.Datastore)
	}
	return datastore.File{
		Datacenter: datacenter.Ref, DatacenterPath: inv.Path(datacenter), Datastore: store.Label(),
		DatastoreRef: store.Ref, Path: want.Path, StreamedDisk: want.DiskFormat != "",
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
