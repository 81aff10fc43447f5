package nic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/optional"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

const (
	stateAbsent = "absent"
	// theNIC takes the place of an entry's path in messages and in the diff.
	theNIC = "the NIC"
)

// Circumstances are what PlanAdapter cannot see in the target.
type Circumstances struct {
	// Staged says that a guest customization is pending or running.
	Staged bool
	// First are the VM's devices before the task changed any. They tell the NIC that force has added from those that were there.
	First device.List
}

type adapterEditor struct {
	*editor
	Circumstances
	adapter *Adapter
	cards   []device.NIC
}

// PlanAdapter adds, edits or removes one NIC.
func PlanAdapter(want *Adapter, target change.Target, circumstances Circumstances) change.Set {
	e := &adapterEditor{&editor{Editor: device.NewEditor(target, nil), target: target}, circumstances, want, device.NICs(target.Config.Hardware.Device)}
	card, ok := e.findNamed()
	switch {
	case !ok:
	case want.State == stateAbsent:
		e.removeCard(card)
	case card != nil:
		e.applyGiven(card)
	default:
		e.addUnlessOnNetwork()
	}
	for i := range e.Differences {
		e.Differences[i].Option = adapterOption(e.Differences[i].Option)
	}
	for i := range e.Problems {
		e.Problems[i].Option = adapterOption(e.Problems[i].Option)
	}
	if e.addsEachTime() {
		// Whatever else has changed meanwhile, this NIC is still to be added.
		target.Config = device.Copy(target.Config)
		target.Config.ChangeVersion = ""
	}
	return e.Reconfigure(target, nil)
}

// adapterOption turns the path of an entry's key into the name of the Adapter's option.
func adapterOption(path string) string {
	key := strings.TrimPrefix(path, theNIC+".")
	renamed := map[string]string{"name": "network_name", "mac": "mac_address", "wake_on_lan": "wake_onlan", "allow_guest_control": "guest_control"}
	return cmp.Or(renamed[key], key)
}

// findNamed gives the NIC that has the address or the label, or nil. It is not ok if it has refused them.
func (e *adapterEditor) findNamed() (card device.NIC, ok bool) {
	want := e.adapter
	byMAC := lists.Keep(e.cards, func(card device.NIC) bool {
		return want.MAC != "" && strings.EqualFold(card.GetVirtualEthernetCard().MacAddress, string(want.MAC))
	})
	byLabel := e.withLabel()
	switch {
	case byLabel != nil && slices.Contains(byMAC, byLabel):
		return byLabel, true
	case byLabel != nil && len(byMAC) > 0:
		e.Refuse("", "mac_address and label name different NICs: %s, and %s", e.cardWords(byMAC[0]), e.cardWords(byLabel))
		return nil, false
	case len(byMAC) > 1:
		e.Refuse("mac_address", "fits %s; say which with label", e.listCards(byMAC))
		return nil, false
	case len(byMAC) == 1:
		return byMAC[0], true
	case want.State == stateAbsent && want.MAC != "":
		// vSphere gives a removed NIC's label to the next new one, which must not be removed in its place.
		return nil, true
	}
	return byLabel, true
}

// withLabel is the NIC that has the label, or else the one in the place that the label stands for.
func (e *adapterEditor) withLabel() device.NIC {
	label, unit := e.adapter.Label, unitOfLabel(e.adapter.Label)
	hasLabel := func(card device.NIC) bool { return label != "" && strings.EqualFold(labelOf(card), label) }
	inPlace := func(card device.NIC) bool {
		return unit != nil && unitOfLabel(labelOf(card)) == nil && optional.ValueOr(card.GetVirtualEthernetCard().UnitNumber, 0) == *unit
	}
	return cmp.Or(lists.First(e.cards, hasLabel), lists.First(e.cards, inPlace))
}

func labelOf(card device.NIC) string {
	return device.Describe(card.GetVirtualEthernetCard()).Label
}

func (e *adapterEditor) cardWords(card device.NIC) string {
	base := card.GetVirtualEthernetCard()
	return fmt.Sprintf("%s (%s) on %s", labelOf(card), base.MacAddress, e.networkWords(attachedTo(e.target, base)))
}

