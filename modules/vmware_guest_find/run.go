package vmwareguestfind

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/fleet"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm"
)

func inform(ctx context.Context, s *vsphere.Session, want *options, result *result) error {
	layout, err := inventory.ReadVMLayout(ctx, s)
	if err != nil {
		return err
	}
	var found []*vsphere.VM
	if want.UUID == "" {
		found, err = fleet.Named(ctx, s, fleet.Holders(layout, fleet.Everywhere(layout)), want.Name, s.Run.Warn)
	} else {
		found, err = withUUID(ctx, s, want)
	}
	if err != nil {
		return vm.ExcuseMissing(s.Run, err)
	}
	parents := make([]vsphere.Ref, len(found))
	for i, machine := range found {
		parents[i] = fleet.ParentOf(machine)
	}
	if layout, err = fleet.Covering(ctx, s, layout, parents); err != nil {
		return err
	}
	result.Folders, err = foldersOf(layout, parents)
	return err
}

func withUUID(ctx context.Context, s *vsphere.Session, want *options) (found []*vsphere.VM, err error) {
	refs, err := vm.WithUUID(ctx, s, want.UUID, want.UseInstanceUUID)
	if err != nil {
		return nil, err
	}
	listing := inventory.Listing{Objects: refs, Paths: map[string][]string{vsphere.KindVM: fleet.PlacePaths()}}
	err = inventory.ListVMs(ctx, s, listing, func(one *vsphere.VM, _ map[string]error) { found = append(found, one) })
	if err == nil && len(found) == 0 {
		err = ansible.Missing(fmt.Errorf("the VM %s does not exist", want.UUID))
	}
	return found, err
}
