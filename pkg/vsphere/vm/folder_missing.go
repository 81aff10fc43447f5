package vm

import (
	"settle/pkg/optional"
	"settle/pkg/vsphere/inventory"
)

// FolderIsMissing reports whether the folder option names nothing, so that an earlier task of the play may make it.
func FolderIsMissing(id *Identity, inv *inventory.Inventory) bool {
	return optional.ValueOr(id.Folder, "") != "" && len(id.folders(inv)) == 0
}