func (e *adapterEditor) listCards(cards []device.NIC) string {
	return cmp.Or(phrase.List(lists.Map(cards, e.cardWords)), "none")
}

func (e *adapterEditor) removeCard(card device.NIC) {
	if card == nil {
		if e.adapter.MAC == "" && unitOfLabel(e.adapter.Label) == nil {
			e.checkUnknownLabel()
		}
		return
	}
	if device.IsSRIOV(card) {
		e.NeedOff(e.target, theNIC)
	}
	e.Differ(theNIC, e.cardWords(card), nil)
	e.RemoveDevice(card.(types.BaseVirtualDevice))
}

// checkUnknownLabel refuses to call a NIC absent that state present, with the same options, would find by its network.
func (e *adapterEditor) checkUnknownLabel() {
	label, wanted := e.adapter.Label, e.adapter.entry(false)
	there := lists.Keep(e.cards, func(card device.NIC) bool { return wanted.namesNetwork() && e.isOn(wanted, card) })
	if len(there) == 0 || strings.HasPrefix(strings.ToLower(label), "sr-iov network adapter ") {
		e.Warn("No NIC has the label %s, so none is removed. The VM has %s.", label, e.listCards(e.cards))
		return
	}
	e.Refuse("label", "%s fits no NIC, since vSphere picks the labels; to remove %s, give its label or mac_address",
		label, e.listCards(there))
}

// newUnit is the place that the label gives a new NIC, or nil if vSphere is to pick one.
func (e *adapterEditor) newUnit() *int32 {
	if e.adapter.DeviceType.Value == modelSRIOV {
		return nil
	}
	return unitOfLabel(e.adapter.Label)
}

// findsByNetwork reports whether only its network lets a later run find a NIC that this one adds.
func (e *adapterEditor) findsByNetwork() bool {
	return e.adapter.MAC == "" && e.newUnit() == nil
}

func (e *adapterEditor) addsEachTime() bool {
	return e.adapter.Force && e.findsByNetwork() && e.adapter.State != stateAbsent && e.withLabel() == nil
}

func (e *adapterEditor) addUnlessOnNetwork() {
	wanted := e.adapter.entry(false)
	if !wanted.namesNetwork() {
		e.Refuse("", "no NIC has that mac_address or label, and a new one needs network_name or vlan_id; the VM has %s", e.listCards(e.cards))
		return
	}
	if !e.findsByNetwork() {
		e.addCard()
		return
	}
	if e.adapter.Label != "" {
		e.Warn("No NIC has the label %s. vSphere picks the labels, so the NIC is found by its network.", e.adapter.Label)
	}
	there := lists.Keep(e.cards, func(card device.NIC) bool { return e.isOn(wanted, card) && (!e.adapter.Force || !e.wasThere(card)) })
	switch {
	case len(there) == 0:
		e.addCard()
	case e.adapter.Force:
		// This run has added it.
	case len(there) == 1:
		e.applyGiven(there[0])
	case slices.ContainsFunc(there, e.wouldChange):
		e.Refuse("", "several NICs are on that network: %s; say which with label or mac_address", e.listCards(there))
	}
}

// isOn reports whether a NIC is on the network that a new one would get.
func (e *adapterEditor) isOn(wanted *Network, card device.NIC) bool {
	current := attachedTo(e.target, card.GetVirtualEthernetCard())
	if current != nil && !wanted.fits(current) {
		return false
	}
	trial := &editor{Editor: device.NewEditor(e.target, nil), target: e.target}
	chosen := trial.chooseNetwork(theNIC, wanted, current)
	// The VM's list of networks can lag behind its devices, and lacks a network that its host does not have.
	return chosen != nil && (sameNetwork(chosen, current) || backs(chosen, card.GetVirtualEthernetCard()))
}

func (e *adapterEditor) wasThere(card device.NIC) bool {
	return slices.ContainsFunc(e.First, func(old types.BaseVirtualDevice) bool {
		return old.GetVirtualDevice().Key == card.GetVirtualEthernetCard().Key
	})
}

// applyGiven gives an existing NIC the options that the task spells out. The defaults are for a new NIC.
func (e *adapterEditor) applyGiven(card device.NIC) {
	before := len(e.Differences)
	e.save(e.editCard(card, e.waitForCustomization(e.adapter.entry(false))), before)
}

