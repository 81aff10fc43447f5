package vspherecopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/meter"
	"settle/pkg/vsphere/task"
	"settle/pkg/web"
)

const opUpload = "upload"

// upload sends the source to a draft, and then moves that over the file.
type upload struct {
	session     *vsphere.Session
	source      *source
	file, draft datastore.File
	silence     time.Duration
	move        task.Attempt

	// missing is the source or the datastore that an earlier task may make.
	missing error
	// old is what is at the path, and same says that it is the source.
	old  *datastore.FileInfo
	same bool
	// missingTop is the top folder that must be made first, if any.
	missingTop *datastore.File
	// newFolder says that the upload also makes the file's folder, and moving that the move has been asked for.
	newFolder, moving bool
	// madeTop says that missingTop is made by this run, and not by another.
	madeTop bool
	// What a write that failed has left, as far as that is known.
	effect    ansible.Effect
	unsettled error
}

func (u *upload) do(ctx context.Context) error {
	if err := u.send(ctx); err != nil {
		return u.settle(ctx, fmt.Errorf("cannot upload %s: %w", u.file, err))
	}
	return nil
}

func (u *upload) verify(context.Context) (ansible.Effect, error) { return u.effect, u.unsettled }

func (u *upload) send(ctx context.Context) error {
	progress := &meter.Meter{Action: opUpload, Total: u.source.size}
	err := datastore.Put(ctx, u.session, u.draft, datastore.Upload{
		Open: func() (io.Reader, error) { return progress.Reader(ctx, u.source.fromStart(), 0), nil }, Size: u.source.size, Silence: u.silence,
	})
	if err != nil {
		return fmt.Errorf("at %d%%, %w", progress.Percent(), err)
	}
	// A proxy may report success for what it has not passed on in full.
	switch stored, err := datastore.Stat(ctx, u.session, u.draft); {
	case err != nil:
		return err
	case stored == nil || stored.Folder:
		return errors.New("the server reported success, and does not have the file")
	case stored.Size >= 0 && stored.Size != u.source.size && !u.file.StreamedDisk:
		return fmt.Errorf("the server has stored %d of %d bytes", stored.Size, u.source.size)
	}
	u.moving = true
	err = u.move.Run(ctx, datastore.MoveRequest(u.session, u.draft, u.file))
	if ansible.IsRefused(err) {
		// The draft exists all the same, so the ledger must not take the whole upload for refused.
		return errors.New(err.Error())
	}
	return err
}

// settle learns what a failed upload has done, and removes the draft. It goes on for a moment after the run is cancelled.
func (u *upload) settle(ctx context.Context, failure error) error {
	u.unsettled = task.ErrUnsettled
	if u.move.Silent {
		return failure
	}
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	ctx, cancelLimit := context.WithTimeout(ctx, web.BriefTime)
	defer cancelLimit()

	draft, err := datastore.Stat(ctx, u.session, u.draft)
	mayHaveMoved := u.move.MayBeRunning()
	switch {
	case err != nil && !u.moving && web.NotApplied(failure) && !web.Transient(err):
		// The upload was refused, and so is the look at it.
		return ansible.Refused(failure)
	case err != nil:
		return fmt.Errorf("%w; %s may be left over", failure, u.draft)
	case draft == nil && mayHaveMoved:
		return nil
	case draft == nil && (u.moving || web.Abandoned(failure)):
		return failure
	case draft != nil:
		// This also keeps a move that has not begun from happening later.
		err = u.deleteDraft(ctx)
	}
	if mayHaveMoved && err != nil {
		return fmt.Errorf("%w; %s may be left over", failure, u.draft)
	}
	u.unsettled = nil
	switch {
	case err != nil && !vsphere.IsFault(err, "FileNotFound"):
		u.effect = ansible.PartialEffect
		return errors.Join(failure, fmt.Errorf("the file is as it was, but %s is left over: %s", u.draft, err.Error()))
	case draft != nil && u.newFolder:
		u.effect = ansible.PartialEffect
		return fmt.Errorf("%w. Only the folder %s was made", failure, folderOf(u.file))
	case u.madeTop:
		return ansible.Refused(fmt.Errorf("%w. Only the folder %s was made", failure, u.missingTop))
	}
	return ansible.Refused(fmt.Errorf("%w. The datastore is as it was", failure))
}

// deleteDraft tries again while the host, which has not yet noticed that the upload broke off, keeps the file locked.
func (u *upload) deleteDraft(ctx context.Context) error {
	deletion := task.Attempt{Session: u.session, TimeoutSeconds: u.move.TimeoutSeconds}
	worthRetrying := func(err error) bool { return web.Transient(err) || vsphere.IsFault(err, "FileLocked") }
	return web.Retry(ctx, worthRetrying, func() error { return deletion.Run(ctx, datastore.DeleteRequest(u.session, u.draft)) })
}
