package disk

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/tests/lab/vspherelab/devicetest"
)

const (
	gb      Size = 1 << 20
	scsiKey      = 1000
	ideKey       = 200
	sataKey      = 15000
)

// vmWith has the controllers scsi0, ide0 and sata0, and is on the datastore home. Its host also reaches the datastore fast.
func vmWith(devices ...types.BaseVirtualDevice) change.Target {
	scsi, ide, sata := &types.VirtualLsiLogicController{}, &types.VirtualIDEController{}, &types.VirtualAHCIController{}
	scsi.Key, ide.Key, sata.Key = scsiKey, ideKey, sataKey
	target := devicetest.Target(append(device.List{scsi, ide, sata}, devices...)...)
	target.Placement.Datastore = devicetest.Add(target, vsphere.KindDatastore, "home")
	inventory.Datastores.Set(target.Reach, []vsphere.Ref{target.Placement.Datastore.Ref, devicetest.Add(target, vsphere.KindDatastore, "fast").Ref})
	return target
}

// diskAt is a thin disk of 10 GB on the datastore home.
func diskAt(controllerKey, unit int32) *types.VirtualDisk {
	backing := &flatBacking{ThinProvisioned: new(true), DiskMode: "persistent"}
	backing.FileName, backing.Datastore = fmt.Sprintf("[home] web/%d.vmdk", unit), &vsphere.Ref{Type: vsphere.KindDatastore, Value: "home"}
	disk := &types.VirtualDisk{CapacityInKB: int64(10 * gb)}
	disk.Key, disk.ControllerKey, disk.UnitNumber, disk.Backing = 2000+unit, controllerKey, &unit, backing
	return disk
}

func inSlot(kind string, controller, unit int32) Disk {
	return Disk{Size: gb, ControllerType: kind, ControllerNumber: &controller, UnitNumber: &unit}
}

func TestPlanDisks(t *testing.T) {
	withSnapshot := func(target *change.Target) {
		target.VM.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: make([]types.VirtualMachineSnapshotTree, 1)}
	}
	one := device.List{diskAt(scsiKey, 0)}
	for _, row := range []struct {
		name    string
		has     device.List
		prepare func(*change.Target)
		options Options
		want    []string
	}{
		{name: "no option", has: one},
		{name: "met", has: one, options: Options{Disks: []Disk{{Size: 10 * gb, Type: "thin", Mode: "persistent", Datastore: "home"}}, SCSI: "lsilogic"}},
		{
			name: "grows while running", has: one, prepare: devicetest.Running, options: Options{Disks: []Disk{{Size: 20 * gb}}},
			want: []string{"disk[0].size: 10 GB to 20 GB", "edit VirtualDisk 2000"},
		},
		{
			name: "does not shrink", has: one, options: Options{Disks: []Disk{{Size: gb}}},
			want: []string{"refuse: disk[0].size is 1 GB but the disk at scsi0:0 is 10 GB, and a disk cannot shrink"},
		},
		{
			name: "does not grow under a snapshot", has: one, prepare: withSnapshot, options: Options{Disks: []Disk{{Size: 20 * gb}}},
			want: []string{"disk[0].size: 10 GB to 20 GB", "edit VirtualDisk 2000", "refuse: disk[0].size cannot grow while the VM has a snapshot; remove its snapshots first"},
		},
		{
			name: "IDE grows only when off", has: device.List{diskAt(ideKey, 0)}, prepare: devicetest.Running, options: Options{Disks: []Disk{{Size: 20 * gb}}},
			want: []string{"disk[0].size: 10 GB to 20 GB", "edit VirtualDisk 2000", "refuse: disk[0].size cannot change while the VM is powered on"},
		},
		{
			name: "size and mode are one edit", has: one, options: Options{Disks: []Disk{{Size: 20 * gb, Mode: "independent_persistent"}}},
			want: []string{"disk[0].size: 10 GB to 20 GB", "disk[0].disk_mode: persistent to independent_persistent", "edit VirtualDisk 2000"},
		},
		{
			name: "format and datastore stay", has: one, options: Options{Disks: []Disk{{Type: "thick", Datastore: "fast"}}},
			want: []string{"warn: disk[0] is thin, not thick. An existing disk is not converted.", "warn: disk[0] is on home, not on fast. An existing disk is not moved."},
		},
		{
			name: "a new disk follows the last, past unit 7", has: device.List{diskAt(scsiKey, 6)}, options: Options{Disks: []Disk{{}, {Size: gb, Datastore: "fast"}}},
			want: []string{"disk[1]: <nil> to 1 GB, thick, at scsi0:8, on fast", "add VirtualDisk -100, create its file"},
		},
		{
			name: "positions follow the list", has: device.List{diskAt(sataKey, 1), diskAt(scsiKey, 0)}, options: Options{Disks: []Disk{{Size: 20 * gb}, {}}},
			want: []string{"disk[0].size: 10 GB to 20 GB", "edit VirtualDisk 2001"},
		},
		{
			name: "a new disk fills no gap", has: device.List{diskAt(scsiKey, 3), diskAt(scsiKey, 0)}, options: Options{Disks: []Disk{{}, {}, {Size: gb}}},
			want: []string{"disk[2]: <nil> to 1 GB, thick, at scsi0:4", "add VirtualDisk -100, create its file"},
		},
		{
			name: "no slot after the last", has: device.List{diskAt(scsiKey, 15)}, options: Options{Disks: []Disk{{}, {Size: gb}}},
			want: []string{"refuse: disk[1] has no free slot after the last disk; give each disk controller_type, controller_number and unit_number"},
		},
		{
			name: "too few entries", has: device.List{diskAt(scsiKey, 0), diskAt(scsiKey, 1)}, options: Options{Disks: []Disk{{}}},
			want: []string{"refuse: disk lists 1 disks but there are 2, and none is ever removed; list them all, or name their slots"},
		},
		{
			name: "a slot on a new controller", has: one, options: Options{Disks: []Disk{inSlot(device.NVMe, 1, 2)}},
			want: []string{
				"controller nvme1: <nil> to nvme", "disk[0]: <nil> to 1 GB, thick, at nvme1:2",
				"add VirtualNVMEController -100", "add VirtualDisk -101, create its file",
			},
		},
		{
			name: "a slot on a controller of another type", options: Options{Disks: []Disk{inSlot(device.Paravirtual, 0, 1)}},
			want: []string{"refuse: disk[0].controller_type is paravirtual, but SCSI controller 0 is lsilogic"},
		},
		{
			name: "a file is attached, not created", options: Options{Disks: []Disk{{Filename: "[fast] a.vmdk"}}},
			want: []string{"disk[0]: <nil> to [fast] a.vmdk at scsi0:0", "add VirtualDisk -100"},
		},
		{
			name: "a file replaces no disk", has: one, options: Options{Disks: []Disk{{Filename: "[fast] a.vmdk"}}},
			want: []string{"refuse: disk[0].filename cannot replace the disk at scsi0:0, which is [[home] web/0.vmdk]; list the file after the existing disks"},
		},
		{
			name: "over the largest size", options: Options{Disks: []Disk{{Size: 63 << 30}}},
			want: []string{"disk[0]: <nil> to 63 TB, thick, at scsi0:0", "add VirtualDisk -100, create its file", "refuse: disk[0].size is 63 TB, and a disk holds at most 62 TB"},
		},
		{
			name: "the first controller stays", options: Options{SCSI: device.Paravirtual},
			want: []string{"warn: hardware.scsi is paravirtual, but SCSI controller 0 is lsilogic. It is not replaced, since the guest might not boot."},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmWith(row.has...)
			if row.prepare != nil {
				row.prepare(&target)
			}
			set, _ := PlanDisks(row.options, target, nil)
			devicetest.Check(t, set, row.want)
			if diff := cmp.Diff(device.List{diskAt(scsiKey, 0)}, one); diff != "" {
				t.Errorf("the observed disk was changed:\n%s", diff)
			}
		})
	}
}

