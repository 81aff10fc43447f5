package nic

import (
	"cmp"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/device"
)

// Facts describes one NIC.
type Facts struct {
	Label          string  `json:"label" doc:"Its label."`
	MAC            *string `json:"mac_address" doc:"Its address. In check mode, null if vSphere is yet to pick one."`
	Unit           *int32  `json:"unit_number" doc:"Its PCI unit, from 7 up."`
	DeviceType     string  `json:"device_type" doc:"Its model."`
	NetworkName    *string `json:"network_name" doc:"Its network. For an NSX opaque network, the id."`
	Switch         string  `json:"switch,omitempty" returned:"when the user may read the switch, or for a standard one the host" doc:"The network's switch. For an NSX opaque network, its type."`
	VLAN           **int32 `json:"vlan_id,omitempty" returned:"for a standard network" doc:"The network's VLAN id. It is null if the VM's host has no such network, or the user may not read the host."`
	Connected      bool    `json:"connected" doc:"Whether it is connected."`
	StartConnected bool    `json:"start_connected" doc:"Whether it connects at power-on."`
	GuestControl   bool    `json:"allow_guest_ctl" doc:"Whether the guest may connect and disconnect it."`
	WakeOnLAN      *bool   `json:"wake_onlan" doc:"Whether it can wake the guest."`

	GuestMTU         *bool  `json:"allow_guest_os_mtu_change,omitempty" returned:"for sriov" doc:"Whether the guest may change the MTU."`
	PhysicalFunction string `json:"physical_function_backing,omitempty" returned:"for sriov, when it has one" doc:"The PCI id of the host's adapter."`
	VirtualFunction  string `json:"virtual_function_backing,omitempty" returned:"for sriov, when it has one" doc:"The PCI id of the virtual function."`
	Protocol         string `json:"device_protocol,omitempty" returned:"for pvrdma, when it has one" doc:"The RDMA protocol."`

	OlderMAC  *string `json:"mac_addr,omitempty" returned:"with gather_network_info" doc:"The same as mac_address."`
	OlderName *string `json:"name,omitempty" returned:"with gather_network_info" doc:"The same as network_name."`
}

// FactsOf describes the NICs in the order of their addresses.
func FactsOf(inv *inventory.Inventory, devices device.List) []Facts {
	all, networks := []Facts{}, inv.All(vsphere.KindPortgroup, vsphere.KindNetwork)
	for _, card := range device.NICs(devices) {
		base := card.GetVirtualEthernetCard()
		connection := optional.ValueOr(base.Connectable, types.VirtualDeviceConnectInfo{})
		facts := Facts{
			Label: labelOf(card), MAC: optional.Given(base.MacAddress), Unit: base.UnitNumber, DeviceType: modelOf(card), WakeOnLAN: base.WakeOnLanEnabled,
			Connected: connection.Connected, StartConnected: connection.StartConnected, GuestControl: connection.AllowGuestControl,
		}
		facts.addNetwork(inv, networks, base)
		facts.addModel(card)
		all = append(all, facts)
	}
	slices.SortStableFunc(all, func(a, b Facts) int { return cmp.Compare(optional.ValueOr(a.MAC, ""), optional.ValueOr(b.MAC, "")) })
	return all
}

func (f *Facts) addNetwork(inv *inventory.Inventory, networks []*inventory.Entity, card *types.VirtualEthernetCard) {
	var network *inventory.Entity
	switch backing := card.Backing.(type) {
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		f.NetworkName, f.Switch = &backing.OpaqueNetworkId, backing.OpaqueNetworkType
	case *types.VirtualEthernetCardNetworkBackingInfo:
		f.NetworkName, network = &backing.DeviceName, inv.Get(backing.Network)
		f.VLAN = new(inventory.VLAN.Of(network))
	default:
		network = lists.First(networks, func(network *inventory.Entity) bool { return backs(network, card) })
	}
	if network != nil {
		f.NetworkName, f.Switch = new(network.Label()), inv.SwitchOf(network).Label()
	}
}

func (f *Facts) addModel(card device.NIC) {
	switch card := card.(type) {
	case *types.VirtualVmxnet3Vrdma:
		f.Protocol = card.DeviceProtocol
	case *types.VirtualSriovEthernetCard:
		var none types.VirtualPCIPassthroughDeviceBackingInfo
		functions := optional.ValueOr(card.SriovBacking, types.VirtualSriovEthernetCardSriovBackingInfo{})
		f.GuestMTU = new(optional.IsTrue(card.AllowGuestOSMtuChange))
		f.PhysicalFunction, f.VirtualFunction = optional.ValueOr(functions.PhysicalFunctionBacking, none).Id, optional.ValueOr(functions.VirtualFunctionBacking, none).Id
	}
}
