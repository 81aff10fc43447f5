package vmwareguestinfo

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/settings"
)

func inform(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	if err != nil {
		return err
	}
	for _, warning := range warnings(want, found.VM) {
		run.Warn("%s", warning)
	}
	var instance described
	if want.Schema == "summary" {
		instance.Instance = *vm.InstanceOf(found.Inventory, found.VM)
	} else {
		link := vsphere.Link(found.VM.Self)
		source := property.Source{Client: client, Warn: run.Warn, Screen: settings.NewScreen(found.Inventory.Fields)}
		selected, err := vmKind().Select(ctx, source, []vsphere.Link{link}, want.Properties)
		if err != nil {
			return err
		}
		instance.properties = selected[link]
		if len(want.Properties) == 0 {
			instance.properties["_moId"] = link.Value
		}
	}
	if want.TypeNames == "pyvmomi" {
		vsphere.UsePyVmomiNames([]any{instance.properties, instance.Question})
	}
	if want.Tags {
		object := vsphere.Ref{Type: vsphere.KindVM, Value: found.VM.Self.Value}
		attached, err := tagging.OnObjects(ctx, client, []vsphere.Ref{object})
		if err != nil {
			return err
		}
		instance.Tags = shownTags(want, attached[object])
	}
	result.Instance = &instance
	return nil
}
