package vmwareguestdisk

import (
	"cmp"
	"context"
	"maps"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/needs"
)

func manage(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	found, err := vm.Require(ctx, client, want.Identity, run.Warn)
	switch {
	case ansible.IsMissing(err) && len(want.Disks) > 0:
		return run.Predict(change.OpReconfig, vm.Label(&want.Identity), err)
	case err != nil:
		return vm.ExcuseMissing(run, err)
	}
	runner := apply.For(run, client, found, want.TaskTimeout)
	err = runner.ChangeReading(ctx, needs.Reader{VMName: found.VM.Name, DiskKB: disk.LargestKB(want.Disks)}, want.plan)
	result.Changes = map[string]any{}
	for _, done := range runner.Done {
		maps.Copy(result.Changes, done.Changes)
	}
	readErr := runner.ReadForResult(ctx, err)
	if readErr == nil && runner.VM.Config != nil {
		result.Disks = disk.FactsOf(runner.VM.Config.Hardware.Device)
	}
	return cmp.Or(err, readErr)
}
