package guest

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// Staging a guest customization turns each NIC's startConnected off, and the host connects the NICs once the guest
// has its own name and address. To connect one sooner would put a copy of the template on the network.

func customizationStatus(vm *vsphere.VM) types.GuestInfoCustomizationStatus {
	if vm.Guest == nil || vm.Guest.CustomizationInfo == nil {
		return ""
	}
	return types.GuestInfoCustomizationStatus(vm.Guest.CustomizationInfo.CustomizationStatus)
}

// customizationStaged reports whether the VM has a customization that is pending or running.
func (p *planner) customizationStaged() bool {
	status := customizationStatus(p.vm)
	return p.origin == existingVM && (p.seen.customized || customizationPending(p.vm) ||
		status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_PENDING ||
		status == types.GuestInfoCustomizationStatusTOOLSDEPLOYPKG_RUNNING && p.power != powerOff)
}

// stagesCustomization reports whether a planned step stages one.
func (p *planner) stagesCustomization() bool {
	return slices.ContainsFunc(p.steps, func(planned step) bool {
		clone, cloned := planned.request.(*types.CloneVM_Task)
		return planned.op == opCustomize || cloned && clone.Spec.Customization != nil
	})
}

// nicsAndConnections plans the NICs, but not whether they are connected while a customization decides that.
func (p *planner) nicsAndConnections() {
	if !p.customizationStaged() {
		p.nics()
		return
	}
	all, held := p.want, *p.want
	held.Networks = slices.Clone(all.Networks)
	for i := range held.Networks {
		// To turn start_connected off does no harm, and a NIC that is added needs it.
		if held.Networks[i].Connected = nil; isTrue(held.Networks[i].StartConnected) {
			held.Networks[i].StartConnected = nil
		}
	}
	p.want = &held
	p.nics()
	p.want = all
	unmet := slices.ContainsFunc(planNICs(all.Networks, p.seen, p.vm).differences(), func(found difference) bool {
		return strings.HasSuffix(found.option, "connected")
	})
	if unmet && (!all.WaitForCustomization || p.power != powerOff) {
		p.warn("Guest customization is pending or running and connects the NICs when it succeeds, so connected and start_connected are not applied now.")
	}
}

// planNICs plans the NICs alone, whatever a customization does.
func planNICs(networks []Network, seen *observed, vm *vsphere.VM) *planner {
	p := plannerFor(&Options{Networks: networks}, seen, vm)
	p.nics()
	p.reconfigure()
	return p
}

// connectAfterStart plans the connections that power-on, which follows start_connected, leaves wrong.
func (p *planner) connectAfterStart() {
	if p.customizationStaged() || p.stagesCustomization() {
		p.connectAfterCustomization()
		return
	}
	matched, _ := matchNICs(p.want.Networks, nicsInOrder(p.config.Hardware.Device))
	for i, wanted := range p.want.Networks {
		starts := matched[i] == nil || p.connection(matched[i].GetVirtualEthernetCard()).StartConnected
		differs(p, networkOption(i)+".connected", wanted.Connected, valueOr(wanted.StartConnected, starts))
	}
	if len(p.unclaimed) > 0 {
		p.add(step{op: opReconfig, late: p.lateConnections()})
	}
}

// connectAfterCustomization plans the connections that a customization leaves wrong.
func (p *planner) connectAfterCustomization() {
	if !p.want.WaitForCustomization {
		for i, wanted := range p.want.Networks {
			if starts := valueOr(wanted.StartConnected, true); valueOr(wanted.Connected, starts) != starts {
				p.warn("%s.connected is not applied while guest customization runs; add wait_for_customization: true, or run the task again afterwards.", networkOption(i))
			}
		}
		return
	}
	for i, wanted := range p.want.Networks {
		differs(p, networkOption(i)+".connected", wanted.Connected, valueOr(wanted.StartConnected, true))
	}
	// An earlier run staged the customization with other options, perhaps, so then true needs a look too.
	stagedEarlier := !p.seen.fresh && p.customizationStaged()
	needsLook := func(option *bool) bool { return option != nil && (!*option || stagedEarlier) }
	if slices.ContainsFunc(p.want.Networks, func(n Network) bool { return needsLook(n.Connected) || needsLook(n.StartConnected) }) {
		p.add(step{op: opReconfig, first: new(p.customizationGoal()), late: p.lateConnections()})
	}
}

func (p *planner) lateConnections() func(*vsphere.VM) *step {
	networks, seen := p.want.Networks, p.seen
	replan := func(vm *vsphere.VM) *planner { return planNICs(networks, seen, vm) }
	return func(vm *vsphere.VM) *step {
		steps := replan(vm).steps
		if len(steps) == 0 {
			return nil
		}
		steps[0].effect = effectByPlanning(replan, steps[0].differences)
		return &steps[0]
	}
}
