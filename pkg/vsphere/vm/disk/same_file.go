package disk

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/placement"
)

// DatastorePath is a file's path in the form that vSphere gives back.
type DatastorePath string

// datastoreIn is the name between a path's brackets.
func datastoreIn(file string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(file, "["), "]")
	return name
}

// clean drops the dots and the extra slashes of a path within a datastore, as vSphere does.
func (d DatastorePath) clean() DatastorePath {
	datastore, file, _ := strings.Cut(string(d), "] ")
	if datastoreIn(datastore) == "" || file == "" {
		return d
	}
	return DatastorePath(datastore + "] " + strings.TrimPrefix(path.Clean(file), "/"))
}

// pathParts are a file's datastore, its top folder, and its path from there. A file at the top has no folder.
type pathParts struct{ datastore, top, rest string }

func splitPath(file string) pathParts {
	_, within, _ := strings.Cut(string(DatastorePath(file).clean()), "]")
	within = strings.TrimPrefix(within, " ")
	if top, rest, inFolder := strings.Cut(within, "/"); inFolder {
		return pathParts{datastoreIn(file), top, rest}
	}
	return pathParts{datastoreIn(file), "", within}
}

// UnmarshalText evens out the space after the datastore's name.
func (d *DatastorePath) UnmarshalText(text []byte) error {
	typed := strings.TrimSpace(string(text))
	if typed == "" {
		return nil
	}
	datastore, file, closed := strings.Cut(typed, "]")
	if !closed || !strings.HasPrefix(datastore, "[") || strings.TrimSpace(file) == "" {
		return errors.New("must be a datastore path, such as [datastore1] folder/file")
	}
	*d = DatastorePath(datastore + "] " + strings.TrimSpace(file))
	return nil
}

// namespaceID matches the name under which vSAN and vVols give a top folder back, whatever name it was asked for by.
var namespaceID = pattern.Lazy(`^([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}|(naa|rfc4122)\.[0-9a-f-]+)$`)

// paths compares datastore paths. It asks the server for a folder's id only where nothing else tells two paths apart.
//
// A comparison that the server does not settle gives true, and as its doubt the reason. The caller takes the safe side.
type paths struct {
	target change.Target
	needs  *change.Needs
}

// SameFile is paths.sameFile for a plan of another kind of device. What it must ask the server, it adds to needs.
func SameFile(target change.Target, needs *change.Needs, a, b string) (same bool, doubt error) {
	return paths{target, needs}.sameFile(a, b)
}

// sameFile reports whether two paths lead to one file.
func (p paths) sameFile(a, b string) (same bool, doubt error) {
	first, second := splitPath(a), splitPath(b)
	if first.datastore != second.datastore || first.rest != second.rest {
		return false, nil
	}
	return p.sameFolder(first.datastore, first.top, second.top)
}

// sameFolder reports whether two names are those of one top folder.
func (p paths) sameFolder(store, id, name string) (same bool, doubt error) {
	if id == name || id == "" || name == "" || namespaceID().MatchString(id) == namespaceID().MatchString(name) {
		return id == name, nil
	}
	if namespaceID().MatchString(name) {
		id, name = name, id
	}
	holder, datacenter := p.datastore(store), p.target.Placement.Datacenter
	if inventory.URL.Of(holder) == "" || datacenter == nil {
		return true, errors.New("the datastore " + store + " cannot be read")
	}
	if slices.Contains([]string{"vmfs", "nfs", "nfs41"}, strings.ToLower(inventory.FileSystem.Of(holder))) {
		// The folder's name only looks like an id, as those of OpenStack's VMs do.
		return false, nil
	}
	folder := datastore.TopFolder{Datacenter: datacenter.Ref, Datastore: inventory.URL.Of(holder), Name: name}
	found, asked := p.target.Folders[folder]
	if !asked {
		p.needs.Folder = &folder
		return true, nil
	}
	return found.ID == id || found.Err != nil, found.Err
}

// find gives the place of a file among those of a disk, or -1.
func (p paths) find(disk *types.VirtualDisk, file string) (place int, doubt error) {
	files := device.Files(disk)
	if i := slices.Index(files, file); i >= 0 {
		return i, nil
	}
	for i, own := range files {
		if same, doubt := p.sameFile(own, file); same {
			return i, doubt
		}
	}
	return -1, nil
}

// mayShare reports whether two disks have a file in common, or may have.
func (p paths) mayShare(a, b *types.VirtualDisk) bool {
	return slices.ContainsFunc(device.Files(a), func(file string) bool {
		place, _ := p.find(b, file)
		return place >= 0
	})
}

// inOwnFolder reports whether a file is certainly where vSphere would have created it for the VM.
func (p paths) inOwnFolder(file string) bool {
	at := splitPath(file)
	if at.top == splitPath(p.target.Config.Files.VmPathName).top {
		return true
	}
	same, doubt := p.sameFolder(at.datastore, at.top, p.target.VM.Name)
	return same && doubt == nil
}

// datastore is datastoreNamed, but asks for those that the VM reaches if it does not list that one.
func (p paths) datastore(name string) *inventory.Entity {
	found := datastoreNamed(p.target, name)
	if found == nil {
		_, set := placement.Reach(p.target)
		p.needs.Reach = cmp.Or(p.needs.Reach, set.Needs.Reach)
	}
	return found
}

// datastoreNamed is the datastore of that name that the VM uses, or reaches if that has been read. It is nil if there is none.
func datastoreNamed(target change.Target, name string) *inventory.Entity {
	refs := target.VM.Datastore
	if target.Reach != nil {
		refs = slices.Concat(refs, inventory.Datastores.Of(target.Reach))
	}
	return lists.First(target.Inventory.Resolve(refs), func(store *inventory.Entity) bool { return vsphere.SameName(name, store.Name) })
}
