package guest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

const (
	modelSRIOV = "sriov"
	// lastNICUnit is the PCI unit of the tenth NIC.
	lastNICUnit = 16
	// mostNICs leaves out SR-IOV NICs, which have slots of their own.
	mostNICs = 10
)

type nic = types.BaseVirtualEthernetCard

func newNIC(model string) nic {
	switch model {
	case "vmxnet2":
		return &types.VirtualVmxnet2{}
	case "e1000":
		return &types.VirtualE1000{}
	case "e1000e":
		return &types.VirtualE1000e{}
	case "pcnet32":
		return &types.VirtualPCNet32{}
	case "pvrdma":
		return &types.VirtualVmxnet3Vrdma{}
	case modelSRIOV:
		return &types.VirtualSriovEthernetCard{}
	}
	return &types.VirtualVmxnet3{}
}

func isSRIOV(card nic) bool {
	_, is := card.(*types.VirtualSriovEthernetCard)
	return is
}

// nicsInOrder is the order that positions count in. SR-IOV NICs come last, and their units count down.
func nicsInOrder(devices []types.BaseVirtualDevice) []nic {
	rank := func(card nic) int32 {
		unit := valueOr(card.GetVirtualEthernetCard().UnitNumber, 0)
		if isSRIOV(card) {
			return 1000 - unit
		}
		return unit
	}
	cards := devicesOf[nic](devices)
	slices.SortStableFunc(cards, func(a, b nic) int { return cmp.Compare(rank(a), rank(b)) })
	return cards
}

// matchNICs gives each entry its NIC, or nil for a new one. SR-IOV NICs have slots of their own,
// so an entry for one counts only among those.
func matchNICs(wanted []Network, cards []nic) (matched, unlisted []nic) {
	matched, unlisted = make([]nic, len(wanted)), slices.Clone(cards)
	for i, entry := range wanted {
		j := slices.IndexFunc(unlisted, func(card nic) bool {
			if entry.DeviceType == "" && slices.ContainsFunc(wanted[i:], func(later Network) bool { return later.DeviceType == modelSRIOV }) {
				return !isSRIOV(card)
			}
			return entry.DeviceType == "" || isSRIOV(card) == (entry.DeviceType == modelSRIOV)
		})
		if j >= 0 {
			matched[i] = unlisted[j]
			unlisted = slices.Delete(unlisted, j, j+1)
		}
	}
	return matched, unlisted
}

func networkOption(index int) string {
	return fmt.Sprintf("networks[%d]", index)
}

func (p *planner) nics() {
	if len(p.want.Networks) == 0 {
		return
	}
	cards := nicsInOrder(p.config.Hardware.Device)
	matched, unlisted := matchNICs(p.want.Networks, cards)
	if len(unlisted) > 0 {
		p.refuse("networks", "has no entry for %d of the %d NICs, and none is ever removed; list them all", len(unlisted), len(cards))
		return
	}
	if count := countPlainNICs(p.want.Networks, matched); count > mostNICs {
		p.refuse("networks", "has %d NICs, and a VM takes at most %d", count, mostNICs)
		return
	}
	var last *types.VirtualEthernetCard
	for _, card := range cards {
		if !isSRIOV(card) {
			last = card.GetVirtualEthernetCard()
		}
	}
	for i, card := range matched {
		wanted := &p.want.Networks[i]
		if card != nil {
			p.editNIC(networkOption(i), wanted, card)
		} else if added := p.addNIC(i, wanted, last); wanted.DeviceType != modelSRIOV {
			last = added
		}
	}
}

// countPlainNICs counts the entries that are not for SR-IOV NICs.
func countPlainNICs(wanted []Network, matched []nic) (count int) {
	for i, entry := range wanted {
		if entry.DeviceType != modelSRIOV && !isSRIOV(matched[i]) {
			count++
		}
	}
	return count
}

// addNIC puts the NIC after the last one. vSphere would fill a gap, and so shift the positions of the others.
func (p *planner) addNIC(index int, wanted *Network, last *types.VirtualEthernetCard) *types.VirtualEthernetCard {
	option, card := networkOption(index), newNIC(wanted.DeviceType)
	base, network := card.GetVirtualEthernetCard(), p.chooseNetwork(option, wanted, nil)
	p.attach(base, network)
	base.DeviceInfo = &types.Description{Label: fmt.Sprintf("Network Adapter %d", index+1), Summary: network.Label()}
	base.AddressType, base.WakeOnLanEnabled = string(types.VirtualEthernetCardMacTypeGenerated), new(valueOr(wanted.WakeOnLAN, true))
	if wanted.MAC != "" {
		base.AddressType, base.MacAddress = string(types.VirtualEthernetCardMacTypeManual), string(wanted.MAC)
	}
	base.Connectable = &types.VirtualDeviceConnectInfo{
		StartConnected: valueOr(wanted.StartConnected, true), AllowGuestControl: valueOr(wanted.AllowGuestControl, true),
		Connected: valueOr(wanted.Connected, true) && p.power == powerOn,
	}
	if passthrough, is := card.(*types.VirtualSriovEthernetCard); is {
		p.needOff(option)
		passthrough.AllowGuestOSMtuChange = new(valueOr(wanted.GuestMTU, true))
		passthrough.SriovBacking = withFunctions(nil, wanted)
	} else {
		p.warnOfSRIOVKeys(option, wanted)
	}
	if !isSRIOV(card) && last != nil && last.UnitNumber != nil {
		base.ControllerKey, base.UnitNumber = last.ControllerKey, new(*last.UnitNumber+1)
		if *base.UnitNumber > lastNICUnit {
			p.refuse(option, "has no free slot after the last NIC")
		}
	}
	p.differ(option, nil, cmp.Or(wanted.DeviceType, "vmxnet3")+" NIC on "+p.networkWords(network))
	p.addDevice(card.(types.BaseVirtualDevice))
	return base
}

