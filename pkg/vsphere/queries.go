package vsphere

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"
)

// HardwareVersions lists the virtual hardware versions that a compute resource's hosts know.
func (c *Client) HardwareVersions(ctx context.Context, browser Ref) ([]types.VirtualMachineConfigOptionDescriptor, error) {
	return read[[]types.VirtualMachineConfigOptionDescriptor](ctx, c, &types.QueryConfigOptionDescriptor{This: browser})
}

// ReadSwitches learns the switches of the portgroups that a compute resource reaches. The portgroup itself names
// its switch only to a user who may read that switch.
func (c *Client) ReadSwitches(ctx context.Context, inventory *Inventory, browser Ref) error {
	target, err := read[types.ConfigTarget](ctx, c, &types.QueryConfigTarget{This: browser})
	for _, offered := range target.DistributedVirtualPortgroup {
		if portgroup := inventory.Get(&offered.Portgroup); portgroup != nil && inventory.SwitchOf(portgroup) == nil {
			// The reply has no reference to the switch, so its UUID stands in for one.
			portgroup.Key, portgroup.Switch = offered.PortgroupKey, Ref{Type: KindSwitch, Value: offered.SwitchUuid}
			inventory.Entities[portgroup.Switch] = &Entity{Ref: portgroup.Switch, Name: offered.SwitchName, UUID: offered.SwitchUuid}
		}
	}
	return err
}

// SavedCustomization reads a customization specification that is stored in vCenter.
func (c *Client) SavedCustomization(ctx context.Context, name string) (*types.CustomizationSpec, error) {
	if c.content.CustomizationSpecManager == nil {
		return nil, errors.New("customization_spec needs vCenter")
	}
	item, err := read[types.CustomizationSpecItem](ctx, c, &types.GetCustomizationSpec{This: *c.content.CustomizationSpecManager, Name: name})
	if IsFault(err, "NotFound") {
		return nil, fmt.Errorf("vCenter has no customization specification named %q", name)
	}
	return &item.Spec, err
}

// RecommendDatastores asks Storage DRS where in a datastore cluster it would put a new disk, best first.
// Asking reserves nothing.
func (c *Client) RecommendDatastores(ctx context.Context, pod, pool Ref, folder *Ref, name string, sizeKB int64) ([]Ref, error) {
	if c.content.StorageResourceManager == nil {
		return nil, nil
	}
	backing := &types.VirtualDiskFlatVer2BackingInfo{DiskMode: string(types.VirtualDiskModePersistent), ThinProvisioned: new(true)}
	controller := &types.ParaVirtualSCSIController{}
	controller.Key, controller.SharedBus = -1, types.VirtualSCSISharingNoSharing
	disk := &types.VirtualDisk{CapacityInKB: max(sizeKB, 1024)}
	disk.Key, disk.ControllerKey, disk.UnitNumber, disk.Backing = -2, controller.Key, new(int32(0)), backing
	placed, err := read[types.StoragePlacementResult](ctx, c, &types.RecommendDatastores{
		This: *c.content.StorageResourceManager,
		StorageSpec: types.StoragePlacementSpec{
			Type: string(types.StoragePlacementSpecPlacementTypeCreate), ResourcePool: &pool, Folder: folder,
			PodSelectionSpec: types.StorageDrsPodSelectionSpec{StoragePod: &pod, InitialVmConfig: []types.VmPodConfigForPlacement{{
				StoragePod: pod, Disk: []types.PodDiskLocator{{DiskId: disk.Key, DiskBackingInfo: backing}},
			}}},
			ConfigSpec: &types.VirtualMachineConfigSpec{Name: name, Files: &types.VirtualMachineFileInfo{}, DeviceChange: []types.BaseVirtualDeviceConfigSpec{
				&types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: controller},
				&types.VirtualDeviceConfigSpec{
					Operation: types.VirtualDeviceConfigSpecOperationAdd, FileOperation: types.VirtualDeviceConfigSpecFileOperationCreate, Device: disk,
				},
			}},
		},
	})
	var datastores []Ref
	for _, recommendation := range placed.Recommendations {
		for _, action := range recommendation.Action {
			if placement, ok := action.(*types.StoragePlacementAction); ok {
				datastores = append(datastores, plain(placement.Destination))
			}
		}
	}
	return datastores, err
}
