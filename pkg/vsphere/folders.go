package vsphere

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"
)

// ScanFolders reads the datacenters, and in each the tree of folders of one type: vm, host, datastore or network.
// Of what the folders hold, it reads only datastores.
func (c *Client) ScanFolders(ctx context.Context, inventory *Inventory, folderType string) error {
	return c.loadAll(ctx, inventory, types.PropertyFilterSpec{
		ObjectSet: []types.ObjectSpec{{Obj: c.content.RootFolder, Skip: new(false), SelectSet: []types.BaseSelectionSpec{
			hop("children", KindFolder, "childEntity", "children", "top"),
			hop("top", KindDatacenter, folderType+"Folder", "children"),
		}}},
		PropSet: []types.PropertySpec{
			properties(KindFolder, "name", "parent"), properties(KindDatacenter, "name", "parent"), properties(KindDatastore, "name", "parent", "summary"),
		},
	})
}

// ReadAncestors reads an object and those above it, which gives it a path.
func (c *Client) ReadAncestors(ctx context.Context, inventory *Inventory, ref Ref) error {
	return c.loadAll(ctx, inventory, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{ref}, hop("up", "ManagedEntity", "parent", "up")),
		PropSet:   []types.PropertySpec{properties("ManagedEntity", "name", "parent")},
	})
}

func (c *Client) loadAll(ctx context.Context, inventory *Inventory, filter types.PropertyFilterSpec) error {
	return c.retrieve(ctx, func(object types.ObjectContent) error {
		c.load(inventory, object)
		return nil
	}, filter)
}

// FolderContents says of each object in a folder, at any depth, whether it is a VM that runs.
type FolderContents map[Ref]bool

// ReadContents reads all that a folder and its subfolders hold.
func (c *Client) ReadContents(ctx context.Context, inventory *Inventory, folder Ref) (FolderContents, error) {
	contents := FolderContents{}
	err := c.retrieve(ctx, func(object types.ObjectContent) error {
		c.load(inventory, object)
		running := false
		for _, property := range object.PropSet {
			running = running || property.Val == types.VirtualMachinePowerStatePoweredOn
		}
		contents[plain(object.Obj)] = running
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{folder},
			hop("children", KindFolder, "childEntity", "children", "appVMs", "childApps"),
			hop("appVMs", KindVApp, "vm"),
			hop("childApps", KindVApp, "resourcePool", "appVMs", "childApps")),
		PropSet: []types.PropertySpec{
			properties("ManagedEntity", "name", "parent"), properties(KindVM, "parentVApp", "runtime.powerState"), properties(KindVApp, "parentFolder"),
		},
	})
	delete(contents, plain(folder))
	return contents, err
}

// CreateFolder makes a folder of that stored name.
func (c *Client) CreateFolder(ctx context.Context, parent Ref, name string) (Ref, error) {
	folder, err := write[Ref](ctx, c, vimMessage(&types.CreateFolder{This: parent, Name: name}))
	return plain(folder), err
}
