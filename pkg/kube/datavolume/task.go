// Package datavolume reads a DataVolume with its claim, waits until the disk is usable or gone, and says why it is not.
package datavolume

import (
	"context"
	"errors"
	"net/http"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/diskjob"
	"settle/pkg/web"
)

// The outcomes that a plain claim does not have.
const (
	adopted = "adopted"
	paused  = "paused"
)

// Task is about the DataVolume and the claim of one name.
type Task struct {
	diskjob.Job
	VolumeRef, ClaimRef kube.Ref
	// State holds the latest versions that were seen.
	State
}

// TaskFor has read nothing yet.
func TaskFor(job diskjob.Job, namespace, name string) Task {
	return Task{Job: job, VolumeRef: cdi.DataVolumes.In(namespace).Named(name), ClaimRef: kube.Claims.In(namespace).Named(name)}
}

// Observe reads the claim first. A claim that has an owner then proves that a missing DataVolume was deleted, and is not yet to come.
func (t *Task) Observe(ctx context.Context) error {
	claim, err := t.ReadClaim(ctx, t.ClaimRef)
	if err != nil {
		return RequestFailed(err)
	}
	t.Claim = claim
	volume, err := t.Client.Get(ctx, t.VolumeRef)
	if web.Status(err) == http.StatusNotFound {
		return ansible.Diagnose(ErrNoCDI, "cdi_missing", nil)
	}
	t.KeepVolume(volume)
	return RequestFailed(err)
}

// ErrNoCDI is the error of a cluster that does not serve DataVolumes.
var ErrNoCDI = errors.New("CDI is not installed: the cluster has no DataVolumes of " + cdi.APIVersion)

// RequestFailed gives an error the cause request_failed. A nil err stays nil.
func RequestFailed(err error) error {
	if err == nil {
		return nil
	}
	return ansible.Diagnose(err, "request_failed", nil)
}

// KeepVolume takes a newer version. It may hold secrets that this task was not given.
func (t *Task) KeepVolume(object kube.Object) {
	t.Volume = cdi.DataVolume{Object: object}
	t.Volume.MaskSecrets(t.Run)
}

// KeepClaim is KeepVolume for the claim.
func (t *Task) KeepClaim(object kube.Object) { t.Claim = t.ClaimOf(object) }
