package vmwareguestdiskinfo

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/disk"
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
	devices, err := found.Devices(run.Warn)
	if err != nil {
		return err
	}
	result.Disks = disk.FactsOf(devices)
	return nil
}
