package vspherelab

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// mend does what vSphere does and the simulator does not. It reports whether the call needs carryOut.
func (s *Server) mend(ctx *simulator.Context, method *simulator.Method) bool {
	switch request := method.Body.(type) {
	case *types.CreateVM_Task, *types.CloneVM_Task:
		return true
	case *types.Rename_Task:
		request.NewName = vsphere.Escape(request.NewName)
	case *types.ReconfigVM_Task:
		vm := ctx.Map.Get(method.This).(*simulator.VirtualMachine)
		ctx.WithLock(vm, func() {
			if request.Spec.VPMCEnabled != nil {
				vm.Config.VPMCEnabled = request.Spec.VPMCEnabled
			}
			if request.Spec.MaxMksConnections != 0 {
				vm.Config.MaxMksConnections = request.Spec.MaxMksConnections
			}
		})
	}
	return false
}

func (s *Server) carryOut(ctx *simulator.Context, method *simulator.Method) types.TaskInfo {
	switch request := method.Body.(type) {
	case *types.CreateVM_Task:
		return s.makeVM(ctx, method, request.This, &request.Config.Name, nil)
	case *types.CloneVM_Task:
		return s.makeVM(ctx, method, request.Folder, &request.Name, takeDiskEdits(request.Spec.Config))
	}
	s.mend(ctx, method)
	return simulate(ctx, method)
}

// takeDiskEdits keeps the simulator from giving a clone the disk files of its source.
func takeDiskEdits(spec *types.VirtualMachineConfigSpec) (edits []*types.VirtualDisk) {
	if spec == nil {
		return nil
	}
	spec.DeviceChange = slices.DeleteFunc(spec.DeviceChange, func(entry types.BaseVirtualDeviceConfigSpec) bool {
		change := entry.GetVirtualDeviceConfigSpec()
		disk, isDisk := change.Device.(*types.VirtualDisk)
		if isDisk = isDisk && change.Operation == types.VirtualDeviceConfigSpecOperationEdit; isDisk {
			edits = append(edits, disk)
		}
		return isDisk
	})
	return edits
}

// makeVM refuses a name that is taken, and allows one with a slash.
func (s *Server) makeVM(ctx *simulator.Context, method *simulator.Method, parent vsphere.Ref, name *string, edits []*types.VirtualDisk) types.TaskInfo {
	s.making.Lock()
	defer s.making.Unlock()
	stored, taken := vsphere.Escape(*name), false
	folder := ctx.Map.Get(parent).(*simulator.Folder)
	ctx.WithLock(folder, func() { taken = ctx.Map.FindByName(stored, folder.ChildEntity) != nil })
	if taken {
		return failed("The name '"+stored+"' already exists.", &types.DuplicateName{Name: stored, Object: parent})
	}
	*name = strings.NewReplacer("/", "_", "%", "_").Replace(*name)
	info := simulate(ctx, method)
	if info.Error != nil {
		return info
	}
	vm := ctx.Map.Get(info.Result.(vsphere.Ref)).(*simulator.VirtualMachine)
	ctx.WithLock(vm, func() {
		vm.Name, vm.Config.Name = stored, stored
		for _, edit := range edits {
			disk := object.VirtualDeviceList(vm.Config.Hardware.Device).FindByKey(edit.Key).(*types.VirtualDisk)
			disk.CapacityInKB, disk.CapacityInBytes = edit.CapacityInKB, edit.CapacityInKB*1024
			disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo).DiskMode = edit.Backing.(*types.VirtualDiskFlatVer2BackingInfo).DiskMode
		}
	})
	return info
}
