package guest

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

var (
	errVMGone = errors.New("the VM no longer exists")
	errNoPlan = errors.New("the VM can no longer be compared with the options")
)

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
	replan := func(vm *vsphere.VM) *planner { return trial(p.want, p.seen, vm) }
	for i := first; i < len(p.steps); i++ {
		if p.steps[i].effect == nil {
			p.steps[i].effect = effectByPlanning(replan, p.steps[i].differences)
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
	p.nicsAndConnections()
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
func effectByPlanning(replan func(*vsphere.VM) *planner, differences []difference) func(*vsphere.VM) (ansible.Effect, error) {
	return func(vm *vsphere.VM) (ansible.Effect, error) {
		if vm == nil || vm.Config == nil {
			return ansible.NoEffect, errVMGone
		}
		again := replan(vm)
		// A plan that stops short leaves out differences that are still there.
		stoppedShort := again.needs != needs{} || slices.ContainsFunc(again.problems, func(found problem) bool { return !found.needsPowerOff })
		remaining, untouched, met := again.differences(), 0, 0
		for _, found := range differences {
			switch i := slices.IndexFunc(remaining, func(other difference) bool { return other.option == found.option }); {
			case i < 0 && stoppedShort:
				return ansible.NoEffect, errNoPlan
			case i < 0:
				met++
			case reflect.DeepEqual(remaining[i].before, found.before):
				untouched++
			}
		}
		switch len(differences) {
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
		op: opRename, request: &types.Rename_Task{This: p.vm.Self, NewName: vsphere.Escape(p.want.Name)},
		changes: map[string]any{"name": p.want.Name},
	})
}
