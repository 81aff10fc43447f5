package vsphere

import (
	"context"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

// HasPlainTop reports whether a datastore's top is a folder like any other. That of vSAN or vVols holds only folders,
// which CreateTopFolder makes.
func (c *Client) HasPlainTop(ctx context.Context, datastore Ref) (bool, error) {
	capability, err := property[types.DatastoreCapability](ctx, c, datastore, "capability")
	return capability.TopLevelDirectoryCreateSupported == nil || *capability.TopLevelDirectoryCreateSupported, err
}

// CreateTopFolder makes a folder at the top of a datastore that has no plain one.
func (c *Client) CreateTopFolder(ctx context.Context, folder DatastoreFile) error {
	err := c.Call(ctx, &types.CreateDirectory{
		This: *c.content.DatastoreNamespaceManager, Datastore: folder.DatastoreRef, DisplayName: folder.Path,
	})
	if !IsFault(err, "NoPermission") {
		return err
	}
	// The reference names only that call. vSAN also takes this one, which needs no more than an upload does.
	err = c.Call(ctx, &types.MakeDirectory{This: *c.content.FileManager, Name: folder.String(), Datacenter: &folder.Datacenter})
	if err != nil {
		return fmt.Errorf("%w; grant %s the privilege Datastore.Config on %s, or give a path in a top folder that exists",
			err, c.connection.Username, folder.Datastore)
	}
	return nil
}
