package nic

import (
	"slices"
	"strings"

	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
)

// Staging a guest customization turns each NIC's startConnected off, and the host connects the NICs once the guest
// has its own name and address. To connect one sooner would put a copy of the template on the network.

// planDuringCustomization plans the NICs, but leaves it to the customization to connect them.
func planDuringCustomization(want Options, target change.Target, earlier device.Changes) change.Set {
	entries := slices.Clone(want.Networks)
	for i := range entries {
		leaveToCustomization(&entries[i])
	}
	set := Plan(Options{Networks: entries, Moves: want.Moves}, target, earlier)
	whole := Plan(Options{Networks: want.Networks}, change.TargetOf(target.Server, target.VM), nil)
	unmet := slices.ContainsFunc(whole.Differences, func(found plan.Difference) bool { return strings.HasSuffix(found.Option, "connected") })
	if unmet && (!want.WaitsForCustomization || target.Power != change.Off) {
		set.Warn("%s", customizationConnects)
	}
	return set
}

const customizationConnects = "Guest customization is pending or running and connects the NICs when it succeeds, so connected and start_connected are not applied now."

func leaveToCustomization(entry *Network) {
	entry.Connected = nil
	// To turn start_connected off does no harm, and a NIC that is added needs it.
	if optional.IsTrue(entry.StartConnected) {
		entry.StartConnected = nil
	}
}

// AfterStart finds the connections that power-on, which follows start_connected, leaves wrong.
// The set has only the differences. Once the VM runs, Plan gives the changes.
func AfterStart(networks []Network, target change.Target) (set change.Set) {
	matched, _ := Match(networks, target.Config.Hardware.Device)
	for i, wanted := range networks {
		starts := matched[i] == nil || device.Connection(matched[i].GetVirtualEthernetCard(), target.Power).StartConnected
		plan.Differs(&set.Differences, Option(i)+".connected", wanted.Connected, optional.ValueOr(wanted.StartConnected, starts))
	}
	return set
}

// AfterCustomization finds the connections that a guest customization leaves wrong, and says whether to call Plan
// when it has ended. A run that does not wait for that end gets only warnings.
func AfterCustomization(networks []Network, waits, stagedByEarlierRun bool) (set change.Set, planAgain bool) {
	// An earlier run may have had other options, so then even true may be unmet.
	mayBeUnmet := func(option *bool) bool { return option != nil && (!*option || stagedByEarlierRun) }
	for i, wanted := range networks {
		starts := optional.ValueOr(wanted.StartConnected, true)
		if waits {
			plan.Differs(&set.Differences, Option(i)+".connected", wanted.Connected, starts)
			planAgain = planAgain || mayBeUnmet(wanted.Connected) || mayBeUnmet(wanted.StartConnected)
		} else if optional.ValueOr(wanted.Connected, starts) != starts {
			set.Warn("%s.connected is not applied while guest customization runs; add wait_for_customization: true, or run the task again afterwards.", Option(i))
		}
	}
	return set, planAgain
}
