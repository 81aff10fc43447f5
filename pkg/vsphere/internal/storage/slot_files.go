package storage

import (
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/internal/pattern"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/device"
)

// namespaceID matches the name under which vSAN and vVols give a top folder back, whatever name it was asked for by.
var namespaceID = pattern.Lazy(`^([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}|(naa|rfc4122)\.[0-9a-f-]+)$`)

// clean drops the dots and the extra slashes of a path within a datastore, as vSphere does.
func (d DatastorePath) clean() DatastorePath {
	datastore, file, _ := strings.Cut(string(d), "] ")
	if datastoreIn(datastore) == "" {
		return d
	}
	return DatastorePath(datastore + "] " + strings.TrimPrefix(path.Clean(file), "/"))
}

// splitFile gives a file's top folder, and its path from there.
func splitFile(file string) (folder, rest string) {
	_, within, _ := strings.Cut(file, "] ")
	folder, rest, _ = strings.Cut(within, "/")
	return folder, rest
}

// mayBeFile reports whether a disk may be the file, though vSphere shows its folder by id and the user by name.
func mayBeFile(disk *types.VirtualDisk, filename string) bool {
	return slices.ContainsFunc(device.Files(disk), func(file string) bool { return MayBeSameFile(file, filename) })
}

// MayBeSameFile reports whether two paths differ only in that vSphere shows the top folder by id, and the user by name.
func MayBeSameFile(shown, typed string) bool {
	folder, rest := splitFile(shown)
	typedFolder, typedRest := splitFile(typed)
	byID := namespaceID().MatchString(folder) && !namespaceID().MatchString(typedFolder)
	return byID && datastoreIn(shown) == datastoreIn(typed) && rest == typedRest
}

// isInOwnFolder reports whether a file is where vSphere would have created it for the VM.
func isInOwnFolder(target change.Target, file string) bool {
	folder, _ := splitFile(file)
	home, _ := splitFile(target.Config.Files.VmPathName)
	return folder == home || folder == target.VM.Name
}

func sharesFile(files []string, disk *types.VirtualDisk) bool {
	return slices.ContainsFunc(device.Files(disk), func(file string) bool { return slices.Contains(files, file) })
}
