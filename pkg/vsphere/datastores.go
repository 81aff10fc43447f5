package vsphere

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/web"
)

// AllocateSpace is the privilege to put a VM or a disk on a datastore.
const AllocateSpace = "Datastore.AllocateSpace"

// TopFolder is a folder at the top of a datastore, which is given by its URL.
type TopFolder struct {
	Datacenter      Ref
	Datastore, Name string
}

// FolderID gives the id under which vSAN or vVols show a top folder. It is "" if there is no such folder, or the
// datastore is of another kind.
func (c *Client) FolderID(ctx context.Context, folder TopFolder) (string, error) {
	if c.content.DatastoreNamespaceManager == nil {
		return "", &Fault{"NotSupported", "the server does not look folders up"}
	}
	converted, err := read[string](ctx, c, &types.ConvertNamespacePathToUuidPath{
		This: *c.content.DatastoreNamespaceManager, Datacenter: &folder.Datacenter,
		NamespaceUrl: strings.TrimSuffix(folder.Datastore, "/") + "/" + folder.Name,
	})
	switch {
	case IsFault(err, "InvalidDatastore", "InvalidDatastorePath", "FileNotFound"):
		return "", nil
	case err != nil:
		return "", err
	}
	return path.Base(converted), nil
}

// ReadOnlyDatastores tells, of the datastores that a host or a cluster reaches, on which the user's roles lack
// AllocateSpace. One whose roles cannot be read is not among them.
func (c *Client) ReadOnlyDatastores(ctx context.Context, reach Ref) (map[Ref]bool, error) {
	readOnly, held, lacks := map[Ref]bool{}, map[Ref][]int32{}, map[int32]bool{}
	manager := c.content.AuthorizationManager
	if manager == nil {
		return readOnly, nil
	}
	err := c.retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			switch value := property.Val.(type) {
			case types.ArrayOfInt:
				held[plain(object.Obj)] = value.Int
			case types.ArrayOfAuthorizationRole:
				for _, role := range value.AuthorizationRole {
					lacks[role.RoleId] = !slices.Contains(role.Privilege, AllocateSpace)
				}
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: append(startAt([]Ref{reach}, hop("reached", reach.Type, "datastore")), types.ObjectSpec{Obj: *manager}),
		PropSet:   []types.PropertySpec{properties(KindDatastore, "effectiveRole"), properties(manager.Type, "roleList")},
	})
	for datastore, roles := range held {
		readOnly[datastore] = len(roles) > 0 && !slices.ContainsFunc(roles, func(role int32) bool { return !lacks[role] })
	}
	return readOnly, err
}

// DiskFile is a disk's file, as [datastore] folder/name.vmdk, and its datastore.
type DiskFile struct {
	Datastore Ref
	Path      string
}

// CapacityKB asks a datastore's browser for the size of the disk in a file. It is 0 if the browser shows none.
func (c *Client) CapacityKB(ctx context.Context, file DiskFile) (int64, error) {
	browser, err := property[Ref](ctx, c, file.Datastore, "browser")
	if errors.Is(err, errUnset) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	datastore, within, _ := strings.Cut(file.Path, "] ")
	folder, name := path.Split(within)
	// The search is a task, but it changes nothing.
	search, err := read[Ref](ctx, c, &types.SearchDatastore_Task{
		This: browser, DatastorePath: datastore + "] " + folder,
		SearchSpec: &types.HostDatastoreBrowserSearchSpec{
			MatchPattern: []string{name}, Details: &types.FileQueryFlags{FileType: true},
			Query: []types.BaseFileQuery{&types.VmDiskFileQuery{Details: &types.VmDiskFileQueryFlags{CapacityKb: true}}},
		},
	})
	if err != nil {
		return 0, err
	}
	ctx, cancel := clock.WithDeadline(ctx, web.RequestTimeout)
	defer cancel()
	infos, err := c.Follow(ctx, nil, plain(search))
	if err != nil {
		return 0, err
	}
	found, _ := infos[0].Result.(types.HostDatastoreBrowserSearchResults)
	for _, listed := range found.File {
		// The pattern may fit other names too.
		if disk, isDisk := listed.(*types.VmDiskFileInfo); isDisk && disk.Path == name {
			return disk.CapacityKb, nil
		}
	}
	return 0, c.TaskError(infos[0])
}
