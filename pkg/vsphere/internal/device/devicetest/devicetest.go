// Package devicetest builds the VMs that tests of device plans compare options with, and words the plans for comparison.
package devicetest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/internal/change"
)

// Target is the VM /dc/vm/web on vCenter. It is off, has those devices, and its host reaches nothing yet.
func Target(devices ...types.BaseVirtualDevice) change.Target {
	target := change.Target{Server: &change.Server{VCenter: true, Inventory: vsphere.NewInventory()}, VM: &vsphere.VM{}, Path: "/dc/vm/web"}
	target.Config = &types.VirtualMachineConfigInfo{Hardware: types.VirtualHardware{Device: devices}}
	target.VM.Name, target.VM.Config = "web", target.Config
	target.Placement.Datacenter = Add(target, vsphere.KindDatacenter, "dc")
	target.Placement.Host = Add(target, vsphere.KindHost, "esx")
	target.Reach = target.Placement.Host
	Off(&target)
	return target
}

// Add puts an object in the target's datacenter. Its id is its name.
func Add(target change.Target, kind, name string) *vsphere.Entity {
	entity := &vsphere.Entity{Ref: vsphere.Ref{Type: kind, Value: name}, Name: name}
	if datacenter := target.Placement.Datacenter; datacenter != nil {
		entity.Parent = datacenter.Ref
	}
	target.Inventory.Entities[entity.Ref] = entity
	return entity
}

// Off powers the target off.
func Off(target *change.Target) {
	target.Power, target.VM.Runtime.PowerState = change.Off, change.Off
}

// Running powers the target on.
func Running(target *change.Target) {
	target.Power, target.VM.Runtime.PowerState = change.On, change.On
}

// AsSource makes the target the source of a clone.
func AsSource(target *change.Target) {
	target.Origin = change.CloneSource
}

// Check fails the test unless the set has exactly those lines: its differences, device changes, writes, problems and warnings.
func Check(t *testing.T, set change.Set, want []string) {
	t.Helper()
	var got []string
	for _, found := range set.Differences {
		got = append(got, fmt.Sprintf("%s: %v -> %v", found.Option, found.Before, found.After))
	}
	for _, planned := range set.Spec.DeviceChange {
		spec := planned.GetVirtualDeviceConfigSpec()
		line := fmt.Sprintf("%s %s %d", spec.Operation, vsphere.Method(spec.Device), spec.Device.GetVirtualDevice().Key)
		if spec.FileOperation != "" {
			line += fmt.Sprintf(", %s its file", spec.FileOperation)
		}
		got = append(got, line)
	}
	for _, write := range set.Writes {
		got = append(got, "write "+write.Op)
	}
	for _, problem := range set.Problems {
		got = append(got, "refused: "+problem.Sentence())
	}
	for _, warning := range set.Warnings {
		got = append(got, "warning: "+warning)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the set differs (-want +got):\n%s", diff)
	}
}
