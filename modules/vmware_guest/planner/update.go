package planner

import (
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest/cdrom"
	"settle/modules/vmware_guest/customize"
	"settle/modules/vmware_guest/hardware"
	"settle/modules/vmware_guest/vmx"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/disk"
	"settle/pkg/vsphere/vm/nic"
	"settle/pkg/vsphere/vm/placement"
	"settle/pkg/vsphere/vm/power"
	"settle/pkg/vsphere/vm/settings"
)

// planUpdate plans for a VM that exists and is to stay.
func planUpdate(want *Options, seen *Observed) *Plan {
	p := planFor(seen.Server, seen.VM)
	if seen.VM.Config == nil {
		p.Refuse("", "%s has no configuration: it is still being created, or it is %s. Run the task again when that is over",
			p.Target.Path, vm.ConnectionWords(seen.VM))
		return p
	}
	p.NeedsDowntime = needsDowntime(want, seen)
	switch {
	case seen.Created:
		p.addEdits(want, seen)
		p.startNewVM(want, seen)
	case !want.Edits():
		p.compareOptions(want, seen)
		p.changePower(want, seen)
	case (p.NeedsDowntime || softensPowerCut(want)) && allowsDowntime(want, seen):
		p.takeDown(want, seen)
		p.editAndBringBack(want, seen)
	case seen.OwesPowerOn && p.Target.Power == change.Off:
		p.editAndBringBack(want, seen)
	case p.NeedsDowntime && forbidsPowerCut(want):
		p.addEdits(want, seen)
	case stopsForEdits(want, p):
		p.stopThenEdit(want, seen)
	default:
		p.addEdits(want, seen)
		p.changePower(want, seen)
	}
	p.addWaits(want, seen)
	return p
}

// Compare is the apply.Compare of these plans. A deferred write grows disks or connects the NICs.
func Compare(want *Options, seen *Observed, write change.Write, machine *vsphere.VM) change.Set {
	switch target := planFor(seen.Server, machine).Target; {
	case write.GrowsDisks:
		set, _ := disk.PlanDisks(want.diskOptions(), target, nil)
		return reconfigure(set, target, change.OpReconfig, true)
	case write.Deferred:
		// The NICs are planned alone, whatever a customization does.
		return reconfigure(nic.Plan(nic.Options{Networks: want.Networks}, target, nil), target, change.OpReconfig, true)
	case write.Op == change.OpDetachDisks:
		return stillAttached(write, machine.Config)
	}
	return planEdits(want, seen, machine).Set
}

// planEdits plans the edits alone, for a VM as it is.
func planEdits(want *Options, seen *Observed, machine *vsphere.VM) *Plan {
	p := planFor(seen.Server, machine)
	p.addEdits(want, seen)
	return p
}

// addEdits adds every write but power, in the order that vSphere allows. A VM that this run has made is already
// in its place, under its name, and customized.
func (p *Plan) addEdits(want *Options, seen *Observed) {
	if seen.Created {
		want = want.forNewVM(seen.ClonedUnshown)
	} else {
		p.markAsVM(want)
	}
	p.add(upgrade(want, p.Target))
	if !seen.Created {
		place, set := placement.Relocate(want.placementOptions(), p.Target)
		p.moveTo(place, set, true)
	}
	config, _ := configure(want, p.Target, p.nicOptions(want, seen))
	nics := nic.Count(p.Target, config.Spec.DeviceChange)
	p.add(reconfigure(config, p.Target, reconfigureOp(config.Differences, seen.Created), len(p.Writes) == 0))
	p.add(disk.GrowAttached(want.Disks, p.Target, config.Spec.DeviceChange))
	p.add(settings.PlanCustomValues(want.CustomValues, p.Target))
	if !seen.Created {
		p.add(rename(&want.Identity, p.Target))
		guest := want.customizeOptions()
		if !vm.AsksForRename(&want.Identity, p.Target.VM) {
			// The name option may be the inventory's name for the VM, which no guest should get.
			guest.Name = ""
		}
		p.add(p.noteBadValues(want, customize.Existing(guest, p.Target, nics)))
	}
	p.add(power.MarkAsTemplate(want.IsTemplate, p.Target))
}

