package nic

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
	"settle/pkg/vsphere/internal/device"
)

const (
	modelSRIOV = "sriov"
	// lastUnit is the PCI unit of the tenth NIC.
	lastUnit = 16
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
		if !device.IsSRIOV(card) {
			last = card.GetVirtualEthernetCard()
		}
	}
	for i, card := range matched {
		wanted := &want.Networks[i]
		if card != nil {
			e.edit(Option(i), wanted, card)
			continue
		}
		added := e.add(i, wanted, last)
		if wanted.DeviceType != modelSRIOV {
			last = added
		}
	}
	return e.Set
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
	case "pvrdma":
		return &types.VirtualVmxnet3Vrdma{}
	case modelSRIOV:
		return &types.VirtualSriovEthernetCard{}
	}
	return &types.VirtualVmxnet3{}
}

// add puts the NIC after the last one. vSphere would fill a gap, and so shift the positions of the others.
func (e *editor) add(index int, wanted *Network, last *types.VirtualEthernetCard) *types.VirtualEthernetCard {
	option, card := Option(index), newCard(wanted.DeviceType)
	base, network := card.GetVirtualEthernetCard(), e.chooseNetwork(option, wanted, nil)
	attach(e.target.Inventory, base, network)
	base.DeviceInfo = &types.Description{Label: fmt.Sprintf("Network Adapter %d", index+1), Summary: network.Label()}
	base.AddressType, base.WakeOnLanEnabled = string(types.VirtualEthernetCardMacTypeGenerated), new(change.ValueOr(wanted.WakeOnLAN, true))
	if wanted.MAC != "" {
		setMAC(base, wanted.MAC)
	}
	base.Connectable = &types.VirtualDeviceConnectInfo{
		StartConnected: change.ValueOr(wanted.StartConnected, true), AllowGuestControl: change.ValueOr(wanted.AllowGuestControl, true),
		Connected: change.ValueOr(wanted.Connected, true) && e.target.Power == change.On,
	}
	if passthrough, is := card.(*types.VirtualSriovEthernetCard); is {
		e.NeedOff(e.target, option)
		passthrough.AllowGuestOSMtuChange = new(change.ValueOr(wanted.GuestMTU, true))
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
	return base
}

func setMAC(card *types.VirtualEthernetCard, address MAC) {
	card.AddressType, card.MacAddress = string(types.VirtualEthernetCardMacTypeManual), string(address)
}

func (e *editor) edit(option string, wanted *Network, card device.NIC) {
	if wanted.DeviceType != "" && vsphere.Method(newCard(wanted.DeviceType)) != vsphere.Method(card) {
		e.Refuse(option+".device_type", "is %s but the NIC is a %s, and a NIC's model cannot change", wanted.DeviceType, vsphere.Method(card))
	}
	edited, before := device.Copy(card), len(e.Differences)
	base := edited.GetVirtualEthernetCard()
	e.editNetwork(option, wanted, base)
	if change.Differs(&e.Set, option+".mac", change.Given(string(wanted.MAC)), strings.ToLower(base.MacAddress)) {
		e.NeedOff(e.target, option+".mac")
		setMAC(base, wanted.MAC)
	}
	if change.Differs(&e.Set, option+".wake_on_lan", wanted.WakeOnLAN, change.IsTrue(base.WakeOnLanEnabled)) {
		base.WakeOnLanEnabled = wanted.WakeOnLAN
	}
	e.editConnection(option, wanted, base)
	if passthrough, is := edited.(*types.VirtualSriovEthernetCard); is {
		e.editSRIOV(option, wanted, passthrough)
	} else {
		e.warnOfSRIOVKeys(option, wanted)
	}
	if len(e.Differences) == before {
		return
	}
	if e.target.Origin == change.CloneSource {
		// The source holds its port, and a clone that asks for the same one is refused.
		leavePort(base)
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
		if change.Differs(&e.Set, option+name, wanted, *current) {
			*current = *wanted
		}
	}
	apply(".start_connected", wanted.StartConnected, &card.Connectable.StartConnected)
	apply(".allow_guest_control", wanted.AllowGuestControl, &card.Connectable.AllowGuestControl)
	if e.target.Power == change.On {
		apply(".connected", wanted.Connected, &card.Connectable.Connected)
	}
}