func TestLocatorsOfAClone(t *testing.T) {
	home, fast := vsphere.Ref{Type: vsphere.KindDatastore, Value: "home"}, vsphere.Ref{Type: vsphere.KindDatastore, Value: "fast"}
	thick := &flatBacking{ThinProvisioned: new(false), EagerlyScrub: new(false), DiskMode: "persistent"}
	for _, row := range []struct {
		name    string
		options Options
		want    []Locator
	}{
		{name: "a plain copy needs none", options: Options{Disks: []Disk{{Type: "thin", Datastore: "home"}}}},
		{name: "convert covers a disk with no entry", options: Options{Convert: "thick"}, want: []Locator{{DiskId: 2000, Datastore: home, DiskBackingInfo: thick}}},
		{name: "another datastore", options: Options{Disks: []Disk{{Datastore: "fast"}}}, want: []Locator{{DiskId: 2000, Datastore: fast}}},
		{
			name: "a linked disk stays linked", options: Options{Disks: []Disk{{Datastore: "fast"}}, LinkedClone: true},
			want: []Locator{{DiskId: 2000, Datastore: fast, DiskMoveType: "createNewChildDiskBacking"}},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := vmWith(diskAt(scsiKey, 0))
			devicetest.AsSource(&target)
			set, locators := PlanDisks(row.options, target, nil)
			devicetest.Check(t, set, nil)
			if diff := cmp.Diff(row.want, locators); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestValidateDiskSlots(t *testing.T) {
	for _, row := range []struct {
		name  string
		disks []Disk
		want  string
	}{
		{name: "zeros alone name no slot", disks: []Disk{{UnitNumber: new(int32(0))}, {}}, want: "<nil>"},
		{name: "two buses", disks: []Disk{inSlot("lsilogic", 0, 0), inSlot(device.SATA, 0, 0)}, want: "<nil>"},
		{name: "only one names its slot", disks: []Disk{inSlot("lsilogic", 0, 0), {}}, want: "disk[1] needs controller_type, controller_number and unit_number, since a disk names its slot"},
		{name: "the same slot", disks: []Disk{inSlot("lsilogic", 0, 1), inSlot("lsilogic", 0, 1)}, want: "disk[0] and disk[1] are both at scsi0:1"},
		{name: "two types", disks: []Disk{inSlot("lsilogic", 0, 0), inSlot("buslogic", 0, 1)}, want: "disk[0] and disk[1] give SCSI controller 0 different types"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := fmt.Sprint(ValidateDiskSlots(row.disks)); got != row.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
