package vm

import (
	"fmt"
	"net/netip"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
)

// UsableAddress is the guest's main address, or if that is link-local, another one of its NICs, or else "".
func UsableAddress(guest *types.GuestInfo) string {
	if guest.IpAddress == "" {
		return ""
	}
	candidates := []string{guest.IpAddress}
	for _, card := range guest.Net {
		if card.DeviceConfigId > 0 {
			candidates = append(candidates, card.IpAddress...)
		}
	}
	for _, candidate := range candidates {
		if address, err := netip.ParseAddr(candidate); err == nil && address.IsGlobalUnicast() {
			return candidate
		}
	}
	return ""
}

// ConnectionWords says why a VM cannot be worked with, such as "orphaned".
func ConnectionWords(vm *vsphere.VM) string {
	if state := vm.Runtime.ConnectionState; state != "" && state != types.VirtualMachineConnectionStateConnected {
		return string(state)
	}
	return "inaccessible"
}

// StaleWords is the warning for a VM that vSphere has lost touch with.
func StaleWords(vm *vsphere.VM) string {
	return fmt.Sprintf("The VM is %s, so its power state and its settings are those that vSphere last saw.", vmread.OutOfTouch(vm))
}

// Devices gives the VM's devices to a task that only reads them. It warns if they may be out of date.
func (f *Found) Devices(warn func(format string, args ...any)) ([]types.BaseVirtualDevice, error) {
	if f.VM.Config == nil {
		return nil, fmt.Errorf("the devices of %s are unknown: it is still being created, or it is %s", Label(&f.Identity), ConnectionWords(f.VM))
	}
	if vmread.OutOfTouch(f.VM) != "" {
		warn("%s", StaleWords(f.VM))
	}
	return f.VM.Config.Hardware.Device, nil
}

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
