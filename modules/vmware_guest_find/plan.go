package vmwareguestfind

import (
	"fmt"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/inventory"
)

// foldersOf fails for a folder that was not read whole, since a part of a path could name another folder.
func foldersOf(layout *inventory.Layout, parents []vsphere.Ref) (paths []string, err error) {
	for _, parent := range parents {
		folder := fleet.Placed(layout, parent)
		if folder == nil {
			return nil, fmt.Errorf("the VM exists, but the path of its folder cannot be read%s",
				layout.Inventory.Unreadable(vsphere.KindFolder, vsphere.KindVApp, vsphere.KindDatacenter))
		}
		paths = append(paths, layout.Path(folder))
	}
	return paths, nil
}
