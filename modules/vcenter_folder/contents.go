package vcenterfolder

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// folderContents says of each object in a folder, at any depth, whether it is a VM that runs.
type folderContents map[vsphere.Ref]bool

// readContents reads all that a folder and its subfolders hold.
func readContents(ctx context.Context, s *vsphere.Session, inv *inventory.Inventory, folder vsphere.Ref) (folderContents, error) {
	contents := folderContents{}
	err := s.Retrieve(ctx, func(object types.ObjectContent) error {
		inv.Load(s, object)
		running := false
		for _, property := range object.PropSet {
			running = running || property.Val == types.VirtualMachinePowerStatePoweredOn
		}
		contents[vsphere.Bare(object.Obj)] = running
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{folder}, inventory.Children, inventory.AppVMs, inventory.ChildApps),
		PropSet: []types.PropertySpec{
			vsphere.Properties(vsphere.KindEntity, "name", "parent"), vsphere.Properties(vsphere.KindVM, "parentVApp", "runtime.powerState"), vsphere.Properties(vsphere.KindVApp, "parentFolder"),
		},
	})
	delete(contents, vsphere.Bare(folder))
	return contents, err
}
