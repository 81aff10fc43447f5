package vmwarevmshell

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
)

// job is one run of vmware_vm_shell.
type job struct {
	run     *ansible.Run
	want    *options
	result  *result
	account *vsphere.GuestAccount
	program types.GuestProgramSpec
	// path is the VM's.
	path string
}

func execute(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	for _, secret := range secretsIn(want.Environment) {
		run.AddSecret(secret)
	}
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	found, err := find(ctx, run, client, want)
	if ansible.IsMissing(err) {
		return run.Predict(opStart, want.ID, err)
	}
	if err != nil {
		return err
	}
	result.UUID = found.VM.Summary.Config.Uuid
	target := change.TargetOf(found.Server, found.VM)
	j := &job{run: run, want: want, result: result, path: target.Path}
	j.program, err = plan(want, target)
	if err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	run.SetDiff(map[string]any{}, diffOf(j.program))
	j.account, err = client.GuestAccount(ctx, found.VM.Self, want.GuestUser, want.GuestPassword)
	if err != nil {
		return err
	}
	if err := j.start(ctx); err != nil || run.CheckMode {
		return err
	}
	if want.Wait {
		return j.awaitEnd(ctx)
	}
	result.Msg = result.PID
	return nil
}

func find(ctx context.Context, run *ansible.Run, client *vsphere.Client, want *options) (vm.Found, error) {
	place := vm.Place{Cluster: want.Cluster}
	if want.IDType == byDNSName {
		return vm.RequireByDNSName(ctx, client, want.identity, place, run.Warn)
	}
	found, err := vm.RequireAt(ctx, client, want.identity, place, run.Warn)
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
	if want.IDType == byPath && !found.IsInFolder() {
		home := found.Inventory.Parent(found.Inventory.Get(&found.VM.Self))
		return found, fmt.Errorf("with vm_id_type inventory_path the VM must be directly in folder, and %s is not; give folder: %s",
			want.ID, found.Inventory.Path(home))
	}
	if !place.Holds(found.Inventory, found.VM) {
		return found, fmt.Errorf("the VM %s is not in the cluster %s; it runs %s", want.ID, want.Cluster, vm.PlaceWords(found.Inventory, found.VM))
	}
	return found, nil
}
