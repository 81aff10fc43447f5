// Package diskjob is what a task on a claim and a task on a DataVolume do alike: read a claim, write, delete
// what nothing needs, and wait.
package diskjob

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/cdi/overhead"
	"settle/pkg/kube/pvc"
	"settle/pkg/kube/watch"
)

// The outcomes that no wait for readiness gives.
const (
	Deleted   = "deleted"
	NotWaited = "not_waited"
)

// The writes that both tasks make.
const (
	OpCreate = "create"
	OpPatch  = "patch"
	OpDelete = "delete"
)

// Job is one task.
type Job struct {
	Run    *ansible.Run
	Client *kube.Client
	// Follower is optional, and takes the place of the client's watches.
	Follower watch.Follower
	// Waits, Timeout and MaxRestarts are the options wait, wait_timeout and max_import_restarts.
	Waits                bool
	Timeout, MaxRestarts int64
	// Spent is how much of Timeout the task's waits have used.
	Spent time.Duration
	// Subject and Noun are as in a kube.Writer. ForceOption names the option that deletes a disk in use.
	Subject, Noun, ForceOption string
}

func (j *Job) follower() watch.Follower { return cmp.Or[watch.Follower](j.Follower, j.Client) }

// WillWait is false in check mode too.
func (j *Job) WillWait() bool { return j.Waits && !j.Run.CheckMode }

// TimeLeft is what the next wait may take.
func (j *Job) TimeLeft() time.Duration { return clock.Seconds(j.Timeout) - j.Spent }

// ClaimOf decodes a claim from the server, which may hold secrets that this task was not given.
func (j *Job) ClaimOf(object kube.Object) pvc.Claim {
	claim := pvc.ClaimOf(object)
	cdi.MaskSecrets(j.Run, claim)
	return claim
}

// ReadClaim may be the task's first request.
func (j *Job) ReadClaim(ctx context.Context, ref kube.Ref) (pvc.Claim, error) {
	j.Run.Step(ansible.OpLookup)
	object, err := j.Client.Get(ctx, ref)
	return j.ClaimOf(object), kube.AtConnect(err)
}

// OverheadsIf reads CDI's configuration only if an answer depends on it.
func (j *Job) OverheadsIf(ctx context.Context, needed bool) (overhead.Table, error) {
	if !needed {
		return overhead.Table{}, nil
	}
	return overhead.Read(ctx, j.Run, j.Client)
}

// Edit is the planned change to one object. It needs no write if its Change is empty.
type Edit struct {
	Op     string
	Target jsontree.Tree
	Change jsontree.Change
}

// Patch is the edit as a merge patch, which the server takes only for the version that it was planned on.
func (e Edit) Patch(plannedOn kube.Object) jsontree.Tree {
	patch := e.Change.Patch()
	jsontree.Branch(patch, "metadata")["resourceVersion"] = plannedOn.ResourceVersion()
	return patch
}

// Writer is for the claim or the DataVolume at ref. class is the claim's StorageClass, which a refusal may be about.
func (j *Job) Writer(op string, ref kube.Ref, before kube.Object, class string, keep func(kube.Object)) kube.Writer {
	return kube.Writer{
		Client: j.Client, Ref: ref, Op: op, Before: before, Keep: keep, Subject: j.Subject, Noun: j.Noun,
		Reword: func(err error) (string, error) { return pvc.ExplainRefusal(err, j.Subject, class) },
	}
}

// DryRun is a create's part in check mode. It returns the server's refusal, and only warns of one that says
// nothing of the object or that an earlier task may cure.
func (j *Job) DryRun(ctx context.Context, ref kube.Ref, object any) error {
	err := j.Client.DryRunCreate(ctx, ref, object)
	noNamespace := fmt.Errorf("the namespace %s does not exist", ref.Namespace)
	switch cause, reworded := pvc.ExplainRefusal(err, ref.String(), ""); {
	case err == nil, kube.IsConflict(err):
		// What has the name is being deleted.
	case kube.LacksNamespace(err):
		j.Run.WarnUnvalidated(noNamespace)
	case cause == "quota_exceeded":
		j.Run.WarnUnvalidated(reworded)
	case kube.IsForbidden(err) && strings.Contains(err.Error(), "cannot create resource"), strings.Contains(err.Error(), "does not support dry run"):
		j.Run.Warn("Check mode could not validate this task, because the server refuses its dry run: %v", err)
		if namespace, err := j.Client.Get(ctx, kube.Namespaces.In("").Named(ref.Namespace)); err == nil && !namespace.Exists() {
			j.Run.WarnUnvalidated(noNamespace)
		}
	default:
		return err
	}
	return nil
}
