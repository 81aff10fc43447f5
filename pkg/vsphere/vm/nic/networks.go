package nic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/placement"
)

var networkKinds = []string{vsphere.KindNetwork, vsphere.KindPortgroup, vsphere.KindOpaque}

// chooseNetwork keeps a NIC on the network that it has if that will do. Otherwise it picks one in the
// datacenter. It returns nil if it has refused the entry, or cannot decide yet.
func (e *editor) chooseNetwork(option string, wanted *Network, current *inventory.Entity) *inventory.Entity {
	suits := current != nil && wanted.fits(current) && e.onSwitch(wanted, current)
	moves := e.target.Origin != change.Existing || e.want.Moves
	if suits && !moves {
		return current
	}
	reach, set := placement.Reach(e.target)
	e.Include(set)
	if reach == nil {
		if suits {
			return current
		}
		return nil
	}
	all := placement.InDatacenter(e.target, networkKinds...)
	matches := lists.Keep(all, wanted.fits)
	stays := suits && e.reached(current)
	if !stays && slices.ContainsFunc(matches, e.hidesSwitch) && e.canAskForSwitches() {
		e.Needs.Switches = new(inventory.Browser.Of(e.target.Placement.Compute))
		return nil
	}
	if slices.ContainsFunc(matches, func(network *inventory.Entity) bool { return network.Is(vsphere.KindPortgroup) }) {
		matches = lists.Keep(matches, func(network *inventory.Entity) bool { return e.onSwitch(wanted, network) })
	} else if len(matches) > 0 {
		matches = lists.Prefer(matches, func(network *inventory.Entity) bool { return e.onSwitch(wanted, network) })
		e.warnOfStandardNetwork(option, wanted, matches[0])
	}
	matches = lists.Prefer(matches, e.reached)
	switch {
	case suits && slices.Contains(matches, current):
		return current
	case len(matches) == 0:
		e.RefuseMissing(option, "matches no network in %s, with %s%s%s", e.target.Placement.Datacenter.Label(), wanted.criteria(),
			nearestNetwork(wanted, all), e.target.Inventory.Unreadable(networkKinds...))
		return nil
	case slices.ContainsFunc(matches, func(other *inventory.Entity) bool { return !sameNetwork(other, matches[0]) }):
		e.Refuse(option, "could be any of %s; say which with %s or %s", inventory.Listed(matches, e.networkWords), wanted.keys().name, wanted.keys().onSwitch)
		return nil
	}
	return e.checkNetwork(option, matches[0])
}

func (e *editor) warnOfStandardNetwork(option string, wanted *Network, network *inventory.Entity) {
	switch {
	case e.onSwitch(wanted, network) && (wanted.VLAN == "" || wanted.Name == ""):
	case wanted.single:
		e.Warn("%s is not a distributed portgroup, so switch has no effect.", e.networkWords(network))
	default:
		e.Warn("%s is not a distributed portgroup, so its dvswitch_name and vlan have no effect.", option)
	}
}

// checkNetwork returns the network if a NIC can be put on it. Otherwise it refuses the entry and returns nil.
func (e *editor) checkNetwork(option string, network *inventory.Entity) *inventory.Entity {
	inv, reach := e.target.Inventory, e.target.Reach
	switch {
	case e.lacksID(network) && inv.Unread(&network.Ref) != nil:
		e.Refuse(option, "is %s%s", network.Label(), inv.Because(&network.Ref))
	case e.hidesSwitch(network) && e.reached(network):
		e.Refuse(option, "is %s, and this user lacks the privilege System.Read on the distributed switch of that portgroup", network.Label())
	case e.reached(network):
		return network
	case network.Is(vsphere.KindPortgroup):
		e.Refuse(option, "is %s, which %s does not reach", e.networkWords(network), reach.Label())
	default:
		// vSphere accepts this, and the NIC works once the host has the network.
		e.Warn("%s is %s, which %s does not list among its networks.", option, network.Label(), reach.Label())
		return network
	}
	return nil
}

// Fits gives a test for each entry, which says whether a network has its name and VLAN.
func Fits(networks []Network) (tests []func(*inventory.Entity) bool) {
	for i := range networks {
		tests = append(tests, networks[i].fits)
	}
	return tests
}

// fits reports whether a network has the entry's name and VLAN. A standard network shows its VLAN only once its host has been read.
func (n *Network) fits(network *inventory.Entity) bool {
	if n.Name != "" && !vsphere.SameName(n.Name, network.Name) {
		return false
	}
	if n.VLAN == "" || !n.single && vsphere.SameName(n.VLAN, network.Name) || n.Name != "" && !network.Is(vsphere.KindPortgroup) {
		return true
	}
	id, err := strconv.Atoi(n.VLAN)
	vlan := inventory.VLAN.Of(network)
	if n.single {
		vlan = cmp.Or(vlan, inventory.PrivateVLAN.Of(network))
	}
	return err == nil && vlan != nil && int(*vlan) == id
}

func (e *editor) onSwitch(wanted *Network, network *inventory.Entity) bool {
	parent := e.target.Inventory.SwitchOf(network)
	return wanted.Switch == "" || parent != nil && vsphere.SameName(wanted.Switch, parent.Name)
}

// reached reports whether the VM's host or cluster has the network.
func (e *editor) reached(network *inventory.Entity) bool {
	return slices.Contains(inventory.Networks.Of(e.target.Reach), network.Ref)
}

// hidesSwitch reports whether the network is a portgroup whose switch could not be read.
func (e *editor) hidesSwitch(network *inventory.Entity) bool {
	return network.Is(vsphere.KindPortgroup) && e.target.Inventory.SwitchOf(network) == nil
}

// lacksID reports whether something that a NIC needs to refer to the network is unknown.
func (e *editor) lacksID(network *inventory.Entity) bool {
	return e.hidesSwitch(network) || network.Is(vsphere.KindPortgroup) && inventory.Key.Of(network) == "" ||
		network.Is(vsphere.KindOpaque) && inventory.LogicalSwitch.Of(network) == ""
}

// canAskForSwitches reports whether there is still a way to learn the switches that this user may not read.
func (e *editor) canAskForSwitches() bool {
	return !e.target.SwitchesRead && inventory.Browser.Of(e.target.Placement.Compute) != vsphere.Ref{}
}

// networkKeys are the names of the options that pick a network.
type networkKeys struct{ name, vlan, onSwitch string }

func (n *Network) keys() networkKeys {
	if n.single {
		return networkKeys{"network_name", "vlan_id", "switch"}
	}
	return networkKeys{"name", "vlan", "dvswitch_name"}
}

// criteria says what the entry asks of its network, such as "name web and vlan 10".
func (n *Network) criteria() string {
	var parts []string
	keys := n.keys()
	for _, part := range [][2]string{{keys.name, n.Name}, {keys.vlan, n.VLAN}, {keys.onSwitch, n.Switch}} {
		if part[1] != "" {
			parts = append(parts, part[0]+" "+part[1])
		}
	}
	return strings.Join(parts, " and ")
}

func nearestNetwork(wanted *Network, networks []*inventory.Entity) string {
	names := lists.Map(networks, (*inventory.Entity).Label)
	if nearest := phrase.Nearest(wanted.Name, names); wanted.Name != "" && nearest != "" && nearest != wanted.Name {
		return phrase.HintAt(nearest).Aside()
	}
	return ""
}

func (e *editor) networkWords(network *inventory.Entity) string {
	if network == nil {
		return "an unknown network"
	}
	if parent := e.target.Inventory.SwitchOf(network); parent != nil {
		return network.Label() + " on " + parent.Label()
	}
	return network.Label()
}
