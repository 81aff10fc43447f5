package cdrom

import (
	"errors"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/disk"
	"settle/tests/lab/vspherelab/devicetest"
	"settle/tests/lab/vspherelab/plantest"
)

const ideKey, sataKey = 200, 15000

// vmWith has the controllers ide0 and sata0.
func vmWith(devices ...types.BaseVirtualDevice) change.Target {
	ide, sata := &types.VirtualIDEController{}, &types.VirtualAHCIController{}
	ide.Key, sata.Key = ideKey, sataKey
	return devicetest.Target(append(device.List{ide, sata}, devices...)...)
}

func diskAt(controllerKey, unit int32) *types.VirtualDisk {
	return &types.VirtualDisk{VirtualDevice: types.VirtualDevice{Key: 2000 + unit, ControllerKey: controllerKey, UnitNumber: &unit}}
}

// driveAt is a drive for a console user's device.
func driveAt(controllerKey, unit int32) *types.VirtualCdrom {
	drive := &types.VirtualCdrom{}
	drive.Key, drive.ControllerKey, drive.UnitNumber = 3000+unit, controllerKey, &unit
	drive.Backing = &types.VirtualCdromRemoteAtapiBackingInfo{}
	drive.Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true, AllowGuestControl: true}
	return drive
}

func TestPlanCDROMs(t *testing.T) {
	s := Drive{State: statePresent, Type: mediumClient, ControllerType: device.IDE}
	image := Drive{State: statePresent, Type: mediumISO, ISOPath: "[home] a.iso", ControllerType: device.IDE}
	absent := Drive{State: stateAbsent, ControllerType: device.IDE}
	inFirstSlot := s
	inFirstSlot.GivenController, inFirstSlot.GivenUnit = new(int32(0)), new(int32(0))
	for _, row := range []struct {
		name    string
		has     device.List
		running bool
		entries []Drive
		want    []string
	}{
		{name: "met", has: device.List{driveAt(ideKey, 1)}, entries: []Drive{s}},
		{name: "nothing to remove", entries: []Drive{absent}},
		{
			name: "the default bus takes a SATA drive", has: device.List{driveAt(sataKey, 0)}, running: true, entries: []Drive{image},
			want: []string{"cdrom[0]: client to [home] a.iso", "edit VirtualCdrom 3000"},
		},
		{
			name: "a full controller", has: device.List{diskAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []Drive{s, image},
			want: []string{"controller ide1: <nil> to ide", "cdrom[1]: <nil> to [home] a.iso", "add VirtualIDEController -100", "add VirtualCdrom -101"},
		},
		{
			name: "no hot-plug on IDE", has: device.List{driveAt(ideKey, 0)}, running: true, entries: []Drive{absent},
			want: []string{"cdrom[0]: client to <nil>", "remove VirtualCdrom 3000", "refuse: cdrom[0] cannot change while the VM is powered on, since IDE has no hot-plug"},
		},
		{
			name: "a drive that stays is matched before one that goes", has: device.List{driveAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []Drive{absent, s},
			want: []string{"cdrom[0]: client to <nil>", "remove VirtualCdrom 3001"},
		},
		{
			name: "two could be removed", has: device.List{driveAt(ideKey, 0), driveAt(ideKey, 1)}, entries: []Drive{absent},
			// Each pass over the buses refuses it, and the task's message gives a sentence once.
			want: []string{
				"refuse: cdrom[0] could remove the drive at any of [ide0:0 ide0:1]; give controller_type, controller_number and unit_number",
				"refuse: cdrom[0] could remove the drive at any of [ide0:0 ide0:1]; give controller_type, controller_number and unit_number",
			},
		},
		{
			name: "a disk has the slot", has: device.List{diskAt(ideKey, 0)}, entries: []Drive{inFirstSlot},
			want: []string{"refuse: cdrom[0] cannot be at ide0:0, which holds a disk or another device"},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmWith(row.has...)
			if row.running {
				devicetest.Running(&target)
			}
			devicetest.Check(t, Plan(row.entries, target, nil), row.want)
		})
	}
}

func TestADriveSharesTheControllerThatADiskAdds(t *testing.T) {
	target := devicetest.Target()
	first := disk.Disk{Size: 1 << 20, ControllerType: device.SATA, ControllerNumber: new(int32(0)), UnitNumber: new(int32(0))}
	disks, _ := disk.PlanDisks(disk.Options{Disks: []disk.Disk{first}}, target, nil)
	set := Plan([]Drive{{State: statePresent, Type: mediumNone, ControllerType: device.SATA}}, target, disks.Spec.DeviceChange)
	devicetest.Check(t, set, []string{"cdrom[0]: <nil> to none", "add VirtualCdrom -102"})
	drive := set.Spec.DeviceChange[0].GetVirtualDeviceConfigSpec().Device.GetVirtualDevice()
	if drive.ControllerKey != -100 || *drive.UnitNumber != 1 {
		t.Errorf("the drive is unit %d of controller %d", *drive.UnitNumber, drive.ControllerKey)
	}
}

func TestAnImageInAFolderThatTheServerDoesNotPlace(t *testing.T) {
	const shownID = "[ds] 5f3c1a2b-9c1d-4e2f-8a3b-0cc47a8d1e20"
	drive, image := driveAt(ideKey, 0), &types.VirtualCdromIsoBackingInfo{}
	image.FileName, drive.Backing = shownID+"/a.iso", image
	target := vmWith(drive)
	store := devicetest.Add(target, vsphere.KindDatastore, "ds")
	inventory.URL.Set(store, "ds:///ds/")
	target.VM.Datastore = []vsphere.Ref{store.Ref}
	target.Folders = map[datastore.TopFolder]change.FolderID{}
	for _, name := range []string{"db", "secret"} {
		folder := datastore.TopFolder{Datacenter: target.Placement.Datacenter.Ref, Datastore: inventory.URL.Of(store), Name: name}
		target.Folders[folder] = change.FolderID{Err: errors.New("denied")}
	}
	set := Plan([]Drive{{State: statePresent, Type: mediumISO, ISOPath: "[ds] secret/a.iso", ControllerType: device.IDE}}, target, nil)
	plantest.ExpectStarts(t, set, []string{"cdrom[0]: " + shownID, "warn: Whether the drive holds"})
	if !set.Differences[0].Unsure {
		t.Error("the difference is taken for certain")
	}

	for folder := range target.Folders {
		target.Folders[folder] = change.FolderID{Err: &vsphere.Fault{Kind: "MethodNotFound"}}
	}
	for path, want := range map[disk.DatastorePath]string{"[ds] db/a.iso": "warn: cdrom[0].iso_path is taken to be", "[ds] db/b.iso": "cdrom[0]: " + shownID} {
		set = Plan([]Drive{{State: statePresent, Type: mediumISO, ISOPath: path, ControllerType: device.IDE}}, target, nil)
		plantest.ExpectStarts(t, set, []string{want})
	}
}
