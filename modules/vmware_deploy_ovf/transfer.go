package vmwaredeployovf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_deploy_ovf/appliance"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/meter"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/web"
)

// renewalPause is short enough for vSphere's own progress bar. A lease lasts 300 s.
const renewalPause = 5 * time.Second

var errUnsettled = errors.New("the import may still be under way")

type upload struct {
	item types.OvfFileItem
	file appliance.File
}

// transfer is the write that imports the VM: it takes a lease, uploads the files, and completes or aborts the lease.
type transfer struct {
	*job
	request *types.ImportVApp
	uploads []upload

	lease, machine vsphere.Ref
	// completing says that vSphere may have been told that the upload is complete.
	completing bool
	// halfMade says that a failed import has certainly left its VM behind.
	halfMade bool
	// silent says that the server did not answer the last look of a wait.
	silent bool
}

func (t *transfer) do(ctx context.Context) (err error) {
	t.lease, err = t.takeLease(ctx)
	switch {
	case ansible.IsRefused(err):
		return err
	case err != nil:
		return fmt.Errorf("%w; if vSphere has begun the VM, it removes that when the lease times out, and a rerun waits for this", err)
	}
	status, err := t.awaitLease(ctx)
	switch {
	case err != nil:
	case status.State != types.HttpNfcLeaseStateReady:
		return ansible.Refused(withAdvice(cmp.Or(status.Fault, errors.New("vSphere dropped the lease"))))
	default:
		t.machine = status.Info.Entity
		err = t.uploadAll(ctx, status.Info)
	}
	if err == nil {
		t.completing = true
		err = t.session.CallIdempotent(ctx, &types.HttpNfcLeaseComplete{This: t.lease})
	}
	if err != nil {
		return t.abort(ctx, err)
	}
	return nil
}

// takeLease goes without the mark for a user who may not set it, unless inject_ovf_env needs that privilege anyway.
func (t *transfer) takeLease(ctx context.Context) (vsphere.Ref, error) {
	lease, err := startImport(ctx, t.session, t.request)
	if !vsphere.IsFault(err, "NoPermission") || !strings.Contains(err.Error(), markPrivilege) || t.want.InjectOVFEnv {
		return lease, err
	}
	unmark(&t.request.Spec.(*types.VirtualMachineImportSpec).ConfigSpec)
	if lease, err = startImport(ctx, t.session, t.request); err == nil {
		t.run.Warn("The VM gets no mark, so a later run will not power it on. To mark new VMs, grant %s on their folder.", markPrivilege)
	}
	return lease, err
}

func withAdvice(fault error) error {
	if vsphere.IsFault(fault, "NotUserConfigurableProperty") {
		return fmt.Errorf("%w; give enable_hidden_properties: true to set it", fault)
	}
	return fault
}

func (t *transfer) verify(context.Context) (ansible.Effect, error) {
	if t.halfMade {
		return ansible.PartialEffect, nil
	}
	return ansible.NoEffect, errUnsettled
}

// uploadAll sends the files in the order that vSphere gave, since a later one may patch an earlier one.
func (t *transfer) uploadAll(ctx context.Context, lease types.HttpNfcLeaseInfo) error {
	progress := &meter.Meter{Action: "upload"}
	for _, upload := range t.uploads {
		progress.Total += upload.file.Stored
	}
	uploading, stop := context.WithCancelCause(ctx)
	renewed := make(chan struct{})
	t.run.Go(func() {
		defer close(renewed)
		stop(t.keepAlive(uploading, clock.Seconds(lease.LeaseTimeout), progress))
	})
	// The client is ours again only once the renewals have ended.
	defer func() {
		stop(nil)
		<-renewed
	}()
	var sent int64
	for _, upload := range t.uploads {
		i := slices.IndexFunc(lease.DeviceUrl, func(device types.HttpNfcLeaseDeviceUrl) bool { return device.ImportKey == upload.item.DeviceId })
		if i < 0 {
			return fmt.Errorf("the lease has no address for %s", upload.item.Path)
		}
		count := func(stored io.Reader) io.Reader { return progress.Reader(ctx, stored, sent) }
		err := uploadToLease(uploading, t.session, lease.DeviceUrl[i], upload.item.Create, datastore.Upload{
			Open: func() (io.Reader, error) { return t.image.Open(uploading, upload.file, count) }, Size: upload.file.Size, Silence: clock.Seconds(t.want.Timeout),
		})
		if err != nil && uploading.Err() != nil {
			err = context.Cause(uploading)
		}
		if err == nil && progress.Done() < sent+upload.file.Stored {
			err = errors.New("the host reported success before it had the whole file")
		}
		if err != nil {
			return fmt.Errorf("the upload of %s failed at %d%%: %w", upload.item.Path, progress.Percent(), err)
		}
		sent += upload.file.Stored
	}
	return nil
}

// keepAlive renews the lease until ctx ends. It returns early only if vSphere says that the lease is over.
func (t *transfer) keepAlive(ctx context.Context, lasts time.Duration, progress *meter.Meter) error {
	pause := min(renewalPause, max(lasts, time.Second)/5)
	for clock.Sleep(ctx, pause) == nil {
		err := t.session.CallIdempotent(ctx, &types.HttpNfcLeaseProgress{This: t.lease, Percent: min(progress.Percent(), 99)})
		if vsphere.IsFault(err, "Timedout", "InvalidState", "ManagedObjectNotFound") {
			return fmt.Errorf("vSphere has ended the lease: %w", err)
		}
		if err != nil && ctx.Err() == nil {
			runlog.From(ctx).Info("cannot renew the lease", "error", err)
		}
	}
	return nil
}

// abort gives the lease up, also after the run is cancelled, and learns what is left. It returns nil if the import succeeded after all.
func (t *transfer) abort(ctx context.Context, failure error) error {
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	limit := web.RequestTimeout
	if t.silent {
		limit = time.Second
	}
	ctx, cancelLimit := context.WithTimeout(ctx, limit)
	defer cancelLimit()

	err := t.session.CallIdempotent(ctx, &types.HttpNfcLeaseAbort{This: t.lease})
	leaseIsOver := err == nil || vsphere.IsFault(err, "Timedout", "InvalidState", "ManagedObjectNotFound")
	switch {
	case t.completing && err != nil && t.succeeded(ctx):
		return nil
	case !leaseIsOver:
		t.halfMade = !t.completing && t.machine != vsphere.Ref{}
		return fmt.Errorf("%w. The lease cannot be aborted (%s), so vSphere removes the half-made VM only when it times out", failure, err.Error())
	case t.machine != vsphere.Ref{}:
		if err := awaitRemoval(ctx, t.session, t.machine); err != nil {
			t.halfMade = !t.completing
			return fmt.Errorf("%w; then %s", failure, err.Error())
		}
	}
	return ansible.Refused(fmt.Errorf("%w. The import was aborted, and has left no VM", failure))
}

// succeeded tells whether a completion whose reply was lost has arrived.
func (t *transfer) succeeded(ctx context.Context) bool {
	if status, err := t.awaitLease(ctx); err == nil && status.State != "" {
		return status.State == types.HttpNfcLeaseStateDone
	}
	machine, err := vmread.One(ctx, t.session, t.found.Inventory, t.machine)
	if err != nil {
		return false
	}
	task, err := importOf(ctx, t.session, machine)
	return err == nil && task != nil && task.State == types.TaskInfoStateSuccess
}