// forNewVM gives the options for a VM that this run has made. The plan for its creation has checked its firmware,
// and has sent its passwords.
func (o *Options) forNewVM(sendAgain bool) *Options {
	next, policy := *o, vmx.OnCreate
	if sendAgain {
		policy = vmx.Always
	}
	next.Hardware.AllowFirmwareChange = true
	next.VAppProperties, next.AdvancedSettings = vmx.WithPolicy(o.VAppProperties, o.AdvancedSettings, policy)
	return &next
}

// markAsVM also places the VM, since a template is in no pool.
func (p *Plan) markAsVM(want *Options) {
	if !power.LeavesTemplate(want.IsTemplate, p.Target) {
		return
	}
	if p.choosePool(want) {
		p.moveTo(placement.EnsureHost(want.placementOptions(), p.Target, p.Target.Inventory.Resolve(p.Target.VM.Datastore)))
	}
	p.add(power.MarkAsVM(p.Target))
	p.Target.StaysTemplate, p.Target.LeavesTemplate = false, true
}

func upgrade(want *Options, target change.Target) change.Set {
	return hardware.Upgrade(want.Hardware.Version, want.Template != "", target)
}

// configure merges all that one reconfiguration can change. The locators move or convert the disks that a clone copies.
func configure(want *Options, target change.Target, nics nic.Options) (set change.Set, locators []types.VirtualMachineRelocateSpecDiskLocator) {
	set = change.Merge(
		hardware.PlanGuestID(want.GuestID, target),
		vmx.PlanAnnotation(want.Annotation, target),
		hardware.Plan(want.Hardware, target),
		hardware.PlanEncryption(want.Encryption, target),
	)
	// Each kind of device sees the changes before it, since they share controllers and keys.
	disks, locators := disk.PlanDisks(want.diskOptions(), target, nil)
	set.Include(disks)
	set.Include(cdrom.Plan(want.CDROMs, target, set.Spec.DeviceChange))
	set.Include(hardware.PlanNVDIMM(want.NVDIMM, target, set.Spec.DeviceChange))
	set.Include(nic.Plan(nics, target, set.Spec.DeviceChange))
	return change.Merge(set, vmx.PlanVAppProperties(want.VAppProperties, target), vmx.PlanAdvanced(want.AdvancedSettings, target)), locators
}

// reconfigureOp names the reconfiguration. That of a new VM has a name of its own if it changes only one of two options.
func reconfigureOp(differences []plan.Difference, created bool) string {
	for _, op := range []string{change.OpAnnotation, change.OpAdvancedSettings} {
		other := func(found plan.Difference) bool { return !strings.HasPrefix(found.Option, op) }
		if created && !slices.ContainsFunc(differences, other) {
			return op
		}
	}
	return change.OpReconfig
}

// reconfigure turns a set's Spec into one write, if anything differs. isFirst says that no write comes before it.
func reconfigure(set change.Set, target change.Target, op string, isFirst bool) change.Set {
	spec := takeSpec(&set)
	if len(set.Differences) == 0 {
		return set
	}
	for _, found := range set.Differences {
		if target.StaysTemplate && found.Option != change.OpAnnotation {
			set.RefuseCreationOnly(found.Option, "cannot change on a template, unless is_template: false makes it a VM")
		}
	}
	if len(spec.DeviceChange) > 0 && isFirst {
		// Devices were matched by position, so vSphere must refuse if someone else has changed them since.
		spec.ChangeVersion = target.Config.ChangeVersion
	}
	set.Add(change.Write{
		Op: op, Request: &types.ReconfigVM_Task{This: target.VM.Self, Spec: spec},
		Changes: map[string]any{"configspec": ShownSpec(spec)},
	})
	return set
}

// takeSpec takes a set's Spec out of it, for a write that sends it.
func takeSpec(set *change.Set) (spec types.VirtualMachineConfigSpec) {
	spec, set.Spec = set.Spec, spec
	return spec
}

func rename(want *vm.Identity, target change.Target) (set change.Set) {
	if !vm.AsksForRename(want, target.VM) {
		return set
	}
	set.Differ("name", vsphere.Unescape(target.VM.Name), want.Name)
	set.Add(change.Write{
		Op: change.OpRename, Request: &types.Rename_Task{This: target.VM.Self, NewName: vsphere.Escape(want.Name)},
		Changes: map[string]any{"name": want.Name},
	})
	return set
}
