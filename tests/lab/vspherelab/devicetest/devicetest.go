// Package devicetest adds devices and a small inventory to what plantest gives.
package devicetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/tests/lab/vspherelab/plantest"
)

// Target is a VM named web on vCenter. It is off, has those devices, and its host reaches nothing yet.
func Target(devices ...types.BaseVirtualDevice) change.Target {
	target := plantest.Target(types.VirtualMachineConfigInfo{Hardware: types.VirtualHardware{Device: devices}}, change.Off)
	target.VM.Name = "web"
	target.Placement.Datacenter = Add(target, vsphere.KindDatacenter, "dc")
	target.Placement.Host = Add(target, vsphere.KindHost, "esx")
	target.Reach = target.Placement.Host
	return target
}

// Add puts an object in the target's datacenter. Its id is its name.
func Add(target change.Target, kind, name string) *inventory.Entity {
	entity := &inventory.Entity{Ref: vsphere.Ref{Type: kind, Value: name}, Name: name}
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

// Check fails the test unless the set has exactly those lines: plantest.Lines, with the device changes after the differences.
func Check(t *testing.T, set change.Set, want []string) {
	t.Helper()
	var devices []string
	for _, planned := range set.Spec.DeviceChange {
		spec := planned.GetVirtualDeviceConfigSpec()
		line := fmt.Sprintf("%s %s %d", spec.Operation, vsphere.TypeName(spec.Device), spec.Device.GetVirtualDevice().Key)
		if spec.FileOperation != "" {
			line += fmt.Sprintf(", %s its file", spec.FileOperation)
		}
		devices = append(devices, line)
	}
	got := slices.Insert(plantest.Lines(set), len(set.Differences), devices...)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the set differs (-want +got):\n%s", diff)
	}
}
