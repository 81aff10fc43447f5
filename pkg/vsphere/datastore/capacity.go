package datastore

import (
	"context"
	"errors"
	"path"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/web"
)

// DiskFile is a disk's file, as [datastore] folder/name.vmdk, and its datastore.
type DiskFile struct {
	Datastore vsphere.Ref
	Path      string
}

// CapacityKB asks a datastore's browser for the size of the disk in a file. It is 0 if the browser shows none.
func CapacityKB(ctx context.Context, s *vsphere.Session, file DiskFile) (int64, error) {
	browser, err := vsphere.Property[vsphere.Ref](ctx, s, file.Datastore, "browser")
	if errors.Is(err, vsphere.ErrUnset) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	store, within, _ := strings.Cut(file.Path, "] ")
	folder, name := path.Split(within)
	// The search is a task, but it changes nothing.
	search, err := vsphere.Read[vsphere.Ref](ctx, s, &types.SearchDatastore_Task{
		This: browser, DatastorePath: store + "] " + folder,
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
	searching := task.Attempt{Session: s}
	if err := searching.Follow(ctx, vsphere.Bare(search)); err != nil {
		return 0, err
	}
	found, _ := searching.Infos[0].Result.(types.HostDatastoreBrowserSearchResults)
	for _, listed := range found.File {
		// The pattern may fit other names too.
		if disk, isDisk := listed.(*types.VmDiskFileInfo); isDisk && disk.Path == name {
			return disk.CapacityKb, nil
		}
	}
	return 0, task.Error(s, searching.Infos[0])
}
