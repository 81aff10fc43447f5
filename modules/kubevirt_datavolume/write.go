package kubevirtdatavolume

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/web"
)

var errConflict = errors.New("others keep changing the disk")

// progress is what the task's writes have done. It outlasts a plan, since a conflict at the second write brings a new one.
type progress struct {
	// volumeVersion is the version that the task wrote, or "".
	volumeVersion     string
	appended, resized bool
	// planned holds the writes for the diff.
	planned plan
}

func (j *job) apply(ctx context.Context, p plan, done *progress) error {
	if done.volumeVersion == "" || !p.volume.change.Empty() {
		done.planned.volume = p.volume
	}
	done.planned.claim = p.claim
	j.result.Diff = done.planned.diff()
	if !p.volume.change.Empty() {
		if err := j.write(ctx, j.volumeRef, p.volume, j.volume.Object, j.keepVolume); err != nil {
			return err
		}
		done.volumeVersion, done.appended = j.volume.ResourceVersion(), p.appends
	}
	if p.claim.change.Empty() {
		return nil
	}
	done.resized = p.claim.op == opResize
	return j.write(ctx, j.claimRef, p.claim, j.claim.JSON, j.keepClaim)
}

// write creates or patches one object. A patch carries the resourceVersion that it was planned on.
func (j *job) write(ctx context.Context, ref kube.Ref, w write, before kube.Object, keep func(kube.Object)) error {
	if j.run.CheckMode {
		keep(kube.ObjectOf(w.target))
	}
	return j.explain(w, j.run.Apply(ctx, ansible.Write{
		Op: w.op, Target: ref.String(),
		Do: func(ctx context.Context) error {
			written, err := j.send(ctx, ref, w, before.ResourceVersion())
			if err == nil {
				keep(written)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := j.client.Get(ctx, ref)
			if err != nil || now.ResourceVersion() == before.ResourceVersion() {
				return ansible.NoEffect, err
			}
			if !w.showsIn(now) {
				return ansible.NoEffect, errConflict
			}
			keep(now)
			return ansible.FullEffect, nil
		},
	}))
}

// showsIn reports whether an object is as the write leaves it. The server may have respelled a size.
func (w write) showsIn(object kube.Object) bool {
	patch := w.change.Patch()
	if w.op == opResize {
		delete(patch, "spec")
		if pvc.ClaimOf(object).Request().Bytes != pvc.ClaimOf(kube.ObjectOf(w.target)).Request().Bytes {
			return false
		}
	}
	return jsontree.Contains(object.Tree(), patch)
}

func (j *job) send(ctx context.Context, ref kube.Ref, w write, resourceVersion string) (kube.Object, error) {
	if w.op == opCreate {
		return j.create(ctx, w.target)
	}
	patch := w.change.Patch()
	jsontree.Branch(patch, "metadata")["resourceVersion"] = resourceVersion
	return j.client.Patch(ctx, ref, kube.MergePatch, patch)
}

// explain gives a failed write its cause, and marks one that planning again may cure.
func (j *job) explain(w write, err error) error {
	if err == nil {
		return nil
	}
	op := w.op
	fail := func(cause string, err error) error { return ansible.Fail(op, ansible.Diagnose(err, cause, nil)) }
	if cause, missing := missingSource(err, volumeFrom(w.target)); missing != nil {
		return fail(cause, fmt.Errorf("CDI refuses to %s the disk %s, because %w. Correct the name, or make that first", op, j.volumeRef, missing))
	}
	cause, refusal := pvc.ExplainRefusal(err, "the disk "+j.volumeRef.String(), j.claim.Class())
	failure := fmt.Errorf("cannot %s the disk %s: %w", strings.TrimSuffix(op, "_claim"), j.volumeRef, err)
	switch code := web.Status(err); {
	case refusal != nil:
		return fail(cause, refusal)
	case op == opCreate && kube.IsNotFound(err) && strings.Contains(err.Error(), "namespaces"):
		return fail("namespace_missing", fmt.Errorf("the namespace %s does not exist; create it first", j.volumeRef.Namespace))
	case op == opCreate && code == http.StatusNotFound:
		return ansible.Fail(op, cdiMissing())
	case kube.IsConflict(err), kube.IsNotFound(err):
		return requestFailed(fmt.Errorf("%w: %w", errConflict, err))
	case code == http.StatusBadRequest, code == http.StatusUnprocessableEntity:
		return fail("spec_refused", failure)
	}
	return fail("request_failed", failure)
}
