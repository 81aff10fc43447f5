package datastore

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// TopFolder is a folder at the top of a datastore, which is given by its URL.
type TopFolder struct {
	Datacenter      vsphere.Ref
	Datastore, Name string
}

// FolderID gives the id under which vSAN or vVols show a top folder. It is "" if there is no such folder, or the
// datastore is of another kind.
func FolderID(ctx context.Context, s *vsphere.Session, folder TopFolder) (string, error) {
	if s.Content.DatastoreNamespaceManager == nil {
		return "", &vsphere.Fault{Kind: "NotSupported", Message: "the server does not look folders up"}
	}
	converted, err := vsphere.Read[string](ctx, s, &types.ConvertNamespacePathToUuidPath{
		This: *s.Content.DatastoreNamespaceManager, Datacenter: &folder.Datacenter,
		NamespaceUrl: strings.TrimSuffix(folder.Datastore, "/") + "/" + folder.Name,
	})
	switch {
	case vsphere.IsFault(err, "InvalidDatastore", "InvalidDatastorePath", "FileNotFound"):
		return "", nil
	case err != nil:
		return "", err
	}
	return path.Base(converted), nil
}

// HasPlainTop reports whether a datastore's top is a folder like any other. That of vSAN or vVols holds only folders,
// which CreateTopFolder makes.
func HasPlainTop(ctx context.Context, s *vsphere.Session, datastore vsphere.Ref) (bool, error) {
	capability, err := vsphere.Property[types.DatastoreCapability](ctx, s, datastore, "capability")
	return capability.TopLevelDirectoryCreateSupported == nil || *capability.TopLevelDirectoryCreateSupported, err
}

// CreateTopFolder makes a folder at the top of a datastore that has no plain one.
func CreateTopFolder(ctx context.Context, s *vsphere.Session, folder File) error {
	err := s.Call(ctx, &types.CreateDirectory{
		This: *s.Content.DatastoreNamespaceManager, Datastore: folder.DatastoreRef, DisplayName: folder.Path,
	})
	if !vsphere.IsFault(err, "NoPermission") {
		return err
	}
	// The reference names only that call. vSAN also takes this one, which needs no more than an upload does.
	err = s.Call(ctx, &types.MakeDirectory{This: *s.Content.FileManager, Name: folder.String(), Datacenter: &folder.Datacenter})
	if err != nil {
		return fmt.Errorf("%w; grant %s the privilege Datastore.Config on %s, or give a path in a top folder that exists",
			err, s.Username(), folder.Datastore)
	}
	return nil
}
