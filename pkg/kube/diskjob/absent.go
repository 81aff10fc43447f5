package diskjob

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/dependents"
	"settle/pkg/kube/pvc"
	"settle/pkg/plan"
)

// EnsureAbsent deletes the object whose Writer find returns, which is nil if there is nothing to delete.
// It then waits, if remains says that something is still there.
func (j *Job) EnsureAbsent(
	ctx context.Context, find func(context.Context) (*kube.Writer, error), remains func() bool, awaitGone func(context.Context) error,
) (outcome string, err error) {
	err = plan.Converge(ctx, j.Run, find, func(found *kube.Writer) (plan.Plan, error) {
		if found == nil {
			return plan.Plan{}, nil
		}
		return plan.Of(found.Delete()), nil
	})
	if err == nil && remains() {
		if !j.WillWait() {
			return NotWaited, nil
		}
		err = awaitGone(ctx)
	}
	if err != nil {
		return "", err
	}
	return Deleted, nil
}

// InDiff is an object as the diff of its deletion shows it.
func InDiff(object kube.Object) jsontree.Tree {
	shown := object.Tree()
	delete(jsontree.Branch(shown, "metadata"), "managedFields")
	return shown
}

// ErrMayNotListPods is dependents.ErrMayNotListVMs for pods.
var ErrMayNotListPods = errors.New("this user may not list pods to see whether one uses it")

// DeleteAnyway is the way out of a refused deletion.
func (j *Job) DeleteAnyway() string {
	return "To delete it all the same, give " + j.ForceOption + ": true"
}

// RefuseDeletion refuses if something needs the disk, or if err says that this user may not look. Otherwise it returns nil.
func (j *Job) RefuseDeletion(err error, needs ...string) error {
	switch {
	case len(needs) > 0:
		return pvc.Refuse("disk_in_use", fmt.Errorf("%s was not deleted, because %s. %s", j.Noun, strings.Join(needs, ", and "), j.DeleteAnyway()))
	case errors.Is(err, ErrMayNotListPods), errors.Is(err, dependents.ErrMayNotListVMs):
		return pvc.Refuse("permission_missing", fmt.Errorf("%s was not deleted, because %w. Grant that, or give %s: true", j.Noun, err, j.ForceOption))
	}
	return nil
}
