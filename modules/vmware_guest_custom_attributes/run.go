package vmwareguestcustomattributes

import (
	"context"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
	"settle/pkg/web"
)

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	current := settings.AttributesOf(found.Inventory.Fields, found.VM)
	maskSecrets(s.Run, want, current)
	if err := refuseMaskedEdits(s.Run, want, current); err != nil {
		return err
	}
	result.Attributes = map[string]string{}
	runner := apply.For(s, found, int64(web.RequestTimeout.Seconds()))
	if found.VCenter && len(undefined(want, found.Inventory.Fields)) > 0 {
		if err := define(ctx, runner, want, result); err != nil {
			return err
		}
	}
	err := runner.Change(ctx, func(target change.Target) change.Set { return planValues(want, target) })
	for _, done := range runner.Done {
		name := strings.TrimSuffix(strings.TrimPrefix(done.Differences[0].Option, change.OpCustomValues+"["), "]")
		result.Attributes[name] = done.Request.(*types.SetField).Value
	}
	return err
}

func maskGivenSecrets(run *ansible.Run, want *options, _ *result) error {
	maskSecrets(run, want, nil)
	return nil
}

// IfMissing predicts the change in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return run.Predict(change.OpCustomValues, vm.Label(&o.Identity), err)
}

// maskSecrets hides the new and the old value of each attribute whose name is that of a secret.
func maskSecrets(run *ansible.Run, want *options, current map[string]string) {
	for _, wanted := range want.Attributes {
		for _, value := range []string{optional.ValueOr(wanted.Value, ""), current[wanted.Name]} {
			if settings.IsSecret(wanted.Name, value) {
				run.AddSecret(value)
			}
		}
	}
}

// refuseMaskedEdits keeps a task from writing back a value as a result showed it, with a secret masked.
func refuseMaskedEdits(run *ansible.Run, want *options, current map[string]string) error {
	for _, wanted := range want.Attributes {
		if wanted.Value == nil || want.State == "absent" {
			continue
		}
		if err := settings.RefuseMaskedEdit(run, wanted.Name, *wanted.Value, current[wanted.Name]); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
	}
	return nil
}
