package nic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

const (
	modelSRIOV = "sriov"
	modelRDMA  = "pvrdma"
	// firstUnit and lastUnit are the PCI units of the first NIC and the tenth.
	firstUnit, lastUnit = 7, 16
	// mostNICs leaves out SR-IOV NICs, which have slots of their own.
	mostNICs = 10
)

// Options are what decides on a VM's NICs.
type Options struct {
	Networks []Network
	// Moves says that an earlier write moves the VM, so that its NICs may have to change to networks that it reaches there.
	Moves bool
	// Staged says that a guest customization is pending or running, and WaitsForCustomization that the run waits for its end.
	Staged, WaitsForCustomization bool
}

type editor struct {
	*device.Editor
	want   Options
	target change.Target
}

// Plan adds and edits NICs, and never removes one. It takes the device changes that come earlier in the same
// reconfiguration, and returns only its own.
func Plan(want Options, target change.Target, earlier device.Changes) change.Set {
	if want.Staged {
		return planDuringCustomization(want, target, earlier)
	}
	if len(want.Networks) == 0 {
		return change.Set{}
	}
	e := &editor{device.NewEditor(target, earlier), want, target}
	cards := device.NICs(target.Config.Hardware.Device)
	matched, unlisted := Match(want.Networks, target.Config.Hardware.Device)
	if len(unlisted) > 0 {
		e.Refuse("networks", "has no entry for %d of the %d NICs, and none is ever removed; list them all", len(unlisted), len(cards))
		return e.Set
	}
	if count := countPlain(want.Networks, matched); count > mostNICs {
		e.Refuse("networks", "has %d NICs, and a VM takes at most %d", count, mostNICs)
		return e.Set
	}
	var last *types.VirtualEthernetCard
	for _, card := range cards {
		if !device.IsSRIOV(card) && (last == nil || slotRank(card) >= slotRank(last)) {
			last = card.GetVirtualEthernetCard()
		}
	}
	for i, card := range matched {
		wanted := &want.Networks[i]
		if card != nil {
			before := len(e.Differences)
			e.save(e.edit(Option(i), wanted, card), before)
			continue
		}
		added := e.add(Option(i), wanted, last).GetVirtualEthernetCard()
		added.DeviceInfo.GetDescription().Label = fmt.Sprintf("Network Adapter %d", i+1)
		if wanted.DeviceType != modelSRIOV {
			last = added
		}
	}
	return e.Set
}

func models() []string {
	return []string{"vmxnet3", "vmxnet2", "e1000", "e1000e", "pcnet32", modelSRIOV, modelRDMA}
}

func newCard(model string) device.NIC {
	switch model {
	case "vmxnet2":
		return &types.VirtualVmxnet2{}
	case "e1000":
		return &types.VirtualE1000{}
	case "e1000e":
		return &types.VirtualE1000e{}
	case "pcnet32":
		return &types.VirtualPCNet32{}
	case modelRDMA:
		return &types.VirtualVmxnet3Vrdma{}
	case modelSRIOV:
		return &types.VirtualSriovEthernetCard{}
	}
	return &types.VirtualVmxnet3{}
}

// modelOf names a NIC's model as the options do.
func modelOf(card device.NIC) string {
	i := slices.IndexFunc(models(), func(model string) bool { return vsphere.TypeName(newCard(model)) == vsphere.TypeName(card) })
	if i < 0 {
		return strings.ToLower(strings.TrimPrefix(vsphere.TypeName(card), "Virtual"))
	}
	return models()[i]
}