func (e *adapterEditor) wouldChange(card device.NIC) bool {
	trial := *e
	trial.editor = &editor{Editor: device.NewEditor(e.target, nil), target: e.target}
	trial.applyGiven(card)
	return len(trial.Differences) > 0
}

func (e *adapterEditor) addCard() {
	wanted := e.adapter.entry(true)
	wanted.DeviceType = e.adapter.DeviceType.Value
	plain := lists.Keep(e.cards, func(card device.NIC) bool { return !device.IsSRIOV(card) })
	if len(plain) >= mostNICs && wanted.DeviceType != modelSRIOV {
		e.Refuse(theNIC, "cannot be added, since a VM takes at most %d", mostNICs)
	}
	card := e.add(theNIC, wanted, nil)
	base := card.GetVirtualEthernetCard()
	base.DeviceInfo.GetDescription().Label, base.UnitNumber = e.adapter.Label, e.newUnit()
	if controllers := device.OfType[*types.VirtualPCIController](e.Devices); base.UnitNumber != nil && len(controllers) > 0 {
		base.ControllerKey = controllers[0].Key
	}
	if e.adapter.DirectPath.Value && e.allowsDirectPath(card) {
		base.UptCompatibilityEnabled = new(true)
	}
	if protocol := e.protocolOf(card); protocol != nil {
		*protocol = cmp.Or(e.adapter.Protocol, "rocev2")
	}
}

func (e *adapterEditor) editCard(card device.NIC, wanted *Network) device.NIC {
	want := e.adapter
	if model := modelOf(card); want.DeviceType.Given && want.DeviceType.Value != model {
		e.Warn("%s is %s, not %s. The model of an existing NIC is not changed.", labelOf(card), model, want.DeviceType.Value)
	}
	if wanted.Switch != "" && !wanted.namesNetwork() {
		e.Warn("switch has no effect without network_name or vlan_id.")
	}
	if device.IsSRIOV(card) && want.GuestMTU.Given {
		wanted.GuestMTU = &want.GuestMTU.Value
	}
	edited := e.edit(theNIC, wanted, card)
	base := edited.GetVirtualEthernetCard()
	if on := want.DirectPath.Value; want.DirectPath.Given && on != optional.IsTrue(base.UptCompatibilityEnabled) && (!on || e.allowsDirectPath(card)) {
		e.Differ("directpath_io", !on, on)
		base.UptCompatibilityEnabled = &on
	}
	if protocol := e.protocolOf(edited); protocol != nil && plan.Differs(&e.Differences, "pvrdma_device_protocol", optional.Given(want.Protocol), *protocol) {
		e.NeedOff(e.target, "pvrdma_device_protocol")
		*protocol = want.Protocol
	}
	return edited
}

// allowsDirectPath refuses the option for any other model than vmxnet3.
func (e *adapterEditor) allowsDirectPath(card device.NIC) bool {
	_, allowed := card.(types.BaseVirtualVmxnet3)
	if !allowed {
		e.Refuse("directpath_io", "needs a vmxnet3 NIC, and this one is %s", modelOf(card))
	}
	return allowed
}

// protocolOf points at a NIC's RDMA protocol. It is nil where that cannot be chosen.
func (e *adapterEditor) protocolOf(card device.NIC) *string {
	const firstVersion, lastVersion = 14, 19
	rdma, is := card.(*types.VirtualVmxnet3Vrdma)
	if version := change.HardwareVersion(e.target.Config.Version); is && version >= firstVersion && version <= lastVersion {
		return &rdma.DeviceProtocol
	}
	if e.adapter.Protocol != "" {
		e.Warn("pvrdma_device_protocol has an effect only on a pvrdma NIC of a VM with hardware version %d to %d.", firstVersion, lastVersion)
	}
	return nil
}

// waitForCustomization keeps an entry from connecting an existing NIC that a guest customization is going to connect.
func (e *adapterEditor) waitForCustomization(wanted *Network) *Network {
	if !e.Staged {
		return wanted
	}
	if e.adapter.Connected.Given || e.adapter.StartConnected.Given {
		e.Warn("%s", customizationConnects)
	}
	leaveToCustomization(wanted)
	return wanted
}
