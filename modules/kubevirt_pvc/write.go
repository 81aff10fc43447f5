package kubevirtpvc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/pvc"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

var errConflict = errors.New("others keep changing the claim")

// write makes the plan's write. An update carries the resourceVersion that it was planned on.
func (j *job) write(ctx context.Context, p plan) error {
	return j.explain(p.op, j.run.Apply(ctx, ansible.Write{
		Op: p.op, Target: j.ref.String(),
		Do: func(ctx context.Context) error {
			written, err := j.send(ctx, p)
			if err == nil {
				j.keep(pvc.ClaimOf(written))
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			object, err := j.client.Get(ctx, j.ref)
			now := pvc.ClaimOf(object)
			if err != nil || now.ResourceVersion == j.claim.ResourceVersion {
				return ansible.NoEffect, err
			}
			again, err := planPresent(p.wanted, now, j.options.updateRules())
			if err != nil || !again.change.Empty() {
				return ansible.NoEffect, errConflict
			}
			j.keep(now)
			return ansible.FullEffect, nil
		},
	}))
}

func (j *job) send(ctx context.Context, p plan) (written kube.Object, err error) {
	switch p.op {
	case opCreate:
		return j.client.Create(ctx, j.ref, p.target)
	case opReplace:
		return j.client.Replace(ctx, j.ref, p.target)
	}
	for _, mergeType := range j.options.MergeType {
		kind, patch := patchFor(mergeType, p, j.claim.ResourceVersion)
		written, err = j.client.Patch(ctx, j.ref, kind, patch)
		if web.Status(err) != http.StatusUnsupportedMediaType {
			break
		}
	}
	return written, err
}

// dryRun has the server judge a new claim in check mode.
func (j *job) dryRun(ctx context.Context, p plan) error {
	err := pvc.DryRun(ctx, j.run, j.client, j.ref, p.target)
	if err != nil && cdi.TakesStorageProfile(claimFrom(p.target)) && lacksProfile().MatchString(err.Error()) {
		j.run.WarnUnvalidated(fmt.Errorf("no StorageProfile has completed the claim (%w)", err))
		return nil
	}
	return ansible.Fail(opCreate, j.explain(opCreate, err))
}

// lacksProfile is the refusal of a claim whose class or whose CDI an earlier task may install.
var lacksProfile = pattern.Lazy(`no storageClass|StorageProfile|spec\.accessModes: Required`)

func patchFor(mergeType string, p plan, resourceVersion string) (kube.PatchType, any) {
	patch := p.change.Patch()
	jsontree.Branch(patch, "metadata")["resourceVersion"] = resourceVersion
	switch mergeType {
	case "merge":
		return kube.MergePatch, patch
	case "strategic-merge":
		return kube.StrategicPatch, patch
	}
	// Setting whole fields is safe, since the resourceVersion is one of them.
	var operations []tree
	for _, section := range slices.Sorted(maps.Keys(patch)) {
		for _, field := range slices.Sorted(maps.Keys(jsontree.Branch(patch, section))) {
			operations = append(operations, tree{"op": "add", "path": "/" + section + "/" + field, "value": jsontree.Branch(p.target, section)[field]})
		}
	}
	return kube.JSONPatch, operations
}

func (j *job) delete(ctx context.Context) error {
	keep := func(claim kube.Object) { j.keep(pvc.ClaimOf(claim)) }
	return j.explain(opDelete, j.run.Apply(ctx, pvc.Deletion(j.client, opDelete, j.ref, j.claim.JSON.UID(), keep)))
}

// explain rewords the refusals whose own text misleads, and marks those that planning again may cure.
func (j *job) explain(op string, err error) error {
	if err == nil {
		return nil
	}
	_, refusal := pvc.ExplainRefusal(err, "claim "+j.ref.String(), j.claim.Class())
	switch {
	case kube.IsNotFound(err) && op == opCreate:
		return ansible.Failf(op, "the namespace %s does not exist; create it first", j.ref.Namespace)
	case kube.IsConflict(err), kube.IsNotFound(err):
		return fmt.Errorf("%w: %w", errConflict, err)
	case refusal != nil:
		return ansible.Fail(op, refusal)
	}
	return fmt.Errorf("cannot %s claim %s: %w", op, j.ref, err)
}
