package vm

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

// ToolsRun reports whether a guest, which may be nil, has VMware Tools running.
func ToolsRun(guest *types.GuestInfo) bool {
	return guest != nil && guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
}

// CustomizationPending reports whether the VM has a customization that runs at its next start.
func CustomizationPending(vm *vsphere.VM) bool {
	return vm.Config != nil && vm.Config.Tools != nil && vm.Config.Tools.PendingCustomization != ""
}

// CustomizationStatus is what vSphere reports of the guest's last customization. It is empty if there is no report.
func CustomizationStatus(vm *vsphere.VM) types.GuestInfoCustomizationStatus {
	if vm.Guest == nil || vm.Guest.CustomizationInfo == nil {
		return ""
	}
	return types.GuestInfoCustomizationStatus(vm.Guest.CustomizationInfo.CustomizationStatus)
}

// CustomizationStaged reports whether the target exists and has a customization that is pending or running.
func CustomizationStaged(target change.Target) bool {
	if target.Origin != change.Existing {
		return false
	}
	status := CustomizationStatus(target.VM)
	return CustomizationPending(target.VM) || status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_PENDING ||
		status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING && target.Power != change.Off
}
