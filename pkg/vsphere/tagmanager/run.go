package tagmanager

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/tagging"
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
	object, err := observe(ctx, run, client, want)
	if err != nil {
		return err
	}
	wanted, err := object.Catalog.Resolve(want.names)
	if err != nil {
		return err
	}
	previous := object.Attached
	steps, err := tagging.Plan(object.Ref.Type, want.mode(), wanted, previous)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	run.SetDiff(map[string]any{"tags": tagging.Labels(previous)}, map[string]any{"tags": tagging.Labels(tagging.After(previous, steps...))})
	err = object.Apply(ctx, run, steps)
	result.Status = statusOf(previous, object.Attached)
	return err
}

// observe finds the object, and reads its tags and all that it could have.
func observe(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options) (object *tagging.Object, err error) {
	object = &tagging.Object{Client: client, Ref: vsphere.Ref{Type: want.kind(), Value: want.MOID}, Path: want.MOID}
	if want.MOID == "" {
		if object.Ref, object.Path, err = find(ctx, run, client, want); err != nil {
			return nil, err
		}
	}
	if object.Catalog, err = tagging.ReadCatalog(ctx, client); err != nil {
		return nil, err
	}
	return object, object.Read(ctx)
}
