package device

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
)

func controller(kind string, key, bus int32) types.BaseVirtualDevice {
	made := newController(kind)
	made.GetVirtualDevice().Key = key
	made.(types.BaseVirtualController).GetVirtualController().BusNumber = bus
	return made
}

func placed[T types.BaseVirtualDevice](device T, key, controllerKey, unit int32) T {
	base := device.GetVirtualDevice()
	base.Key, base.ControllerKey, base.UnitNumber = key, controllerKey, &unit
	return device
}

func TestWhichSlotsExist(t *testing.T) {
	for _, row := range []struct {
		name, kind       string
		controller, unit int32
		want             string
	}{
		{name: "last on lsilogic", kind: "lsilogic", controller: 3, unit: 15},
		{name: "last on paravirtual", kind: Paravirtual, unit: 64},
		{name: "unit 7 on SATA", kind: SATA, unit: 7},
		{name: "unit 7 on SCSI", kind: Paravirtual, unit: 7, want: "unit_number 7 is the SCSI controller's own"},
		{name: "past lsilogic", kind: "lsilogic", unit: 16, want: "unit_number must be 0 to 15 for lsilogic"},
		{name: "past SATA", kind: SATA, unit: 30, want: "unit_number must be 0 to 29 for sata"},
		{name: "past NVMe", kind: NVMe, unit: 15, want: "unit_number must be 0 to 14 for nvme"},
		{name: "third IDE controller", kind: IDE, controller: 2, want: "controller_number must be 0 to 1 for ide"},
	} {
		t.Run(row.name, func(t *testing.T) {
			err := Slot{BusOf(row.kind), row.controller, row.unit}.Check(row.kind)
			if (err == nil) != (row.want == "") || err != nil && err.Error() != row.want {
				t.Errorf("got %v, want %q", err, row.want)
			}
		})
	}
}

func TestANewControllerHasTheTypeThatWasAskedFor(t *testing.T) {
	for _, kind := range []string{Paravirtual, "buslogic", "lsilogic", "lsilogicsas", IDE, SATA, NVMe} {
		t.Run(kind, func(t *testing.T) {
			if got := ControllerType(newController(kind)); got != kind {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestDisksAreInTheServersOrder(t *testing.T) {
	devices := List{controller(NVMe, 31, 0), controller(SATA, 15, 0), controller(IDE, 2, 0), controller(Paravirtual, 11, 1), controller(Paravirtual, 10, 0)}
	for i, at := range [][2]int32{{31, 0}, {15, 0}, {11, 0}, {2, 1}, {10, 8}, {10, 2}} {
		devices = append(devices, placed(&types.VirtualDisk{}, int32(2000+i), at[0], at[1]))
	}
	var got []Slot
	for _, disk := range Disks(devices) {
		got = append(got, SlotOf(devices, disk))
	}
	if want := "[nvme0:0 sata0:0 scsi1:0 ide0:1 scsi0:8 scsi0:2]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestNICsAreInTheServersOrder(t *testing.T) {
	var got []int32
	for _, card := range NICs(List{
		placed(&types.VirtualSriovEthernetCard{}, 4, 100, 44), placed(&types.VirtualSriovEthernetCard{}, 3, 100, 45),
		placed(&types.VirtualE1000{}, 2, 100, 8), placed(&types.VirtualVmxnet3{}, 1, 100, 7),
	}) {
		got = append(got, card.GetVirtualEthernetCard().Key)
	}
	if !slices.Equal(got, []int32{4, 3, 2, 1}) {
		t.Errorf("got the keys %v", got)
	}
}

func TestAnEditorFollowsEarlierChanges(t *testing.T) {
	target := change.Target{Config: &types.VirtualMachineConfigInfo{}}
	first := NewEditor(target, nil)
	key := first.EnsureController(Slot{Bus: SATA}, SATA)
	first.EditDevice(&types.VirtualDisk{})

	second := NewEditor(target, first.Spec.DeviceChange)
	if again := second.EnsureController(Slot{Bus: SATA, Unit: 1}, SATA); key != -100 || again != key {
		t.Errorf("the controller has the keys %d and %d", key, again)
	}
	drive := &types.VirtualCdrom{}
	second.AddDevice(drive)
	if drive.Key != -102 || len(second.Spec.DeviceChange) != 1 {
		t.Errorf("the drive has the key %d, among %d changes", drive.Key, len(second.Spec.DeviceChange))
	}
}
