package guest

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

var networkKinds = []string{vsphere.KindNetwork, vsphere.KindPortgroup, vsphere.KindOpaque}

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
	return p.seen.inventory.SwitchOf(network)
}

func (p *planner) hidesSwitch(network *vsphere.Entity) bool {
	return network.Is(vsphere.KindPortgroup) && p.switchOf(network) == nil
}

// lacksID reports whether something that a NIC needs to refer to the network is unknown.
func (p *planner) lacksID(network *vsphere.Entity) bool {
	return p.hidesSwitch(network) || network.Is(vsphere.KindPortgroup) && network.Key == "" || network.Is(vsphere.KindOpaque) && network.LogicalSwitch == ""
}

// askForSwitches reports whether there is still a way to learn the switches that this user may not read.
func (p *planner) askForSwitches() bool {
	if p.seen.switchesRead || p.site.compute == nil || p.site.compute.Browser == (vsphere.Ref{}) {
		return false
	}
	p.needs.switches = &p.site.compute.Browser
	return true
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
	all := p.inDatacenter(networkKinds...)
	matches := keep(all, wanted.fits)
	reached := func(network *vsphere.Entity) bool { return slices.Contains(reach.Networks, network.Ref) }
	stays := suits && reached(current)
	if !stays && slices.ContainsFunc(matches, p.hidesSwitch) && p.askForSwitches() {
		return nil
	}
	if slices.ContainsFunc(matches, func(network *vsphere.Entity) bool { return network.Is(vsphere.KindPortgroup) }) {
		matches = keep(matches, func(network *vsphere.Entity) bool { return p.onSwitch(wanted, network) })
	} else if len(matches) > 0 && (wanted.Switch != "" || wanted.VLAN != "" && wanted.Name != "") {
		p.warn("%s is not a distributed portgroup, so its dvswitch_name and vlan have no effect.", option)
	}
	matches = prefer(matches, reached)
	switch {
	case suits && slices.Contains(matches, current):
		return current
	case len(matches) == 0:
		p.refuse(option, "matches no network in %s, with %s%s%s", p.site.datacenter.Label(), wanted.words(), nearestNetwork(wanted, all),
			unreadable(p.seen.inventory, networkKinds...))
	case slices.ContainsFunc(matches, func(other *vsphere.Entity) bool { return !sameNetwork(other, matches[0]) }):
		p.refuse(option, "could be any of %s; say which with name or dvswitch_name", listed(matches, p.networkWords))
	case p.lacksID(matches[0]) && p.seen.inventory.Unread(&matches[0].Ref) != nil:
		p.refuse(option, "is %s%s", matches[0].Label(), because(p.seen.inventory, &matches[0].Ref))
	case p.hidesSwitch(matches[0]) && reached(matches[0]):
		p.refuse(option, "is %s, and this user lacks the privilege System.Read on the distributed switch of that portgroup", matches[0].Label())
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

// leavePort drops what ties a NIC to one port, so that vSphere gives it a free one.
func leavePort(nic *types.VirtualEthernetCard) {
	if nic.ExternalId != "" {
		nic.ExternalId = vsphere.Blank
	}
	if old, ok := nic.Backing.(*types.VirtualEthernetCardDistributedVirtualPortBackingInfo); ok && old.Port.PortgroupKey != "" {
		nic.Backing = &types.VirtualEthernetCardDistributedVirtualPortBackingInfo{
			Port: types.DistributedVirtualSwitchPortConnection{SwitchUuid: old.Port.SwitchUuid, PortgroupKey: old.Port.PortgroupKey},
		}
	}
}

// attach puts a NIC on a network.
func (p *planner) attach(nic *types.VirtualEthernetCard, network *vsphere.Entity) {
	leavePort(nic)
	nic.SubnetId = ""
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
