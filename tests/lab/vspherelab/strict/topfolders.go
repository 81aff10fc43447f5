package strict

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// The rules here are for a datastore whose top is no file system, such as vSAN. API, DatastoreNamespaceManager and
// DatastoreCapability.topLevelDirectoryCreateSupported. Kubernetes' vSphere provider shows that MakeDirectory works there too.

func init() {
	addMethod("CreateDirectory", method{
		needs: func(c *call) []need {
			return []need{{c.request.(*types.CreateDirectory).Datastore, "Datastore.Config"}}
		},
		perform: createTopFolder,
	})
	addMethod("MakeDirectory", method{needs: fileNeeds, perform: makeDirectory})
}

func hasPlainTop(datastore *simulator.Datastore) bool {
	supported := datastore.Capability.TopLevelDirectoryCreateSupported
	return supported == nil || *supported
}

// uploadsNeedATopFolder: reports say that vSAN takes no file at its top. That an upload makes no folder there is inferred.
func uploadsNeedATopFolder(datastore *simulator.Datastore, path string) (allowed bool) {
	top, _, isBelow := strings.Cut(path, "/")
	_, err := os.Stat(filepath.Join(datastore.Summary.Url, top))
	return hasPlainTop(datastore) || isBelow && err == nil
}

func createTopFolder(c *call) (any, *refusal) {
	request := c.request.(*types.CreateDirectory)
	datastore := c.registry.Get(request.Datastore).(*simulator.Datastore)
	if hasPlainTop(datastore) {
		return nil, refuse(&types.InvalidDatastore{}, "Invalid datastore '%s'.", datastore.Name)
	}
	local := filepath.Join(datastore.Summary.Url, request.DisplayName)
	return local, refusalOfNewFolder(os.Mkdir(local, 0o700))
}

func makeDirectory(c *call) (any, *refusal) {
	request := c.request.(*types.MakeDirectory)
	var folder object.DatastorePath
	if request.Datacenter == nil || !folder.FromString(request.Name) || isTrue(request.CreateParentDirectories) {
		return c.simulate(c.this, request), nil
	}
	return nil, refusalOfNewFolder(os.Mkdir(c.LocalPath(*request.Datacenter, folder), 0o700))
}

func refusalOfNewFolder(err error) *refusal {
	switch {
	case errors.Is(err, fs.ErrExist):
		return refuse(&types.FileAlreadyExists{}, "Cannot complete the operation because the file or folder already exists")
	case err != nil:
		return refuse(&types.CannotCreateFile{}, "Cannot complete file creation operation.")
	}
	return nil
}
