package update

import (
	"context"
	"fmt"
	"reflect"

	"github.com/tidwall/gjson"

	"settle/modules/k8s/merge"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/shown"
	"settle/pkg/plan"
)

// Rehearse learns what the write would do to an object that exists. It asks the server, unless the client can prove
// that nothing would change.
func (j Job) Rehearse(ctx context.Context) (*Change, error) {
	before := j.Found.Object
	attempts, err := j.attempts(before.Tree())
	if err != nil {
		return nil, j.explain(err)
	}
	if attempts == nil {
		return &Change{Job: j, After: before}, nil
	}
	guarded := j.Way.Method == Replace && !j.pinned()
	after, left, err := j.send(ctx, j.Client.DryRun, attempts, guarded)
	if conflict := err; guarded && kube.IsConflict(err) {
		if after, left, err = j.send(ctx, j.Client.DryRun, attempts, false); kube.IsForbidden(err) {
			err = conflict
		}
	}
	switch {
	case kube.RefusesDryRun(err):
		guess := j.Predict()
		guess.Unrehearsed, guess.attempts = err, left
		if !guess.Drifts {
			// A write that may change only who owns the fields is still made.
			guess.Drifts = j.Way.Manager != "" && ownedFields(before, j.Way.Manager) == ""
		}
		return guess, nil
	case err != nil:
		return nil, j.explain(err)
	}
	change := &Change{Job: j, After: after, Drifts: j.drifts(before, after), attempts: left[:1]}
	// A dry run's reply has the version that it was made on.
	if change.Drifts && after.ResourceVersion() != before.ResourceVersion() {
		if j.Contended && !left[0].restsOnLive {
			change.Drifts = j.driftsWithin(j.schema().Folded(j.unguarded(left[0]).body), before, after)
		} else if !j.onlyStatusMoved(ctx) {
			return nil, plan.Conflict(fmt.Errorf("others keep changing %s", j.Found.Subject()))
		}
	}
	if !change.Drifts {
		change.After = before
	}
	return change, nil
}

// RehearseCreation has the server judge a creation, and stores nothing.
func (c *Change) RehearseCreation(ctx context.Context) (err error) {
	c.After, _, err = c.send(ctx, c.Client.DryRun, c.attempts, false)
	switch {
	case kube.RefusesDryRun(err):
		c.After, c.Unrehearsed = c.Predict().After, err
	case err != nil:
		return c.explain(err)
	}
	return nil
}

// drifts compares two states of an object. If others have written between them, status counts only where the
// definition sets it and it has stuck.
func (j Job) drifts(before, after kube.Object) bool {
	if before.ResourceVersion() == after.ResourceVersion() {
		return j.differs(before, after)
	}
	status := jsontree.Tree{"status": j.Wanted["status"]}
	has := func(object kube.Object) bool { return j.schema().Covers(object.Tree(), status, merge.Replaced) }
	return j.differs(withoutStatus(before), withoutStatus(after)) || status["status"] != nil && has(after) && !has(before)
}

// differs also counts a change in the fields that the task's manager owns, since that decides what a later apply removes.
func (j Job) differs(before, after kube.Object) bool {
	if metadataOf(j.Wanted)["managedFields"] != nil && owners(before) != owners(after) {
		return true
	}
	return shown.Differs(before, after) || ownedFields(before, j.Way.Manager) != ownedFields(after, j.Way.Manager)
}

func (j Job) driftsWithin(named jsontree.Tree, before, after kube.Object) bool {
	return !sameWithin(named, before.Tree(), after.Tree()) || ownedFields(before, j.Way.Manager) != ownedFields(after, j.Way.Manager)
}

func sameWithin(named, before, after any) bool {
	fields, isObject := named.(jsontree.Tree)
	was, wasObject := before.(jsontree.Tree)
	is, _ := after.(jsontree.Tree)
	if !isObject || !wasObject {
		return reflect.DeepEqual(before, after)
	}
	for name, field := range fields {
		if name != "status" && !sameWithin(field, was[name], is[name]) {
			return false
		}
	}
	return true
}

func ownedFields(object kube.Object, manager string) (fields string) {
	if manager == "" {
		return ""
	}
	object.Get("metadata.managedFields").ForEach(func(_, entry gjson.Result) bool {
		if entry.Get("manager").Str == manager && entry.Get("operation").Str == "Apply" && entry.Get("subresource").Str == "" {
			fields = entry.Get("fieldsV1").Raw
		}
		return fields == ""
	})
	return fields
}

func owners(object kube.Object) string { return object.Get("metadata.managedFields.#.manager").Raw }

func withoutStatus(object kube.Object) kube.Object {
	tree := object.Tree()
	delete(tree, "status")
	return kube.ObjectOf(tree)
}
