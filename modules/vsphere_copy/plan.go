package vspherecopy

import (
	"path"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/placement"
)

// locate finds the datastore. The file holds only if the set has no problems. missing says that no datastore has the name.
func locate(want *options, inventory *vsphere.Inventory) (file vsphere.DatastoreFile, set change.Set, missing bool) {
	datacenterOf := func(datastore *vsphere.Entity) *vsphere.Entity {
		return inventory.Enclosing(datastore, vsphere.KindDatacenter)
	}
	all := inventory.All(vsphere.KindDatastore)
	if want.Datacenter != "" {
		var datacenter *vsphere.Entity
		if datacenter, set = placement.ChooseDatacenter(inventory, want.Datacenter); datacenter == nil {
			return file, set, false
		}
		all = lists.Keep(all, func(datastore *vsphere.Entity) bool { return datacenterOf(datastore) == datacenter })
	}
	matches := lists.Keep(vm.Named(inventory, all, want.Datastore), func(datastore *vsphere.Entity) bool { return datacenterOf(datastore) != nil })
	switch {
	case len(matches) == 0:
		set.Refuse("datastore", "%s was not found; the choices are %s%s",
			want.Datastore, vm.Listed(all, (*vsphere.Entity).Label), vm.Unreadable(inventory, vsphere.KindDatastore))
	case len(matches) > 1:
		set.Refuse("datastore", "%s could be any of %s; say which with datacenter", want.Datastore, vm.Listed(matches, inventory.Path))
	case matches[0].Unusable == "inaccessible":
		set.Refuse("datastore", "%s is inaccessible", want.Datastore)
	default:
		datacenter := datacenterOf(matches[0])
		file = vsphere.DatastoreFile{
			Datacenter: datacenter.Ref, DatacenterPath: inventory.Path(datacenter), Datastore: matches[0].Label(),
			DatastoreRef: matches[0].Ref, Path: want.Path, StreamedDisk: want.DiskFormat != "",
		}
	}
	return file, set, len(matches) == 0
}

// draftOf is where a file is uploaded to. It is in the same folder, so that the move copies nothing.
func draftOf(file vsphere.DatastoreFile, unique string) vsphere.DatastoreFile {
	extension := ".part"
	if file.StreamedDisk {
		extension = ".vmdk"
	}
	file.Path = path.Join(path.Dir(file.Path), "settle-upload-"+unique+extension)
	return file
}

// folderOf is the folder that holds a file. Its path is empty at the datastore's top.
func folderOf(file vsphere.DatastoreFile) vsphere.DatastoreFile {
	file.Path, _ = path.Split(file.Path)
	return file
}
