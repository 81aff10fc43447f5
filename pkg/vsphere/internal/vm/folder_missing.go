package vm

import (
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
)

// FolderIsMissing reports whether the folder option names nothing, so that an earlier task of the play may make it.
func FolderIsMissing(id *Identity, inventory *vsphere.Inventory) bool {
	return change.ValueOr(id.Folder, "") != "" && len(id.folders(inventory)) == 0
}
