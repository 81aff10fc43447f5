package vspherecopy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/meter"
	"settle/pkg/vsphere/vm/apply"
)

func run(ctx context.Context, run *ansible.Run, want *options, out *result) error {
	source, err := openSource(want.Source)
	if err == nil {
		defer func() { _ = source.Close() }()
	} else if !run.CheckMode || !errors.Is(err, fs.ErrNotExist) {
		return ansible.Fail(ansible.OpValidate, err)
	}
	noSource := err
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	inventory := vsphere.NewInventory()
	if err := client.ScanFolders(ctx, inventory, "datastore"); err != nil {
		return err
	}
	file, set, noDatastore := locate(want, inventory)
	if err := set.Err(); noDatastore {
		return ansible.Fail(ansible.OpValidate, run.Predict(opUpload, want.Subject(), err))
	} else if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	out.URL = client.FileURL(file)
	if noSource != nil {
		return run.Predict(opUpload, file.String(), noSource)
	}
	u := &upload{
		client: client, source: source, file: file, draft: draftOf(file, strings.ToLower(rand.Text()[:12])), silence: clock.Seconds(want.Timeout),
		move: apply.Standalone{Client: client, TimeoutSeconds: want.TaskTimeout},
	}
	old, same, err := u.compare(ctx, want.Force || file.StreamedDisk)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", file, err)
	case old != nil && old.Folder:
		return ansible.Failf(ansible.OpValidate, "%s is a folder, or a proxy has answered with a page; path must end in the file's name", file)
	case !same:
		after := describe(file, &vsphere.FileInfo{Size: source.size})
		// Without this, the diff of two files of one size would be empty.
		after["content"] = "that of " + source.Name()
		run.SetDiff(describe(file, old), after)
		if err := u.apply(ctx, run, old != nil); err != nil {
			return err
		}
	}
	out.Status = http.StatusOK
	if old == nil {
		out.Status = http.StatusCreated
	}
	out.Reason = http.StatusText(out.Status)
	return nil
}

func describe(file vsphere.DatastoreFile, info *vsphere.FileInfo) map[string]any {
	if info == nil {
		return map[string]any{"state": "absent"}
	}
	return map[string]any{"state": "present", "path": file.String(), "size": info.Size}
}

// compare says what is at the path now, and whether that is the source.
func (u *upload) compare(ctx context.Context, skip bool) (old *vsphere.FileInfo, same bool, err error) {
	if skip {
		old, err = u.client.StatFile(ctx, u.file)
		return old, false, err
	}
	progress := &meter.Meter{Action: "compare", Total: u.source.size}
	old, err = u.client.ReadFile(ctx, u.file, u.silence, func(info vsphere.FileInfo, content io.Reader) (err error) {
		if !info.Folder && (info.Size == u.source.size || info.Size < 0) {
			same, err = u.source.equals(progress.Reader(ctx, content, 0))
		}
		return err
	})
	return old, same, err
}
