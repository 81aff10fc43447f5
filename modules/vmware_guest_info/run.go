package vmwareguestinfo

import (
	"context"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/plain"
	"settle/pkg/vsphere/property"
	"settle/pkg/vsphere/tagging"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/settings"
)

func inform(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	for _, warning := range warnings(want, found.VM) {
		s.Run.Warn("%s", warning)
	}
	var instance described
	if want.Schema == "summary" {
		instance.Instance = *vm.InstanceOf(found.Inventory, found.VM)
	} else {
		link := plain.Link(found.VM.Self)
		source := property.Source{Session: s, Warn: s.Run.Warn, Screen: settings.NewScreen(found.Inventory.Fields)}
		selected, err := vmKind().Select(ctx, source, []plain.Link{link}, want.Properties)
		if err != nil {
			return err
		}
		instance.properties = selected[link]
		if len(want.Properties) == 0 {
			instance.properties["_moId"] = link.Value
		}
	}
	if want.TypeNames == "pyvmomi" {
		plain.UsePyVmomiNames([]any{instance.properties, instance.Question})
	}
	if want.Tags {
		object := vsphere.Ref{Type: vsphere.KindVM, Value: found.VM.Self.Value}
		attached, err := tagging.OnObjects(ctx, s, []vsphere.Ref{object})
		if err != nil {
			return err
		}
		instance.Tags = shownTags(want, attached[object])
	}
	result.Instance = &instance
	return nil
}
