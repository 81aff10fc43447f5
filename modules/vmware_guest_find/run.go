package vmwareguestfind

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/vm"
)

func find(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	client, err := vsphere.Connect(ctx, want.Connection)
	if err != nil {
		return err
	}
	defer client.Close(ctx)
	run.Step(ansible.OpLookup)
	layout, err := client.ReadVMLayout(ctx)
	if err != nil {
		return err
	}
	var found []*vsphere.VM
	if want.UUID == "" {
		found, err = fleet.Named(ctx, client, fleet.Holders(layout, fleet.Everywhere(layout)), want.Name, run.Warn)
	} else {
		found, err = withUUID(ctx, client, want)
	}
	if err != nil {
		return vm.ExcuseMissing(run, err)
	}
	parents := make([]vsphere.Ref, len(found))
	for i, machine := range found {
		parents[i] = fleet.ParentOf(machine)
	}
	if layout, err = fleet.Covering(ctx, client, layout, parents); err != nil {
		return err
	}
	result.Folders, err = foldersOf(layout, parents)
	return err
}

func withUUID(ctx context.Context, client *vsphere.Client, want *options) (found []*vsphere.VM, err error) {
	refs, err := vm.WithUUID(ctx, client, want.UUID, want.UseInstanceUUID)
	if err != nil {
		return nil, err
	}
	listing := vsphere.Listing{Objects: refs, Paths: map[string][]string{vsphere.KindVM: fleet.PlacePaths()}}
	err = client.ListVMs(ctx, listing, func(one *vsphere.VM, _ map[string]error) { found = append(found, one) })
	if err == nil && len(found) == 0 {
		err = ansible.Missing(fmt.Errorf("the VM %s does not exist", want.UUID))
	}
	return found, err
}
