package tagmanager

import (
	"context"
	"strings"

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
		inventory := vsphere.NewInventory()
		if err := scan(ctx, client, inventory, want); err != nil {
			return nil, err
		}
		entity, err := choose(want, inventory)
		if err != nil {
			return nil, err
		}
		for _, broken := range inventory.Broken(append(kindsOf(want), vsphere.KindFolder, vsphere.KindDatacenter)...) {
			run.Warn("Another object may have that name too: %v.", broken)
		}
		object.Ref, object.Path = entity.Ref, inventory.Path(entity)
	}
	if object.Catalog, err = tagging.ReadCatalog(ctx, client); err != nil {
		return nil, err
	}
	return object, object.Read(ctx)
}

// scan keeps of the VMs, which may be very many, only those that object_name ends in.
func scan(ctx context.Context, client *vsphere.Client, inventory *vsphere.Inventory, want *options) error {
	if want.ObjectType != vsphere.KindVM {
		return client.ScanKind(ctx, inventory, want.kind())
	}
	typed := strings.TrimRight(want.ObjectName, "/")
	return client.Scan(ctx, inventory, vsphere.Scan{KeepVM: func(name string) bool {
		return name != "" && (vsphere.SameName(want.ObjectName, name) || strings.HasSuffix(typed, name) || strings.HasSuffix(typed, vsphere.Unescape(name)))
	}})
}
