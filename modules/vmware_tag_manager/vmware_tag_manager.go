// Package vmwaretagmanager is vmware_tag_manager.
package vmwaretagmanager

import (
	"cmp"
	"context"
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

type result struct {
	Status *status `json:"tag_status,omitempty" returned:"once the plan is made, after a failed write too; not if check mode lacks the object or a tag" doc:"The object's tags, each as its category's id, a colon and its name."`
}

type status struct {
	Previous []string `json:"previous_tags" doc:"Those that it had."`
	Current  []string `json:"current_tags" doc:"Those that it has, or in check mode would have."`
	Attached []string `json:"attached_tags" doc:"Those that it has gained."`
	Detached []string `json:"detached_tags" doc:"Those that it has lost."`
}

// Module is vmware_tag_manager.
var Module = vsphere.Define(docs, manage)

func manage(ctx context.Context, s *vsphere.Session, want *options, out *result) error {
	object := &tagging.Object{Session: s, Ref: vsphere.Ref{Type: want.kind(), Value: want.MOID}, Path: want.Subject()}
	var previous []*tagging.Tag
	validated := false
	read := func(ctx context.Context) (wanted, error) { return observe(ctx, object, want) }
	err := plan.Converge(ctx, s.Run, read, func(seen wanted) (plan.Plan, error) {
		steps, err := tagging.Plan(object.Ref.Type, want.mode(), seen.tags, object.Attached)
		if err != nil || seen.missing != nil {
			return plan.Plan{Missing: seen.missing, Writes: []plan.Write{{Op: want.likelyOp(), Target: object.Path}}}, err
		}
		previous, validated = object.Attached, true
		return plan.Of(object.Writes(steps)...), nil
	})
	if !validated {
		return err
	}
	out.Status = statusOf(previous, object.Attached)
	if err == nil && slices.Equal(previous, object.Attached) {
		s.Run.SetDiff(plan.Diff(plan.Difference{Option: "tags", Before: tagging.Labels(previous), After: tagging.Labels(previous)}))
	}
	return err
}

// wanted has those of the task's tags that exist. In check mode, missing is an object or a tag that an earlier task may make.
type wanted struct {
	tags    []*tagging.Tag
	missing error
}

// observe finds the object, and reads its tags and all that it could have.
func observe(ctx context.Context, object *tagging.Object, want *options) (seen wanted, err error) {
	s := object.Session
	unlessMadeEarlier := func(err error) error {
		if s.Run.CheckMode && ansible.IsMissing(err) {
			seen.missing, err = cmp.Or(seen.missing, err), nil
		}
		return err
	}
	if want.MOID == "" {
		if ref, path, err := find(ctx, s, want); err == nil {
			object.Ref, object.Path = ref, path
		} else if unlessMadeEarlier(err) != nil {
			return seen, err
		}
	}
	if object.Catalog, err = tagging.ReadCatalog(ctx, s); err == nil && seen.missing == nil {
		err = object.Read(ctx)
	}
	if err == nil {
		seen.tags, err = object.Catalog.Resolve(want.names)
		err = unlessMadeEarlier(err)
	}
	return seen, err
}

func statusOf(previous, current []*tagging.Tag) *status {
	list := func(tags []*tagging.Tag) []string {
		return append([]string{}, lists.Map(tags, (*tagging.Tag).WithCategoryID)...)
	}
	return &status{
		Previous: list(previous), Current: list(current),
		Attached: list(tagging.Without(current, previous)), Detached: list(tagging.Without(previous, current)),
	}
}
