package vmwareguesttoolswait

import (
	"cmp"
	"context"
	"errors"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/wait"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)

	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	if err != nil {
		return vm.ExcuseMissing(run, err)
	}
	if vsphere.OutOfTouch(found.VM) != "" {
		run.Warn("%s", vm.StaleWords(found.VM))
	}

	runner := apply.For(run, client, found, want.Timeout)
	switch verdict := judge(found.VM); {
	case verdict.Status == wait.Ready:
	case verdict.Status == wait.Failed:
		err = ansible.Fail(ansible.OpWait, ansible.Diagnose(errors.New(verdict.Message), verdict.Cause, nil))
	case run.CheckMode:
		run.Warn("Check mode does not wait, and %s.", verdict.Message)
	default:
		err = runner.Await(ctx, change.Goal{Op: ansible.OpWait, Until: change.ToolsRunning, Limit: clock.Seconds(want.Timeout)})
	}
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil {
		result.Instance = vm.InstanceOf(found.Inventory, runner.VM)
	}
	return cmp.Or(err, readErr)
}
