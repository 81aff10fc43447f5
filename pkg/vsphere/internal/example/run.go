package example

import (
	"cmp"
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/task"
	"settle/pkg/vsphere/internal/vm"
)

func run(ctx context.Context, run *ansible.Run, want *Options, result *Result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	found, err := vm.Find(ctx, client, vm.Search{Identity: want.Identity, Warn: run.Warn})
	if err := cmp.Or(err, found.ReadOnly); err != nil {
		return err
	}
	if found.VM == nil {
		return found.Missing()
	}

	// The runner sends each write through the ledger, follows its task, and settles a lost reply or a lost race.
	runner := &task.Runner{Run: run, Client: client, Inventory: found.Inventory, VM: found.VM, TimeoutSeconds: want.Timeout}
	err = runner.Converge(ctx, func(now *vsphere.VM) change.Set { return plan(want, change.TargetOf(found.Server, now)) })
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil {
		result.Instance = vm.InstanceOf(found.Inventory, runner.VM)
	}
	return cmp.Or(err, readErr)
}
