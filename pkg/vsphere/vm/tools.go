package vm

import "github.com/vmware/govmomi/vim25/types"

// ToolsRun reports whether a guest, which may be nil, has VMware Tools running.
func ToolsRun(guest *types.GuestInfo) bool {
	return guest != nil && guest.ToolsRunningStatus == string(types.VirtualMachineToolsRunningStatusGuestToolsRunning)
}
