package vmwaretagmanager

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	object, noObject := observe(ctx, s.Run, s, want)
	if noObject != nil && !mayBeMadeEarlier(s.Run, noObject) {
		return noObject
	}
	wanted, noTag := object.Catalog.Resolve(want.names)
	if noTag != nil && !mayBeMadeEarlier(s.Run, noTag) {
		return noTag
	}
	previous := object.Attached
	steps, err := tagging.Plan(object.Ref.Type, want.mode(), wanted, previous)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	if missing := cmp.Or(noObject, noTag); missing != nil {
		return s.Run.Predict(want.likelyOp(), object.Path, missing)
	}
	s.Run.SetDiff(map[string]any{"tags": tagging.Labels(previous)}, map[string]any{"tags": tagging.Labels(tagging.After(previous, steps...))})
	err = object.Apply(ctx, s.Run, steps)
	result.Status = statusOf(previous, object.Attached)
	return err
}

func mayBeMadeEarlier(run *ansible.Run, err error) bool {
	return run.CheckMode && ansible.IsMissing(err)
}

// observe finds the object, and reads its tags and all that it could have. If an earlier task may make the object,
// it gives one with no tags beside the error.
func observe(ctx context.Context, run *ansible.Run, s *vsphere.Session, want *options) (object *tagging.Object, err error) {
	object = &tagging.Object{Session: s, Ref: vsphere.Ref{Type: want.kind(), Value: want.MOID}, Path: want.Subject()}
	var missing error
	if want.MOID == "" {
		switch ref, path, err := find(ctx, run, s, want); {
		case err == nil:
			object.Ref, object.Path = ref, path
		case mayBeMadeEarlier(run, err):
			missing = err
		default:
			return nil, err
		}
	}
	if object.Catalog, err = tagging.ReadCatalog(ctx, s); err != nil {
		return nil, err
	}
	if missing != nil {
		return object, missing
	}
	return object, object.Read(ctx)
}
