package nic

import (
	"cmp"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// attachedTo is the network that a NIC is on, or nil if that is gone or hidden.
func attachedTo(target change.Target, card *types.VirtualEthernetCard) *inventory.Entity {
	networks := target.Inventory.Resolve(target.VM.Network)
	return lists.First(networks, func(network *inventory.Entity) bool { return backs(network, card) })
}

// backs reports whether a NIC is on a network. NSX can show one segment as a portgroup and as an opaque network.
func backs(network *inventory.Entity, card *types.VirtualEthernetCard) bool {
	switch backing := card.Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		return !network.Is(vsphere.KindPortgroup, vsphere.KindOpaque) && vsphere.SameName(backing.DeviceName, network.Name)
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		return network.Is(vsphere.KindPortgroup) && inventory.Key.Of(network) == backing.Port.PortgroupKey
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		return inventory.LogicalSwitch.Of(network) != "" && inventory.LogicalSwitch.Of(network) == backing.OpaqueNetworkId
	}
	return false
}

func sameNetwork(a, b *inventory.Entity) bool {
	return a == b || inventory.LogicalSwitch.Of(a) != "" && inventory.LogicalSwitch.Of(a) == inventory.LogicalSwitch.Of(b)
}

// leavePort drops what ties a NIC to one port, so that vSphere gives it a free one.
func leavePort(card *types.VirtualEthernetCard) {
	if card.ExternalId != "" {
		card.ExternalId = vsphere.Blank
	}
	if old, ok := card.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); ok && old.Port.PortgroupKey != "" {
		card.Backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{
			Port: types.DistributedVirtualSwitchPortConnection{SwitchUuid: old.Port.SwitchUuid, PortgroupKey: old.Port.PortgroupKey},
		}
	}
}

// attach puts a NIC on a network.
func attach(inv *inventory.Inventory, card *types.VirtualEthernetCard, network *inventory.Entity) {
	leavePort(card)
	card.SubnetId = ""
	switch {
	case network == nil:
	case network.Is(vsphere.KindPortgroup):
		card.Backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{
			Port: types.DistributedVirtualSwitchPortConnection{
				SwitchUuid: inventory.UUID.Of(inv.SwitchOf(network)), PortgroupKey: inventory.Key.Of(network),
			},
		}
	case network.Is(vsphere.KindOpaque):
		card.Backing = &types.VirtualEthernetCardOpaqueNetworkBackingInfo{
			OpaqueNetworkId:   inventory.LogicalSwitch.Of(network),
			OpaqueNetworkType: cmp.Or(inventory.OpaqueType.Of(network), "nsx.LogicalSwitch"),
		}
	default:
		backing := &types.VirtualEthernetCardNetworkBackingInfo{Network: &network.Ref}
		backing.DeviceName = network.Label()
		card.Backing = backing
	}
}

// OnOpaqueNetwork reports whether a device change is for a NIC on an NSX network.
func OnOpaqueNetwork(planned types.BaseVirtualDeviceConfigSpec) bool {
	_, opaque := planned.GetVirtualDeviceConfigSpec().Device.GetVirtualDevice().Backing.(*types.VirtualEthernetCardOpaqueNetworkBackingInfo)
	return opaque
}
