package vspherecopy

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
)

// readFolders learns which folders a new file lacks. An upload makes them itself, but for a top folder on vSAN or vVols.
// That one is returned.
func (u *upload) readFolders(ctx context.Context) (missingTop *datastore.File, err error) {
	folder, top := folderOf(u.file), u.file
	if folder.Path != "" {
		if u.newFolder, err = u.lacks(ctx, folder); !u.newFolder {
			return nil, err
		}
	}
	switch plain, err := datastore.HasPlainTop(ctx, u.session, u.file.DatastoreRef); {
	case err != nil:
		return nil, fmt.Errorf("cannot read what %s supports: %w", u.file.Datastore, err)
	case plain:
		return nil, nil
	case folder.Path == "":
		return nil, ansible.Failf(ansible.OpValidate, "%s takes no file at its top, as is the way of vSAN and vVols. "+
			"Put a folder in path, as in files/%s", u.file.Datastore, u.file.Path)
	}
	top.Path, _, _ = strings.Cut(folder.Path, "/")
	if missing, err := u.lacks(ctx, top); !missing {
		return nil, err
	}
	u.newFolder = folder.Path != top.Path+"/"
	return &top, nil
}

func (u *upload) lacks(ctx context.Context, folder datastore.File) (bool, error) {
	info, err := datastore.Stat(ctx, u.session, folder)
	if err != nil {
		return false, fmt.Errorf("cannot read %s: %w", folder, err)
	}
	return info == nil, nil
}

// createTop also takes the folder that another run has just made.
func (u *upload) createTop(top datastore.File) plan.Write {
	u.madeTop = true
	return plan.Write{
		Op: "create", Target: top.String(),
		Do: func(ctx context.Context) error { return datastore.CreateTopFolder(ctx, u.session, top) },
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			if missing, err := u.lacks(ctx, top); missing || err != nil {
				return ansible.NoEffect, err
			}
			return ansible.FullEffect, nil
		},
		Recover: func(_ context.Context, err error) error {
			u.madeTop = false
			if vsphere.IsFault(err, "FileAlreadyExists") {
				return nil
			}
			return fmt.Errorf("cannot make the folder %s: %w", top, err)
		},
	}
}
