package kubevirtpvc

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/diskjob"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/plan"
)

func (j *job) writer(op string, before pvc.Claim) kube.Writer {
	return j.Writer(op, j.ref, before.JSON, before.Class(), func(object kube.Object) { j.claim = j.ClaimOf(object) })
}

func (j *job) write(p update, seen situation) plan.Write {
	writer := j.writer(p.Op, seen.observed)
	writer.Shows = func(now kube.Object) bool {
		again, err := planPresent(seen.wanted, pvc.ClaimOf(now), j.options.updateRules())
		return err == nil && again.Change.Empty()
	}
	switch p.Op {
	case diskjob.OpCreate:
		return writer.Create(p.Target)
	case opReplace:
		return writer.Replace(p.Target)
	}
	asType := func(mergeType string) kube.Patch { return patchFor(mergeType, p.Patch(writer.Before), p.Target) }
	return writer.Patch(lists.Map(j.options.MergeType, asType)...)
}

// dryRun has the server judge a new claim in check mode.
func (j *job) dryRun(ctx context.Context, target tree) error {
	err := j.DryRun(ctx, j.ref, target)
	if err != nil && cdi.TakesStorageProfile(claimFrom(target)) && lacksProfile().MatchString(err.Error()) {
		j.Run.WarnUnvalidated(fmt.Errorf("no StorageProfile has completed the claim (%w)", err))
		return nil
	}
	return j.writer(diskjob.OpCreate, j.claim).Explain(err)
}

// lacksProfile is the refusal of a claim whose class or whose CDI an earlier task may install.
var lacksProfile = pattern.Lazy(`no storageClass|StorageProfile|spec\.accessModes: Required`)

func patchFor(mergeType string, patch, target tree) kube.Patch {
	switch mergeType {
	case "merge":
		return kube.Patch{Type: kube.MergePatch, Body: patch}
	case "strategic-merge":
		return kube.Patch{Type: kube.StrategicPatch, Body: patch}
	}
	// Setting whole fields is safe, since the resourceVersion is one of them.
	var operations []tree
	for _, section := range slices.Sorted(maps.Keys(patch)) {
		for _, field := range slices.Sorted(maps.Keys(jsontree.Branch(patch, section))) {
			operations = append(operations, tree{"op": "add", "path": "/" + section + "/" + field, "value": jsontree.Branch(target, section)[field]})
		}
	}
	return kube.Patch{Type: kube.JSONPatch, Body: operations}
}