// add puts the NIC in the slot after the last one. vSphere would fill a gap, and so shift the others in the guest.
func (e *editor) add(option string, wanted *Network, last *types.VirtualEthernetCard) device.NIC {
	card := newCard(wanted.DeviceType)
	base, network := card.GetVirtualEthernetCard(), e.chooseNetwork(option, wanted, nil)
	attach(e.target.Inventory, base, network)
	base.DeviceInfo = &types.Description{Summary: network.Label()}
	base.AddressType, base.WakeOnLanEnabled = string(types.VirtualEthernetCardMacTypeGenerated), new(optional.ValueOr(wanted.WakeOnLAN, true))
	if wanted.MAC != "" {
		setMAC(base, wanted.MAC)
	}
	base.Connectable = &types.VirtualDeviceConnectInfo{
		StartConnected: optional.ValueOr(wanted.StartConnected, true), AllowGuestControl: optional.ValueOr(wanted.AllowGuestControl, true),
		Connected: optional.ValueOr(wanted.Connected, true) && e.target.Power == change.On,
	}
	if passthrough, is := card.(*types.VirtualSriovEthernetCard); is {
		e.NeedOff(e.target, option)
		passthrough.AllowGuestOSMtuChange = new(optional.ValueOr(wanted.GuestMTU, true))
		passthrough.SriovBacking = withFunctions(nil, wanted)
	} else {
		e.warnOfSRIOVKeys(option, wanted)
	}
	if !device.IsSRIOV(card) && last != nil && last.UnitNumber != nil {
		base.ControllerKey, base.UnitNumber = last.ControllerKey, new(*last.UnitNumber+1)
		if *base.UnitNumber > lastUnit {
			e.Refuse(option, "has no free slot after the last NIC")
		}
	}
	e.Differ(option, nil, cmp.Or(wanted.DeviceType, "vmxnet3")+" NIC on "+e.networkWords(network))
	e.AddDevice(card.(types.BaseVirtualDevice))
	return card
}

func setMAC(card *types.VirtualEthernetCard, address MAC) {
	card.AddressType, card.MacAddress = string(types.VirtualEthernetCardMacTypeManual), string(address)
}

// edit returns a copy of the NIC that meets the entry.
func (e *editor) edit(option string, wanted *Network, card device.NIC) device.NIC {
	if wanted.DeviceType != "" && vsphere.TypeName(newCard(wanted.DeviceType)) != vsphere.TypeName(card) {
		e.Refuse(option+".device_type", "is %s but the NIC is a %s, and a NIC's model cannot change", wanted.DeviceType, vsphere.TypeName(card))
	}
	edited := device.Copy(card)
	base := edited.GetVirtualEthernetCard()
	if wanted.namesNetwork() {
		e.editNetwork(option, wanted, base)
	}
	if plan.Differs(&e.Differences, option+".mac", optional.Given(string(wanted.MAC)), strings.ToLower(base.MacAddress)) {
		e.NeedOff(e.target, option+".mac")
		setMAC(base, wanted.MAC)
	}
	if plan.Differs(&e.Differences, option+".wake_on_lan", wanted.WakeOnLAN, optional.IsTrue(base.WakeOnLanEnabled)) {
		base.WakeOnLanEnabled = wanted.WakeOnLAN
	}
	e.editConnection(option, wanted, base)
	if passthrough, is := edited.(*types.VirtualSriovEthernetCard); is {
		e.editSRIOV(option, wanted, passthrough)
	} else {
		e.warnOfSRIOVKeys(option, wanted)
	}
	return edited
}

// save sends an edited NIC, unless there are no more differences than before the edit.
func (e *editor) save(edited device.NIC, before int) {
	if len(e.Differences) == before {
		return
	}
	if e.target.Origin == change.CloneSource {
		// The source holds its port, and a clone that asks for the same one is refused.
		leavePort(edited.GetVirtualEthernetCard())
	}
	e.EditDevice(edited.(types.BaseVirtualDevice))
}

func (e *editor) editNetwork(option string, wanted *Network, card *types.VirtualEthernetCard) {
	current := attachedTo(e.target, card)
	network := e.chooseNetwork(option, wanted, current)
	if network == nil || !sameNetwork(network, current) && !backs(network, card) {
		e.Differ(option+".name", e.networkWords(current), e.networkWords(network))
		attach(e.target.Inventory, card, network)
	}
}

func (e *editor) editConnection(option string, wanted *Network, card *types.VirtualEthernetCard) {
	card.Connectable = new(device.Connection(card, e.target.Power))
	apply := func(name string, wanted, current *bool) {
		if plan.Differs(&e.Differences, option+name, wanted, *current) {
			*current = *wanted
		}
	}
	apply(".start_connected", wanted.StartConnected, &card.Connectable.StartConnected)
	apply(".allow_guest_control", wanted.AllowGuestControl, &card.Connectable.AllowGuestControl)
	if e.target.Power == change.On {
		apply(".connected", wanted.Connected, &card.Connectable.Connected)
	}
}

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
