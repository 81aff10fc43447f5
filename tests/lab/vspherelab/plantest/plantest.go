// Package plantest helps to write table tests of functions that return a change.Set.
package plantest

import (
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
)

// Target is an existing VM on a current vCenter.
func Target(config types.VirtualMachineConfigInfo, power types.VirtualMachinePowerState) change.Target {
	vm := &vsphere.VM{}
	vm.Config, vm.Runtime.PowerState = &config, power
	return change.Target{
		Server: &change.Server{VCenter: true, APIVersion: "8.0.3.0", Inventory: inventory.New()},
		VM:     vm, Config: vm.Config, Power: power, StaysTemplate: config.Template, Path: "/DC/vm/web",
	}
}

// Lines words a set: its differences, its writes, its problems and its warnings, in that order.
func Lines(set change.Set) (lines []string) {
	for _, found := range append(change.Removed(set.Writes), set.Differences...) {
		lines = append(lines, fmt.Sprintf("%s: %v to %v", found.Option, found.Before, found.After))
	}
	for _, write := range set.Writes {
		lines = append(lines, "send "+vsphere.TypeName(write.Request))
	}
	for _, problem := range set.Problems {
		lines = append(lines, "refuse: "+problem.Sentence())
	}
	for _, warning := range set.Warnings {
		lines = append(lines, "warn: "+warning)
	}
	return lines
}
