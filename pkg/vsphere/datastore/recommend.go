package datastore

import (
	"context"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Recommend asks Storage DRS where in a datastore cluster it would put a new disk, best first.
// Asking reserves nothing.
func Recommend(ctx context.Context, s *vsphere.Session, pod, pool vsphere.Ref, folder *vsphere.Ref, name string, sizeKB int64) ([]vsphere.Ref, error) {
	if s.Content.StorageResourceManager == nil {
		return nil, nil
	}
	backing := &types.VirtualDiskFlatVer2BackingInfo{DiskMode: string(types.VirtualDiskModePersistent), ThinProvisioned: new(true)}
	controller := &types.ParaVirtualSCSIController{}
	controller.Key, controller.SharedBus = -1, types.VirtualSCSISharingNoSharing
	disk := &types.VirtualDisk{CapacityInKB: max(sizeKB, 1024)}
	disk.Key, disk.ControllerKey, disk.UnitNumber, disk.Backing = -2, controller.Key, new(int32(0)), backing
	placed, err := vsphere.Read[types.StoragePlacementResult](ctx, s, &types.RecommendDatastores{
		This: *s.Content.StorageResourceManager,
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
	var datastores []vsphere.Ref
	for _, recommendation := range placed.Recommendations {
		for _, action := range recommendation.Action {
			if placement, ok := action.(*types.StoragePlacementAction); ok {
				datastores = append(datastores, vsphere.Bare(placement.Destination))
			}
		}
	}
	return datastores, err
}
