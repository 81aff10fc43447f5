package needs

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// hardwareVersions lists the virtual hardware versions that a compute resource's hosts know.
func hardwareVersions(ctx context.Context, s *vsphere.Session, browser vsphere.Ref) ([]types.VirtualMachineConfigOptionDescriptor, error) {
	return vsphere.Read[[]types.VirtualMachineConfigOptionDescriptor](ctx, s, &types.QueryConfigOptionDescriptor{This: browser})
}

// snapshotConfig is a VM's configuration at the time of a snapshot.
func snapshotConfig(ctx context.Context, s *vsphere.Session, snapshot vsphere.Ref) (*types.VirtualMachineConfigInfo, error) {
	config, err := vsphere.Property[types.VirtualMachineConfigInfo](ctx, s, snapshot, "config")
	return &config, err
}
