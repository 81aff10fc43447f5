package disk

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/device/devicetest"
)

// driveAt is a drive for a console user's device.
func driveAt(controllerKey, unit int32) *types.VirtualCdrom {
	drive := &types.VirtualCdrom{}
	drive.Key, drive.ControllerKey, drive.UnitNumber = 3000+unit, controllerKey, &unit
	drive.Backing = &types.VirtualCdromRemoteAtapiBackingInfo{}
	drive.Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true, AllowGuestControl: true}
	return drive
}

func TestPlanCDROMs(t *testing.T) {
	s := CDROM{State: statePresent, Type: mediumClient, ControllerType: device.IDE}
	image := CDROM{State: statePresent, Type: mediumISO, ISOPath: "[home] a.iso", ControllerType: device.IDE}
	absent := CDROM{State: stateAbsent, ControllerType: device.IDE}
	inFirstSlot := s
	inFirstSlot.GivenController, inFirstSlot.GivenUnit = new(int32(0)), new(int32(0))
	for _, row := range []struct {
		name    string
		has     device.List
		running bool
		entries []CDROM
		want    []string
	}{
		{name: "met", has: device.List{driveAt(ideKey, 1)}, entries: []CDROM{s}},
		{name: "nothing to remove", entries: []CDROM{absent}},
		{
			name: "the default bus takes a SATA drive", has: device.List{driveAt(sataKey, 0)}, running: true, entries: []CDROM{image},
			want: []string{"cdrom[0]: client to [home] a.iso", "edit VirtualCdrom 3000"},
		},
		{
			name: "a full controller", has: device.List{diskAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []CDROM{s, image},
			want: []string{"controller ide1: <nil> to ide", "cdrom[1]: <nil> to [home] a.iso", "add VirtualIDEController -100", "add VirtualCdrom -101"},
		},
		{
			name: "no hot-plug on IDE", has: device.List{driveAt(ideKey, 0)}, running: true, entries: []CDROM{absent},
			want: []string{"cdrom[0]: client to <nil>", "remove VirtualCdrom 3000", "refuse: cdrom[0] cannot change while the VM is powered on, since IDE has no hot-plug"},
		},
		{
			name: "a drive that stays is matched before one that goes", has: device.List{driveAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []CDROM{absent, s},
			want: []string{"cdrom[0]: client to <nil>", "remove VirtualCdrom 3001"},
		},
		{
			name: "two could be removed", has: device.List{driveAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []CDROM{absent},
			// Each pass over the buses refuses it, and the task's message gives a sentence once.
			want: []string{
				"refuse: cdrom[0] could remove the drive at any of [ide0:0 ide0:1]; give controller_type, controller_number and unit_number",
				"refuse: cdrom[0] could remove the drive at any of [ide0:0 ide0:1]; give controller_type, controller_number and unit_number",
			},
		},
		{
			name: "a disk has the slot", has: device.List{diskAt(ideKey, 0)}, entries: []CDROM{inFirstSlot},
			want: []string{"refuse: cdrom[0] cannot be at ide0:0, which holds a disk or another device"},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmWith(row.has...)
			if row.running {
				devicetest.Running(&target)
			}
			devicetest.Check(t, PlanCDROMs(row.entries, target, nil), row.want)
		})
	}
}

func TestADriveSharesTheControllerThatADiskAdds(t *testing.T) {
	target := devicetest.Target()
	disks, _ := PlanDisks(DiskOptions{Disks: []Disk{inSlot(device.SATA, 0, 0)}}, target, nil)
	set := PlanCDROMs([]CDROM{{State: statePresent, Type: mediumNone, ControllerType: device.SATA}}, target, disks.Spec.DeviceChange)
	devicetest.Check(t, set, []string{"cdrom[0]: <nil> to none", "add VirtualCdrom -102"})
	drive := set.Spec.DeviceChange[0].GetVirtualDeviceConfigSpec().Device.GetVirtualDevice()
	if drive.ControllerKey != -100 || *drive.UnitNumber != 1 {
		t.Errorf("the drive is unit %d of controller %d", *drive.UnitNumber, drive.ControllerKey)
	}
}
