package k8sscale

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/guarded"
	"settle/pkg/kube/kinds"
	"settle/pkg/plan"
)

// target is one object to scale.
type target struct {
	kinds.Found
	// scale is its scale subresource as last read. A Job has none, and stands for itself.
	scale kube.Object
	// fault says why it cannot be scaled.
	fault error
	// stale says that other objects have been waited for, or a write was tried, since it was read.
	stale bool
}

func (t *target) isJob() bool { return t.Kind.Group == "batch" && t.Kind.Name == "Job" }

// isWorkload reports a built-in kind that has spec.replicas.
func isWorkload(kind kinds.Kind) bool {
	switch kind.Group + "/" + kind.Name {
	case "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet", "/ReplicationController":
		return true
	}
	return false
}

func (t *target) field() string {
	if t.isJob() {
		return "parallelism"
	}
	return "replicas"
}

func (t *target) count() int64 { return t.scale.Get("spec." + t.field()).Int() }

func (t *target) spec(count int64) jsontree.Tree {
	return jsontree.Tree{"spec": jsontree.Tree{t.field(): count}}
}

// readScale asks only for a custom kind, which may keep its replicas anywhere. A user need not have the right to.
func (t *target) readScale(ctx context.Context, read reader) (err error) {
	if !t.Object.Exists() || t.isJob() {
		t.scale = t.Object
		return nil
	}
	replicas := t.Object.Get("spec.replicas")
	if !isWorkload(t.Kind) {
		switch t.scale, err = read(ctx, t.Ref.Sub("scale")); {
		case err == nil:
			return nil
		case kube.IsUnserved(err):
			return ansible.Failf(ansible.OpValidate, "%s %w", t.Subject(), errUnscalable)
		case !kube.IsForbidden(err) || !replicas.Exists():
			return fmt.Errorf("cannot read the replicas of %s: %w", t.Subject(), err)
		}
	}
	t.scale = t.scaleWith(replicas.Int())
	return nil
}

// scaleWith gives as much of the subresource as the module reads. The server leaves a count of 0 out of it.
func (t *target) scaleWith(count int64) kube.Object {
	scale := t.spec(count)
	if count == 0 && !t.isJob() {
		scale["spec"] = jsontree.Tree{}
	}
	scale["metadata"] = jsontree.Tree{"uid": t.Object.UID(), "resourceVersion": t.Object.ResourceVersion()}
	scale["status"] = jsontree.Tree{"replicas": t.Object.Get("status.replicas").Int()}
	return kube.ObjectOf(scale)
}

func (t *target) readAgain(ctx context.Context, read reader) (err error) {
	if t.Object, err = read(ctx, t.Ref); err != nil && !kube.IsNotFound(err) {
		return err
	}
	return t.readScale(ctx, read)
}

type reader func(context.Context, kube.Ref) (kube.Object, error)

func (j job) read(ctx context.Context, ref kube.Ref) (kube.Object, error) {
	return j.Read(ctx, kube.Request{Ref: ref})
}

// readOnce is for a wait, which paces its own tries.
func (j job) readOnce(ctx context.Context, ref kube.Ref) (kube.Object, error) {
	text, err := j.ReadTextOnce(ctx, kube.Request{Ref: ref})
	return kube.Parse(string(text)), err
}

// whySkipped is "" if the task's guards hold.
func (o *options) whySkipped(t *target) string {
	switch version := t.scale.ResourceVersion(); {
	case !t.Object.Exists():
		return "it has been deleted"
	case !o.selects(t.Object):
		return "its labels do not match label_selectors"
	case o.ResourceVersion != "" && o.ResourceVersion != version:
		return fmt.Sprintf("its resourceVersion is %s and resource_version is %s", version, o.ResourceVersion)
	case o.CurrentReplicas != nil && int64(*o.CurrentReplicas) != t.count():
		return fmt.Sprintf("it is set to %d and current_replicas is %d", t.count(), *o.CurrentReplicas)
	}
	return ""
}

// write leaves t as the last plan saw it. The server applies the write only to the count that the plan saw.
func (j job) write(ctx context.Context, t *target) (changed bool, err error) {
	read := func(ctx context.Context) (_ *target, err error) {
		if t.stale {
			err = t.readAgain(ctx, j.read)
		}
		t.stale = true
		return t, err
	}
	err = plan.Converge(ctx, j.Run, read, func(t *target) (plan.Plan, error) {
		if !t.Object.Exists() && len(j.LabelSelectors) == 0 {
			return plan.Plan{}, fmt.Errorf("%s has been deleted", t.Subject())
		}
		if j.whySkipped(t) != "" || t.count() == int64(j.Replicas) {
			return plan.Plan{}, nil
		}
		write := j.patch(t).Write()
		write.Made = func(context.Context) { changed = true }
		return plan.Of(write), nil
	})
	return changed, err
}

func (j job) patch(t *target) guarded.Patch {
	ref := t.Ref
	if !t.isJob() {
		ref = ref.Sub("scale")
	}
	return guarded.Patch{
		Writer: kube.Writer{
			Client: j.Client, Ref: ref, Op: "scale", Before: t.scale, Subject: t.Subject(), Noun: t.Subject(), Keep: func(kube.Object) {},
		},
		Operations: []jsontree.Tree{{"op": "add", "path": "/spec/" + t.field(), "value": j.Replicas}},
		Pinned:     j.ResourceVersion != "", After: t.scaleWith(int64(j.Replicas)),
		Read: func(ctx context.Context) (kube.Object, error) {
			now := *t
			err := now.readAgain(ctx, j.read)
			return now.scale, err
		},
	}
}
