package vmwareguestcustomattributes

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

const opDefine = "define_attribute"

// define makes the attributes that vCenter lacks, and reads the keys that it gave them.
func define(ctx context.Context, runner *apply.Runner, want *options, result *result) error {
	s, sent := runner.Session, false
	if err := checkSettable(runner, want); err != nil {
		return err
	}
	lacking := func(ctx context.Context) (_ []string, err error) {
		if sent {
			err = runner.Read(ctx, runner.VM.Self)
		}
		return undefined(want, runner.Inventory.Fields), err
	}
	err := plan.Converge(ctx, s.Run, lacking, func(names []string) (plan.Plan, error) {
		return plan.Of(lists.Map(names, func(name string) plan.Write {
			return plan.Write{
				Op: opDefine, Target: name, Recover: excuseDuplicate,
				Do: func(ctx context.Context) error {
					sent = true
					return defineAttribute(ctx, s, name)
				},
				Made: func(context.Context) { result.Attributes[name] = "" },
			}
		})...), nil
	})
	if err != nil || s.Run.CheckMode {
		return err
	}
	names, err := lacking(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the new attributes: %w", err)
	}
	if len(names) > 0 {
		return ansible.Failf(opDefine, "vCenter has no attribute %q for VMs, and does not take one; "+
			"it may have that name in other letter case, or for another type", names[0])
	}
	return nil
}

// checkSettable keeps a task from defining attributes for a VM on which it would then refuse to set them.
func checkSettable(runner *apply.Runner, want *options) error {
	if runner.ReadOnly != nil {
		return runner.ReadOnly
	}
	if state := vmread.OutOfTouch(runner.VM); state != "" || runner.VM.Config == nil {
		return ansible.Failf(ansible.OpValidate, "the VM is %s, so vSphere cannot change it; run the task again when that is over",
			cmp.Or(state, "still being created"))
	}
	return runner.CheckWrites(runner.Session, planValues(want, change.TargetOf(runner.Server, runner.VM)).Writes)
}

// excuseDuplicate knows that the forks of one play all define an attribute at once, and that one of them wins.
func excuseDuplicate(_ context.Context, err error) error {
	if vsphere.IsFault(err, "DuplicateName") {
		return plan.ErrUnneeded
	}
	return err
}

// defineAttribute makes a custom attribute that VMs can have.
func defineAttribute(ctx context.Context, s *vsphere.Session, name string) error {
	if s.Content.CustomFieldsManager == nil {
		return errors.New("the server has no custom attributes")
	}
	return s.Call(ctx, &types.AddCustomFieldDef{This: *s.Content.CustomFieldsManager, Name: name, MoType: vsphere.KindVM})
}