func (p *planner) editNIC(option string, wanted *Network, card nic) {
	if wanted.DeviceType != "" && vsphere.Method(newNIC(wanted.DeviceType)) != vsphere.Method(card) {
		p.refuse(option+".device_type", "is %s but the NIC is a %s, and a NIC's model cannot change", wanted.DeviceType, vsphere.Method(card))
	}
	edited, before := copyOf(card), len(p.unclaimed)
	base := edited.GetVirtualEthernetCard()
	current := p.attachedTo(base)
	if network := p.chooseNetwork(option, wanted, current); network == nil || !sameNetwork(network, current) && !backs(network, base) {
		p.differ(option+".name", p.networkWords(current), p.networkWords(network))
		p.attach(base, network)
	}
	if differs(p, option+".mac", given(string(wanted.MAC)), strings.ToLower(base.MacAddress)) {
		p.needOff(option + ".mac")
		base.AddressType, base.MacAddress = string(types.VirtualEthernetCardMacTypeManual), string(wanted.MAC)
	}
	if differs(p, option+".wake_on_lan", wanted.WakeOnLAN, isTrue(base.WakeOnLanEnabled)) {
		base.WakeOnLanEnabled = wanted.WakeOnLAN
	}
	base.Connectable = new(p.connection(base))
	flip := func(name string, wanted, current *bool) {
		if differs(p, option+name, wanted, *current) {
			*current = *wanted
		}
	}
	flip(".start_connected", wanted.StartConnected, &base.Connectable.StartConnected)
	flip(".allow_guest_control", wanted.AllowGuestControl, &base.Connectable.AllowGuestControl)
	if p.power == powerOn {
		flip(".connected", wanted.Connected, &base.Connectable.Connected)
	}
	if passthrough, is := edited.(*types.VirtualSriovEthernetCard); is {
		p.editSRIOV(option, wanted, passthrough)
	} else {
		p.warnOfSRIOVKeys(option, wanted)
	}
	if len(p.unclaimed) == before {
		return
	}
	if p.origin == cloneSource {
		// The source holds its port, and a clone that asks for the same one is refused.
		leavePort(base)
	}
	p.editDevice(edited.(types.BaseVirtualDevice))
}

func (p *planner) warnOfSRIOVKeys(option string, wanted *Network) {
	if wanted.PhysicalFunction != "" || wanted.VirtualFunction != "" || wanted.GuestMTU != nil {
		p.warn("%s is not an sriov NIC, so its function backings and allow_guest_os_mtu_change have no effect.", option)
	}
}

func (p *planner) editSRIOV(option string, wanted *Network, card *types.VirtualSriovEthernetCard) {
	now, before := valueOr(card.SriovBacking, types.VirtualSriovEthernetCardSriovBackingInfo{}), len(p.unclaimed)
	var none types.VirtualPCIPassthroughDeviceBackingInfo
	differs(p, option+".physical_function_backing", given(wanted.PhysicalFunction), valueOr(now.PhysicalFunctionBacking, none).Id)
	// vSphere shows a virtual function only while the VM runs.
	if now.VirtualFunctionBacking != nil {
		differs(p, option+".virtual_function_backing", given(wanted.VirtualFunction), now.VirtualFunctionBacking.Id)
	}
	differs(p, option+".allow_guest_os_mtu_change", wanted.GuestMTU, isTrue(card.AllowGuestOSMtuChange))
	if len(p.unclaimed) > before {
		p.needOff(option)
		card.SriovBacking, card.AllowGuestOSMtuChange = withFunctions(card.SriovBacking, wanted), cmp.Or(wanted.GuestMTU, card.AllowGuestOSMtuChange)
	}
}

func withFunctions(current *types.VirtualSriovEthernetCardSriovBackingInfo, wanted *Network) *types.VirtualSriovEthernetCardSriovBackingInfo {
	backing := valueOr(current, types.VirtualSriovEthernetCardSriovBackingInfo{})
	if wanted.PhysicalFunction != "" {
		backing.PhysicalFunctionBacking = &types.VirtualPCIPassthroughDeviceBackingInfo{Id: wanted.PhysicalFunction}
	}
	if wanted.VirtualFunction != "" {
		backing.VirtualFunctionBacking = &types.VirtualPCIPassthroughDeviceBackingInfo{Id: wanted.VirtualFunction}
	}
	return &backing
}
