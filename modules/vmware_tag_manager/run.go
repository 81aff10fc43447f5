package vmwaretagmanager

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/tagging"
)

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	connect := vsphere.Connect
	if want.MOID != "" {
		connect = vsphere.ConnectREST
	}
	client, err := connect(ctx, want.Settings())
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	object, noObject := observe(ctx, run, client, want)
	if noObject != nil && !mayBeMadeEarlier(run, noObject) {
		return noObject
	}
	wanted, noTag := object.Catalog.Resolve(want.names)
	if noTag != nil && !mayBeMadeEarlier(run, noTag) {
		return noTag
	}
	previous := object.Attached
	steps, err := tagging.Plan(object.Ref.Type, want.mode(), wanted, previous)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	if missing := cmp.Or(noObject, noTag); missing != nil {
		return run.Predict(want.likelyOp(), object.Path, missing)
	}
	run.SetDiff(map[string]any{"tags": tagging.Labels(previous)}, map[string]any{"tags": tagging.Labels(tagging.After(previous, steps...))})
	err = object.Apply(ctx, run, steps)
	result.Status = statusOf(previous, object.Attached)
	return err
}

func mayBeMadeEarlier(run *ansible.Run, err error) bool {
	return run.CheckMode && ansible.IsMissing(err)
}

// observe finds the object, and reads its tags and all that it could have. If an earlier task may make the object,
// it gives one with no tags beside the error.
func observe(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options) (object *tagging.Object, err error) {
	object = &tagging.Object{Client: client, Ref: vsphere.Ref{Type: want.kind(), Value: want.MOID}, Path: want.Subject()}
	var missing error
	if want.MOID == "" {
		switch ref, path, err := find(ctx, run, client, want); {
		case err == nil:
			object.Ref, object.Path = ref, path
		case mayBeMadeEarlier(run, err):
			missing = err
		default:
			return nil, err
		}
	}
	if object.Catalog, err = tagging.ReadCatalog(ctx, client); err != nil {
		return nil, err
	}
	if missing != nil {
		return object, missing
	}
	return object, object.Read(ctx)
}
