package diskjob

import (
	"context"
	"fmt"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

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
