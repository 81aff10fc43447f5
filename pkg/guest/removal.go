package guest

import (
	"fmt"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
)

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
	p.differ("path", p.path, nil)
	if want.DeleteFromInventory {
		p.add(step{op: opUnregister, request: &types.UnregisterVM{This: p.vm.Self}, effect: p.removalEffect})
		return &p.plan
	}
	for i, disk := range p.disksInOrder() {
		p.differ(diskOption(i), fmt.Sprintf("%s, %s", Size(disk.CapacityInKB), strings.Join(files(disk), " over ")), nil)
	}
	p.add(step{op: opDestroy, request: &types.Destroy_Task{This: p.vm.Self}, effect: p.removalEffect})
	return &p.plan
}

func (p *planner) removalEffect(vm *vsphere.VM) (ansible.Effect, error) {
	if vm == nil {
		return ansible.FullEffect, nil
	}
	if p.config != nil && (vm.Config == nil || len(vm.Config.Hardware.Device) < len(p.devices)) {
		return ansible.PartialEffect, nil
	}
	return ansible.NoEffect, nil
}
