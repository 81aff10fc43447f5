package guest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

var errVMGone = errors.New("the VM no longer exists")

// planUpdate plans for a VM that exists and is to stay.
func planUpdate(want *Options, seen *observed) *plan {
	p := plannerFor(want, seen, seen.vm)
	if p.config == nil {
		p.refuse("", "%s has no configuration: it is still being created, or it is %s. Run the task again when that is over",
			p.path, connectionWords(p.vm))
		return &p.plan
	}
	switch {
	case seen.fresh:
		p.edits()
		p.startNewVM()
	case !want.edits():
		p.warnOfDrift()
		p.changePower()
	case p.stopsForEdits():
		p.stopThenEdit()
	default:
		p.edits()
		p.changePower()
	}
	p.plannedWaits()
	return &p.plan
}

func connectionWords(vm *vsphere.VM) string {
	if state := vm.Runtime.ConnectionState; state != "" && state != types.VirtualMachineConnectionStateConnected {
		return string(state)
	}
	return "inaccessible"
}

// trial plans the edits alone, for a VM as it is.
func trial(want *Options, seen *observed, vm *vsphere.VM) *planner {
	p := plannerFor(want, seen, vm)
	p.edits()
	return p
}

// edits plans every write but power, in the order that vSphere allows.
func (p *planner) edits() {
	first := len(p.steps)
	if !p.seen.fresh {
		p.markAsVM()
	}
	p.upgrade()
	if !p.seen.fresh {
		p.relocate()
	}
	p.configure()
	p.reconfigure()
	p.customValues()
	if !p.seen.fresh {
		p.rename()
		p.customizeExisting()
	}
	p.markAsTemplate()
	for i := first; i < len(p.steps); i++ {
		if p.steps[i].effect == nil {
			p.steps[i].effect = effectByPlanning(p.want, p.seen, p.steps[i])
		}
	}
}

// configure fills spec with all that one reconfiguration can change.
func (p *planner) configure() {
	p.guestID()
	p.annotation()
	p.processors()
	p.memory()
	p.allocations()
	p.platform()
	p.encryption()
	p.disks()
	p.cdroms()
	p.nvdimm()
	p.nics()
	p.vAppProperties()
	p.advancedSettings()
}

func (p *planner) reconfigure() {
	if len(p.unclaimed) == 0 {
		return
	}
	only := func(prefix string) bool {
		return !slices.ContainsFunc(p.unclaimed, func(found difference) bool { return !strings.HasPrefix(found.option, prefix) })
	}
	op := opReconfig
	switch {
	case p.seen.fresh && only(opAnnotation):
		op = opAnnotation
	case p.seen.fresh && only(opAdvancedSettings):
		op = opAdvancedSettings
	}
	if p.staysTemplate() {
		for _, found := range p.unclaimed {
			if found.option != opAnnotation {
				p.refuse(found.option, "cannot change on a template, unless is_template: false makes it a VM")
			}
		}
	}
	if len(p.spec.DeviceChange) > 0 && len(p.steps) == 0 {
		// Devices were matched by position, so vSphere must refuse if someone else has changed them since.
		p.spec.ChangeVersion = p.config.ChangeVersion
	}
	p.add(step{
		op: op, request: &types.ReconfigVM_Task{This: p.vm.Self, Spec: p.spec},
		changes: map[string]any{"configspec": shownSpec(p.spec)},
	})
}

// effectByPlanning judges a step by planning again, and seeing how many of its differences are left.
func effectByPlanning(want *Options, seen *observed, done step) func(*vsphere.VM) (ansible.Effect, error) {
	return func(vm *vsphere.VM) (ansible.Effect, error) {
		if vm == nil || vm.Config == nil {
			return ansible.NoEffect, errVMGone
		}
		var remaining []difference
		for _, planned := range trial(want, seen, vm).steps {
			remaining = append(remaining, planned.differences...)
		}
		untouched, met := 0, 0
		for _, found := range done.differences {
			switch i := slices.IndexFunc(remaining, func(other difference) bool { return other.option == found.option }); {
			case i < 0:
				met++
			case reflect.DeepEqual(remaining[i].before, found.before):
				untouched++
			}
		}
		switch len(done.differences) {
		case met:
			return ansible.FullEffect, nil
		case untouched:
			return ansible.NoEffect, nil
		}
		return ansible.PartialEffect, nil
	}
}

func (p *planner) rename() {
	if p.want.byName() || p.want.Name == "" || vsphere.Spells(p.want.Name, p.vm.Name) {
		return
	}
	p.differ("name", vsphere.Unescape(p.vm.Name), p.want.Name)
	p.add(step{
		op: opRename, request: &types.Rename_Task{This: p.vm.Self, NewName: p.want.Name},
		changes: map[string]any{"name": p.want.Name},
	})
}

// warnOfDrift names each option that a power state leaves unmet.
func (p *planner) warnOfDrift() {
	unmet := trial(p.want, p.seen, p.vm)
	p.needs.versions = unmet.needs.versions
	advice := fmt.Sprintf("State %s changes only the power of an existing VM; add reconfigure: true to apply it.", p.want.State)
	var warned []string
	for _, planned := range unmet.steps {
		for _, found := range planned.differences {
			warned = append(warned, found.option)
			p.warn("%s differs from the VM. %s", found.option, advice)
		}
	}
	for _, found := range unmet.problems {
		if !slices.Contains(warned, found.option) {
			p.warn("%s %s. State %s changes only the power of an existing VM.", found.option, found.text, p.want.State)
		}
	}
	p.warnings = append(p.warnings, unmet.warnings...)
}

// planRemoval plans for state absent. It needs no configuration, so it can remove an orphaned VM.
func planRemoval(want *Options, seen *observed) *plan {
	p := plannerFor(want, seen, seen.vm)
	switch {
	case p.power != powerOff && want.Force:
		p.powerOff()
	case p.power == powerOn:
		p.refuse("", "%s is running; power it off first, or give force: true", p.path)
	}
	p.differ("state", statePresent, stateAbsent)
	removal := step{op: opDestroy, request: &types.Destroy_Task{This: p.vm.Self}, effect: func(vm *vsphere.VM) (ansible.Effect, error) {
		if vm == nil {
			return ansible.FullEffect, nil
		}
		if p.config != nil && (vm.Config == nil || len(vm.Config.Hardware.Device) < len(p.devices)) {
			return ansible.PartialEffect, nil
		}
		return ansible.NoEffect, nil
	}}
	if want.DeleteFromInventory {
		removal.op, removal.request = opUnregister, &types.UnregisterVM{This: p.vm.Self}
	}
	p.add(removal)
	return &p.plan
}
