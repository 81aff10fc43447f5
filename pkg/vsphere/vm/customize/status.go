package customize

import (
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
)

// Pending reports whether the VM has a customization that runs at its next start.
func Pending(vm *vsphere.VM) bool {
	return vm.Config != nil && vm.Config.Tools != nil && vm.Config.Tools.PendingCustomization != ""
}

// Status is what vSphere reports of the guest's last customization. It is empty if there is no report.
func Status(vm *vsphere.VM) types.GuestInfoCustomizationStatus {
	if vm.Guest == nil || vm.Guest.CustomizationInfo == nil {
		return ""
	}
	return types.GuestInfoCustomizationStatus(vm.Guest.CustomizationInfo.CustomizationStatus)
}

// Staged reports whether the target exists and has a customization that is pending or running.
func Staged(target change.Target) bool {
	if target.Origin != change.Existing {
		return false
	}
	status := Status(target.VM)
	return Pending(target.VM) || status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_PENDING ||
		status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING && target.Power != change.Off
}
