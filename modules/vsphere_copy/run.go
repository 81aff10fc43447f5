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
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/meter"
	"settle/pkg/vsphere/vm/apply"
)

// manage opens the source before it connects, and holds it open.
func manage(ctx context.Context, run *ansible.Run, want *options, out *result) error {
	source, err := openSource(want.Source)
	if err == nil {
		defer func() { _ = source.Close() }()
	} else if !run.CheckMode || !errors.Is(err, fs.ErrNotExist) {
		return ansible.Fail(ansible.OpValidate, err)
	}
	noSource := err
	return vsphere.Connected(ctx, run, want, func(s *vsphere.Session) error { return copyFile(ctx, s, source, noSource, want, out) })
}

// copyFile takes noSource in place of a source that check mode can do without.
func copyFile(ctx context.Context, s *vsphere.Session, source *source, noSource error, want *options, out *result) error {
	run := s.Run
	inv := inventory.New()
	if err := inv.ScanFolders(ctx, s, "datastore"); err != nil {
		return err
	}
	file, set, noDatastore := locate(want, inv)
	if err := set.Err(); noDatastore {
		return ansible.Fail(ansible.OpValidate, run.Predict(opUpload, want.Subject(), err))
	} else if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	out.URL = datastore.URL(s, file)
	if noSource != nil {
		return run.Predict(opUpload, file.String(), noSource)
	}
	u := &upload{
		session: s, source: source, file: file, draft: draftOf(file, strings.ToLower(rand.Text()[:12])), silence: clock.Seconds(want.Timeout),
		move: apply.Standalone{Session: s, TimeoutSeconds: want.TaskTimeout},
	}
	old, same, err := u.compare(ctx, want.Force || file.StreamedDisk)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", file, err)
	case old != nil && old.Folder:
		return ansible.Failf(ansible.OpValidate, "%s is a folder, or a proxy has answered with a page; path must end in the file's name", file)
	case !same:
		after := describe(file, &datastore.FileInfo{Size: source.size})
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

func describe(file datastore.File, info *datastore.FileInfo) map[string]any {
	if info == nil {
		return map[string]any{"state": "absent"}
	}
	return map[string]any{"state": "present", "path": file.String(), "size": info.Size}
}

// compare says what is at the path now, and whether that is the source.
func (u *upload) compare(ctx context.Context, skip bool) (old *datastore.FileInfo, same bool, err error) {
	if skip {
		old, err = datastore.Stat(ctx, u.session, u.file)
		return old, false, err
	}
	progress := &meter.Meter{Action: "compare", Total: u.source.size}
	old, err = datastore.Get(ctx, u.session, u.file, u.silence, func(info datastore.FileInfo, content io.Reader) (err error) {
		if !info.Folder && (info.Size == u.source.size || info.Size < 0) {
			same, err = u.source.equals(progress.Reader(ctx, content, 0))
		}
		return err
	})
	return old, same, err
}
