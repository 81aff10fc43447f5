package vmwareguestcustomattributes

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/settings"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/web"
)

const opDefine = "define_attribute"

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	current := settings.AttributesOf(found.Inventory.Fields, found.VM)
	maskSecrets(s.Run, want, current)
	if err := refuseMaskedEdits(s.Run, want, current); err != nil {
		return err
	}
	result.Attributes = map[string]string{}
	runner := apply.For(s.Run, s, found, int64(web.RequestTimeout.Seconds()))
	if names := undefined(want, found.Inventory.Fields); len(names) > 0 && found.VCenter {
		if err := cmp.Or(found.ReadOnly, checkInTouch(found.VM)); err != nil {
			return err
		}
		if err := found.CheckWrites(s, plan(want, change.TargetOf(found.Server, found.VM)).Writes); err != nil {
			return err
		}
		if err := define(ctx, runner, names, result); err != nil {
			return err
		}
	}
	err := runner.Change(ctx, func(target change.Target) change.Set { return plan(want, target) })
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

// checkInTouch keeps a task from defining attributes for a VM on which it would then refuse to set them.
func checkInTouch(machine *vsphere.VM) error {
	if vmread.OutOfTouch(machine) == "" && machine.Config != nil {
		return nil
	}
	return ansible.Failf(ansible.OpValidate, "the VM is %s, so vSphere cannot change it; run the task again when that is over",
		cmp.Or(vmread.OutOfTouch(machine), "still being created"))
}

// define makes the attributes, and reads the keys that vCenter gave them.
func define(ctx context.Context, runner *apply.Runner, names []string, result *result) error {
	for _, name := range names {
		err := runner.Run.Apply(ctx, ansible.Write{
			Op: opDefine, Target: name,
			Do: func(ctx context.Context) error { return defineAttribute(ctx, runner.Session, name) },
			Verify: func(ctx context.Context) (ansible.Effect, error) {
				if err := runner.Read(ctx, runner.VM.Self); err != nil || !isDefined(name, runner.Inventory.Fields) {
					return ansible.NoEffect, err
				}
				return ansible.FullEffect, nil
			},
		})
		switch {
		case err == nil:
			result.Attributes[name] = ""
		case !vsphere.IsFault(err, "DuplicateName"):
			// The forks of one play all define the attribute at once, and one of them wins.
			return err
		}
	}
	if runner.Run.CheckMode {
		return nil
	}
	if err := runner.Read(ctx, runner.VM.Self); err != nil {
		return fmt.Errorf("cannot read the new attributes: %w", err)
	}
	for _, name := range names {
		if !isDefined(name, runner.Inventory.Fields) {
			return ansible.Failf(opDefine, "vCenter has no attribute %q for VMs, and does not take one; it may have that name in other letter case, or for another type", name)
		}
	}
	return nil
}

// maskSecrets hides the new and the old value of each attribute whose name is that of a secret.
func maskSecrets(run *ansible.Run, want *options, current map[string]string) {
	for _, wanted := range want.Attributes {
		for _, value := range []string{optional.ValueOr(wanted.Value, ""), current[wanted.Name]} {
			if settings.NamesSecret(wanted.Name) && !settings.IsBoolean(value) {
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
