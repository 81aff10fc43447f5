package guest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

// attachedTo is the network that a NIC is on, or nil if that is gone or hidden.
func (p *planner) attachedTo(nic *types.VirtualEthernetCard) *vsphere.Entity {
	for _, network := range p.seen.inventory.Resolve(p.vm.Network) {
		if backs(network, nic) {
			return network
		}
	}
	return nil
}

// backs reports whether a NIC is on a network. NSX can show one segment as a portgroup and as an opaque network.
func backs(network *vsphere.Entity, nic *types.VirtualEthernetCard) bool {
	switch backing := nic.Backing.(type) {
	case *types.VirtualEthernetCardNetworkBackingInfo:
		return !network.Is(vsphere.KindPortgroup, vsphere.KindOpaque) && vsphere.Spells(backing.DeviceName, network.Name)
	case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
		return network.Is(vsphere.KindPortgroup) && network.Key == backing.Port.PortgroupKey
	case *types.VirtualEthernetCardOpaqueNetworkBackingInfo:
		return network.LogicalSwitch != "" && network.LogicalSwitch == backing.OpaqueNetworkId
	}
	return false
}

func sameNetwork(a, b *vsphere.Entity) bool {
	return a == b || a != nil && b != nil && a.LogicalSwitch != "" && a.LogicalSwitch == b.LogicalSwitch
}

// fits reports whether a network has the entry's name and VLAN. Only a portgroup shows its VLAN.
func (n *Network) fits(network *vsphere.Entity) bool {
	if n.Name != "" && !vsphere.Spells(n.Name, network.Name) {
		return false
	}
	if n.VLAN == "" || vsphere.Spells(n.VLAN, network.Name) || n.Name != "" && !network.Is(vsphere.KindPortgroup) {
		return true
	}
	id, err := strconv.Atoi(n.VLAN)
	return err == nil && network.VLAN != nil && int(*network.VLAN) == id
}

func (p *planner) switchOf(network *vsphere.Entity) *vsphere.Entity {
	return p.seen.inventory.Get(&network.Switch)
}

func (p *planner) onSwitch(wanted *Network, network *vsphere.Entity) bool {
	parent := p.switchOf(network)
	return wanted.Switch == "" || parent != nil && vsphere.Spells(wanted.Switch, parent.Name)
}

// chooseNetwork keeps a NIC on the network that it has if that will do. Otherwise it picks one in the
// datacenter. It returns nil if it has refused the entry, or cannot decide yet.
func (p *planner) chooseNetwork(option string, wanted *Network, current *vsphere.Entity) *vsphere.Entity {
	suits := current != nil && wanted.fits(current) && p.onSwitch(wanted, current)
	moves := p.origin != existingVM || p.planned(opRelocate)
	if suits && !moves {
		return current
	}
	reach := p.reach()
	if reach == nil {
		if suits {
			return current
		}
		return nil
	}
	var all []*vsphere.Entity
	if datacenter := p.seen.inventory.Enclosing(reach, vsphere.KindDatacenter); datacenter != nil {
		all = p.seen.inventory.Resolve(datacenter.Networks)
	}
	matches := keep(all, wanted.fits)
	if slices.ContainsFunc(matches, func(network *vsphere.Entity) bool { return network.Is(vsphere.KindPortgroup) }) {
		matches = keep(matches, func(network *vsphere.Entity) bool { return p.onSwitch(wanted, network) })
	} else if len(matches) > 0 && (wanted.Switch != "" || wanted.VLAN != "" && wanted.Name != "") {
		p.warn("%s is not a distributed portgroup, so its dvswitch_name and vlan have no effect.", option)
	}
	reached := func(network *vsphere.Entity) bool { return slices.Contains(reach.Networks, network.Ref) }
	switch matches = prefer(matches, reached); {
	case suits && slices.Contains(matches, current):
		return current
	case len(matches) == 0:
		p.refuse(option, "matches no network in %s, with %s%s", p.site.datacenter.Label(), wanted.words(), nearestNetwork(wanted, all))
	case slices.ContainsFunc(matches, func(other *vsphere.Entity) bool { return !sameNetwork(other, matches[0]) }):
		p.refuse(option, "could be any of %s; say which with name or dvswitch_name", listed(matches, p.networkWords))
	case matches[0].Is(vsphere.KindPortgroup) && p.switchOf(matches[0]) == nil:
		p.refuse(option, "is on a distributed switch that this user cannot see; that takes the read-only role on the switch")
	case reached(matches[0]):
		return matches[0]
	case matches[0].Is(vsphere.KindPortgroup):
		p.refuse(option, "is %s, which %s does not reach", p.networkWords(matches[0]), reach.Label())
	default:
		// vSphere accepts this, and the NIC works once the host has the network.
		p.warn("%s is %s, which %s does not list among its networks.", option, matches[0].Label(), reach.Label())
		return matches[0]
	}
	return nil
}

func (n *Network) words() (text string) {
	for _, part := range [][2]string{{"name", n.Name}, {"vlan", n.VLAN}, {"dvswitch_name", n.Switch}} {
		if part[1] != "" && text != "" {
			text += " and "
		}
		if part[1] != "" {
			text += part[0] + " " + part[1]
		}
	}
	return text
}

func nearestNetwork(wanted *Network, networks []*vsphere.Entity) string {
	names := make([]string, len(networks))
	for i, network := range networks {
		names[i] = network.Label()
	}
	if nearest := ansible.Nearest(wanted.Name, names); wanted.Name != "" && nearest != "" && nearest != wanted.Name {
		return " (the nearest name is " + nearest + ")"
	}
	return ""
}

func (p *planner) networkWords(network *vsphere.Entity) string {
	if network == nil {
		return "an unknown network"
	}
	if parent := p.switchOf(network); parent != nil {
		return network.Label() + " on " + parent.Label()
	}
	return network.Label()
}

// attach puts a NIC on a network.
func (p *planner) attach(nic *types.VirtualEthernetCard, network *vsphere.Entity) {
	// These two tie a NIC to a port of its old network.
	nic.ExternalId, nic.SubnetId = "", ""
	switch {
	case network == nil:
	case network.Is(vsphere.KindPortgroup):
		nic.Backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{
			Port: types.DistributedVirtualSwitchPortConnection{SwitchUuid: p.switchOf(network).UUID, PortgroupKey: network.Key},
		}
	case network.Is(vsphere.KindOpaque):
		nic.Backing = &types.VirtualEthernetCardOpaqueNetworkBackingInfo{
			OpaqueNetworkId: network.LogicalSwitch, OpaqueNetworkType: cmp.Or(network.OpaqueType, "nsx.LogicalSwitch"),
		}
	default:
		backing := &types.VirtualEthernetCardNetworkBackingInfo{Network: &network.Ref}
		backing.DeviceName = network.Label()
		nic.Backing = backing
	}
}

func onOpaqueNetwork(change types.BaseVirtualDeviceConfigSpec) bool {
	_, opaque := change.GetVirtualDeviceConfigSpec().Device.GetVirtualDevice().Backing.(*types.VirtualEthernetCardOpaqueNetworkBackingInfo)
	return opaque
}
