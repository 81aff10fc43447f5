package vm

import (
	"fmt"
	"net/netip"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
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
