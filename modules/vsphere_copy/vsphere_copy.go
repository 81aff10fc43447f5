// Package vspherecopy is vsphere_copy.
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

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/meter"
	"settle/pkg/vsphere/task"
)

// Module is vsphere_copy.
var Module = ansible.Define(docs, manage)

type result struct {
	URL    string `json:"url,omitempty" returned:"when the datastore was found" doc:"Where the server offers the file."`
	Status int    `json:"status,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"201 for a new file, and 200 for one that was there."`
	Reason string `json:"reason,omitempty" returned:"on success, unless check mode lacks src or the datastore" doc:"That status in words: Created or OK."`
}

// manage opens the source before it connects, and holds it open.
func manage(ctx context.Context, run *ansible.Run, want *options, out *result) error {
	source, err := openSource(want.Source)
	if err == nil {
		defer func() { _ = source.Close() }()
	} else if !run.CheckMode || !errors.Is(err, fs.ErrNotExist) {
		return ansible.Fail(ansible.OpValidate, err)
	}
	noSource := err
	return vsphere.Connected(ctx, run, want, func(s *vsphere.Session) error {
		u := &upload{session: s, source: source, silence: clock.Seconds(want.Timeout), missing: noSource}
		u.move = task.Attempt{Session: s, TimeoutSeconds: want.TaskTimeout}
		err := plan.Converge(ctx, run, func(ctx context.Context) (*upload, error) { return u, u.read(ctx, want, out) }, (*upload).plan)
		if err != nil || u.missing != nil {
			return err
		}
		out.Status = http.StatusOK
		if u.old == nil {
			out.Status = http.StatusCreated
		}
		out.Reason = http.StatusText(out.Status)
		return nil
	})
}

// read finds the datastore, and learns what is at the path.
func (u *upload) read(ctx context.Context, want *options, out *result) (err error) {
	inv := inventory.New()
	summaries := []types.PropertySpec{vsphere.Properties(vsphere.KindDatastore, "summary")}
	if err := inv.Scan(ctx, u.session, inventory.Scan{Kinds: []string{vsphere.KindDatastore}, More: summaries}); err != nil {
		return err
	}
	switch u.file, err = locate(want, inv); {
	case ansible.IsMissing(err):
		u.file, u.missing = datastore.File{Datastore: want.Datastore, Path: want.Path}, err
		return nil
	case err != nil:
		return ansible.Fail(ansible.OpValidate, err)
	}
	out.URL = datastore.URL(u.session, u.file)
	if u.missing != nil {
		return nil
	}
	u.draft = draftOf(u.file, strings.ToLower(rand.Text()[:12]))
	if err := u.compare(ctx, want.Force || u.file.StreamedDisk); err != nil {
		return fmt.Errorf("cannot read %s: %w", u.file, err)
	}
	if u.old == nil {
		u.missingTop, err = u.readFolders(ctx)
	}
	return err
}

// compare learns what is at the path now, and whether that is the source.
func (u *upload) compare(ctx context.Context, skip bool) (err error) {
	if skip {
		u.old, err = datastore.Stat(ctx, u.session, u.file)
		return err
	}
	progress := &meter.Meter{Action: "compare", Total: u.source.size}
	u.old, err = datastore.Get(ctx, u.session, u.file, u.silence, func(info datastore.FileInfo, content io.Reader) (err error) {
		if !info.Folder && (info.Size == u.source.size || info.Size < 0) {
			u.same, err = u.source.equals(progress.Reader(ctx, content, 0))
		}
		return err
	})
	return err
}

func (u *upload) plan() (plan.Plan, error) {
	path := u.file.String()
	write := plan.Write{Op: opUpload, Target: path, Do: u.do, Verify: u.verify}
	switch {
	case u.missing != nil:
		return plan.Plan{Missing: u.missing, Writes: []plan.Write{write}}, nil
	case u.old != nil && u.old.Folder:
		return plan.Plan{}, fmt.Errorf("%s is a folder, or a proxy has answered with a page; path must end in the file's name", path)
	case u.same:
		return plan.Plan{}, nil
	case u.old != nil:
		// Of two rows, the first gives the value before, and the last the value after.
		write.Differences = plan.Removal(map[string]any{"path": path, "size": u.old.Size})
	}
	// Without the content, the diff of two files of one size would be empty.
	after := map[string]any{"path": path, "size": u.source.size, "content": "that of " + u.source.Name()}
	write.Differences = append(write.Differences, plan.Creation(after)...)
	if u.missingTop != nil {
		return plan.Of(u.createTop(*u.missingTop), write), nil
	}
	return plan.Of(write), nil
}
