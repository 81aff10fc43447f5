package nic

import (
	"cmp"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/plan"
)

func (e *editor) warnOfSRIOVKeys(option string, wanted *Network) {
	if wanted.PhysicalFunction != "" || wanted.VirtualFunction != "" || wanted.GuestMTU != nil {
		e.Warn("%s is not an sriov NIC, so its function backings and allow_guest_os_mtu_change have no effect.", option)
	}
}

func (e *editor) editSRIOV(option string, wanted *Network, card *types.VirtualSriovEthernetCard) {
	now, before := optional.ValueOr(card.SriovBacking, types.VirtualSriovEthernetCardSriovBackingInfo{}), len(e.Differences)
	var none types.VirtualPCIPassthroughDeviceBackingInfo
	plan.Differs(&e.Differences, option+".physical_function_backing", optional.Given(wanted.PhysicalFunction), optional.ValueOr(now.PhysicalFunctionBacking, none).Id)
	// vSphere shows a virtual function only while the VM runs.
	if now.VirtualFunctionBacking != nil {
		plan.Differs(&e.Differences, option+".virtual_function_backing", optional.Given(wanted.VirtualFunction), now.VirtualFunctionBacking.Id)
	}
	plan.Differs(&e.Differences, option+".allow_guest_os_mtu_change", wanted.GuestMTU, optional.IsTrue(card.AllowGuestOSMtuChange))
	if len(e.Differences) > before {
		e.NeedOff(e.target, option)
		card.SriovBacking, card.AllowGuestOSMtuChange = withFunctions(card.SriovBacking, wanted), cmp.Or(wanted.GuestMTU, card.AllowGuestOSMtuChange)
	}
}

func withFunctions(current *types.VirtualSriovEthernetCardSriovBackingInfo, wanted *Network) *types.VirtualSriovEthernetCardSriovBackingInfo {
	backing := optional.ValueOr(current, types.VirtualSriovEthernetCardSriovBackingInfo{})
	if wanted.PhysicalFunction != "" {
		backing.PhysicalFunctionBacking = &types.VirtualPCIPassthroughDeviceBackingInfo{Id: wanted.PhysicalFunction}
	}
	if wanted.VirtualFunction != "" {
		backing.VirtualFunctionBacking = &types.VirtualPCIPassthroughDeviceBackingInfo{Id: wanted.VirtualFunction}
	}
	return &backing
}
