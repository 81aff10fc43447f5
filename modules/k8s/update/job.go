// Package update makes one object match its definition. It rehearses the write as a dry run, compares, and writes only
// on drift, so that nobody else's change counts as the task's.
package update

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"settle/modules/k8s/merge"
	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
	"settle/pkg/kube/shown"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// The methods name a write in the result and in the ledger.
const (
	Create  = "create"
	Update  = "update"
	Replace = "replace"
	Apply   = "apply"
)

// Way is how a task writes all of its objects.
type Way struct {
	// Method is Update, Replace or Apply.
	Method string
	// Types are the patches that Update tries, in order.
	Types []kube.PatchType
	// Manager makes Apply the server's.
	Manager        string
	ForceConflicts bool
	// Validation is the server's fieldValidation, or "" for its default, which warns.
	Validation string
}

// Patching is the Way of a task that names none.
func Patching() Way {
	return Way{Method: Update, Types: []kube.PatchType{kube.StrategicPatch, kube.MergePatch}}
}

// Job is one definition, and the object as it was just read.
type Job struct {
	Client *kube.Client
	Way    Way
	Found  kinds.Found
	Wanted jsontree.Tree
	// Contended says that others have kept changing the object. Only the fields that the write names are then compared.
	Contended bool
}

// Change is what a Job comes to.
type Change struct {
	Job
	// After is the object as the write will leave it, and once that is made, as it has.
	After kube.Object
	// Drifts says that there is something to write.
	Drifts bool
	// Unrehearsed is why the server would not make a dry run. After and Drifts are then the client's guess.
	Unrehearsed error

	// attempts are the ways to send the write that are still open.
	attempts []attempt
}

// Method names the write.
func (j Job) Method() string {
	if j.Found.Object.Exists() || j.Way.Method == Apply {
		return j.Way.Method
	}
	return Create
}

func (j Job) schema() merge.Schema { return merge.For(j.Found.Kind.Group, j.Found.Kind.Name) }

// Predict gives the change as far as the client can tell, with no request. It is not for a real write.
func (j Job) Predict() *Change {
	schema, live := j.schema(), j.Found.Object.Tree()
	wanted, lists := schema.Folded(j.Wanted), merge.Replaced
	switch {
	case j.Way.Method == Replace:
		live = jsontree.Tree{}
	case j.Way.Method == Apply && j.Way.Manager == "":
		if patch, err := schema.Apply(live, j.Wanted, merge.ByKey); err == nil {
			wanted = patch
		}
	case j.Way.Method == Apply, j.Way.Types[0] == kube.StrategicPatch:
		lists = merge.ByKey
	}
	if j.Found.Object.Exists() && schema.Covers(j.Found.Object.Tree(), wanted, lists) && j.Way.Method != Replace {
		return &Change{Job: j, After: j.Found.Object}
	}
	return &Change{Job: j, After: kube.ObjectOf(schema.Predict(live, wanted, lists)), Drifts: true}
}

// explain words the failure of a write or of its dry run, and marks one that planning again may cure.
func (j Job) explain(err error) error {
	exists, subject := j.Found.Object.Exists(), j.Found.Subject()
	err = shown.Refusal(err, j.Wanted, j.Found.Object.Tree())
	worded := fmt.Errorf("cannot %s %s: %w", j.Method(), subject, err)
	switch {
	case isOwnershipConflict(err):
		worded = fmt.Errorf("%w; to take those fields over, set force_conflicts in server_side_apply", worded)
	case strings.Contains(err.Error(), "metadata.annotations: Too long") && j.Way.Method == Apply && j.Way.Manager == "":
		worded = fmt.Errorf("%w; apply keeps the definition in an annotation, so use server_side_apply", worded)
	case !exists && kube.LacksNamespace(err):
		worded = fmt.Errorf("%w; create the namespace first", worded)
	case web.Reason(err) == "AlreadyExists", exists && kube.IsUnserved(err):
		worded = plan.Preempted(worded)
	case j.pinned() && (kube.IsConflict(err) || strings.Contains(err.Error(), "metadata.uid")),
		strings.Contains(err.Error(), "resourceVersion should not be set"), strings.Contains(err.Error(), "managedFields must be nil"):
		worded = fmt.Errorf("%w; if the definition is an export, remove uid, resourceVersion and managedFields from its metadata", worded)
	case kube.IsConflict(err):
		worded = plan.Conflict(worded)
	}
	return ansible.Fail(j.Method(), worded)
}

