package vm

import (
	"settle/pkg/optional"
	"settle/pkg/vsphere"
)

// FolderIsMissing reports whether the folder option names nothing, so that an earlier task of the play may make it.
func FolderIsMissing(id *Identity, inventory *vsphere.Inventory) bool {
	return optional.ValueOr(id.Folder, "") != "" && len(id.folders(inventory)) == 0
}
