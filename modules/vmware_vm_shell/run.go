package vmwarevmshell

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// job is one run of vmware_vm_shell.
type job struct {
	run     *ansible.Run
	want    *options
	result  *result
	account *guestAccount
	program types.GuestProgramSpec
	// path is the VM's.
	path string
}

func manage(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	result.UUID = found.VM.Summary.Config.Uuid
	target := change.TargetOf(found.Server, found.VM)
	j := &job{run: s.Run, want: want, result: result, path: target.Path}
	var err error
	j.program, err = programFor(want, target)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	s.Run.SetDiff(plan.Diff(diffOf(j.program)...))
	j.account, err = accountIn(ctx, s, found.VM.Self, want.GuestUser, want.GuestPassword)
	if err != nil {
		return err
	}
	if err := j.start(ctx); err != nil || s.Run.CheckMode {
		return err
	}
	if want.Wait {
		return j.awaitEnd(ctx)
	}
	result.Msg = result.PID
	return nil
}

func maskSecrets(run *ansible.Run, want *options, _ *result) error {
	for _, secret := range secretsIn(want.Environment) {
		run.AddSecret(secret)
	}
	return nil
}

// IfMissing predicts the start in check mode.
func (o *options) IfMissing(run *ansible.Run, err error) error {
	return run.Predict(opStart, o.ID, err)
}

// Require finds the VM by vm_id_type, and checks its place.
func (o *options) Require(ctx context.Context, s *vsphere.Session) (vm.Found, error) {
	place := vm.Place{Cluster: o.Cluster}
	if o.IDType == byDNSName {
		return vm.RequireByDNSName(ctx, s, o.identity, place)
	}
	found, err := vm.RequireAt(ctx, s, o.identity, place)
	if other, is := errors.AsType[*vm.OtherUUIDError](err); is {
		kind := byUUID
		if other.IsInstance {
			kind = byInstanceUUID
		}
		return found, errors.New(other.Advising("vm_id_type: " + kind))
	}
	if err := cmp.Or(err, found.ReadOnly); err != nil {
		return found, err
	}
	if o.IDType == byPath && !found.IsInFolder() {
		home := found.Inventory.Parent(found.Inventory.Get(&found.VM.Self))
		return found, fmt.Errorf("with vm_id_type inventory_path the VM must be directly in folder, and %s is not; give folder: %s",
			o.ID, found.Inventory.Path(home))
	}
	if !place.Holds(found.Inventory, found.VM) {
		return found, fmt.Errorf("the VM %s is not in the cluster %s; it runs %s", o.ID, o.Cluster, vm.PlaceWords(found.Inventory, found.VM))
	}
	return found, nil
}