func isOwnershipConflict(err error) bool {
	return kube.IsConflict(err) && strings.Contains(err.Error(), "Apply failed with")
}

// pinned reports that the definition is for one version of the object, or for an object that has been replaced.
func (j Job) pinned() bool {
	uid, _ := metadataOf(j.Wanted)["uid"].(string)
	return j.ownVersion() != "" || uid != "" && uid != j.Found.Object.UID()
}

func (j Job) ownVersion() string {
	version, _ := metadataOf(j.Wanted)["resourceVersion"].(string)
	return version
}

// Write is the change for the ledger. If its reply is lost, a read tells what has happened.
func (c *Change) Write() plan.Write {
	return plan.Write{
		Op: c.Method(), Target: c.Found.Subject(), Do: c.commit, Verify: c.verify,
		Recover: func(_ context.Context, err error) error {
			if !c.Drifts {
				return nil
			}
			return c.explain(err)
		},
	}
}

func (c *Change) commit(ctx context.Context) error {
	before := c.Found.Object
	guarded := before.Exists() && !c.pinned() && (!c.Contended || c.attempts[0].restsOnLive)
	written, _, err := c.send(ctx, c.Client.Write, c.attempts, guarded)
	if guarded && kube.IsConflict(err) && !isOwnershipConflict(err) && c.onlyStatusMoved(ctx) {
		conflict := err
		if written, _, err = c.send(ctx, c.Client.Write, c.attempts, false); kube.IsForbidden(err) {
			err = conflict
		}
	}
	if err != nil {
		return err
	}
	c.After = written
	if before.Exists() && !c.drifts(before, written) {
		c.Drifts = false
		return ansible.Refused(plan.ErrUnneeded)
	}
	return nil
}

func (c *Change) verify(ctx context.Context) (ansible.Effect, error) {
	if c.Found.Ref.Name == "" {
		// A review is not stored.
		return ansible.NoEffect, nil
	}
	before := c.Found.Object
	now, err := c.Client.Get(ctx, c.Found.Ref)
	if err != nil || !now.Exists() && !before.Exists() || now.Exists() && !c.drifts(before, now) {
		return ansible.NoEffect, err
	}
	if !now.Exists() || c.drifts(c.After, now) && !c.settled(ctx, now) {
		return ansible.NoEffect, fmt.Errorf("someone else has changed %s meanwhile", c.Found.Subject())
	}
	c.After = now
	return ansible.FullEffect, nil
}

// settled reports whether the task would now leave the object alone.
func (c *Change) settled(ctx context.Context, now kube.Object) bool {
	again := c.Job
	again.Found.Object, again.Wanted = now, withMetadata(c.Wanted, "resourceVersion", nil)
	if c.Method() == Create {
		again.Way = Patching()
	}
	left, err := again.Rehearse(ctx)
	return err == nil && !left.Drifts
}

func (j Job) onlyStatusMoved(ctx context.Context) bool {
	now, err := j.Client.Get(ctx, j.Found.Ref)
	return err == nil && now.Exists() && !j.differs(withoutStatus(j.Found.Object), withoutStatus(now))
}

func metadataOf(object jsontree.Tree) jsontree.Tree {
	metadata, _ := object["metadata"].(jsontree.Tree)
	return metadata
}

// withMetadata gives a copy in which a key of the metadata has that value, or for nil is not there.
func withMetadata(object jsontree.Tree, key string, value any) jsontree.Tree {
	object, metadata := maps.Clone(object), jsontree.Tree{}
	maps.Copy(metadata, metadataOf(object))
	if metadata[key] = value; value == nil {
		delete(metadata, key)
	}
	object["metadata"] = metadata
	return object
}

// IsInvalid reports that the server has found fault with the definition itself.
func IsInvalid(err error) bool {
	return web.HasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
}
