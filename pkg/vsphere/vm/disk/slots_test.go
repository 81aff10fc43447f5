package disk

import (
	"slices"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/vmread"
	"settle/tests/lab/vspherelab/devicetest"
	"settle/tests/lab/vspherelab/plantest"
)

// slotTarget has an LSI controller with a thin disk of 1 GB at unit 0, and a physical RDM at unit 1.
func slotTarget() change.Target {
	controller := &types.VirtualLsiLogicController{}
	controller.Key, controller.SharedBus = 1000, types.VirtualSCSISharingNoSharing
	flat, raw := formatBacking("thin"), &rawBacking{DeviceName: "vml.0200600a09804c", CompatibilityMode: "physicalMode", DiskMode: "independent_persistent"}
	flat.FileName, flat.DiskMode, raw.FileName = "[ds] web/web.vmdk", "persistent", "[ds] web/lun.vmdk"
	disk := func(unit int32, backing types.BaseVirtualDeviceBackingInfo) *types.VirtualDisk {
		return &types.VirtualDisk{CapacityInKB: 1 << 20, VirtualDevice: types.VirtualDevice{Key: 2000 + unit, ControllerKey: 1000, UnitNumber: &unit, Backing: backing}}
	}
	target := devicetest.Target(controller, disk(0, flat), disk(1, raw))
	target.Config.Version, target.DiskUses = "vmx-13", &vmread.DiskUses{}
	target.Config.Files.VmPathName = "[ds] web/web.vmx"
	target.VM.Datastore = []vsphere.Ref{devicetest.Add(target, vsphere.KindDatastore, "ds").Ref}
	return target
}

func firstDisk(target *change.Target) *types.VirtualDisk {
	return target.Config.Hardware.Device[1].(*types.VirtualDisk)
}

// storedAs gives the first disk a file, and parents.
func storedAs(files ...string) func(*change.Target) {
	return func(target *change.Target) {
		var backing *flatBacking
		for _, file := range slices.Backward(files) {
			backing = &flatBacking{Parent: backing, DiskMode: "persistent"}
			backing.FileName = file
		}
		firstDisk(target).Backing = backing
	}
}

func at(controller, unit int32, entry SlotDisk) SlotDisk {
	entry.ControllerNumber, entry.Unit = &controller, unit
	return entry
}

func TestPlanSlots(t *testing.T) {
	const write = "send ReconfigVM_Task"
	destroy := at(0, 0, SlotDisk{State: stateAbsent, Destroy: true})
	shared := ansible.Defaulted[bool]{Value: true, Given: true}
	snapshot := func(target *change.Target) {
		target.VM.Snapshot = &types.VirtualMachineSnapshotInfo{RootSnapshotList: []types.VirtualMachineSnapshotTree{{}}}
	}
	for _, row := range []struct {
		name   string
		entry  SlotDisk
		given  func(*change.Target)
		starts []string
	}{
		{"no size keeps a disk as it is", at(0, 0, SlotDisk{}), nil, nil},
		{"a size that was rounded up is met", at(0, 0, SlotDisk{Size: 1<<20 - 1}), nil, nil},
		{"an empty slot is absent", at(3, 0, SlotDisk{State: stateAbsent, Destroy: true}), nil, nil},
		{"a disk grows beside its filename", at(0, 0, SlotDisk{Size: 2 << 20, Filename: "[ds] web/web.vmdk"}), nil, []string{"disk[0].size: 1 GB to 2 GB", write}},
		{"another file guards a removal", at(0, 0, SlotDisk{State: stateAbsent, Filename: "[ds] b.vmdk"}), nil, []string{"refuse: disk[0].filename is [ds] b.vmdk, but scsi0:0 holds"}},
		{"another controller guards a removal", at(0, 0, SlotDisk{State: stateAbsent, ControllerType: "buslogic"}), nil,
			[]string{"disk[0]: 1 GB, [ds] web/web.vmdk, at scsi0:0 to detached", write, "refuse: disk[0] is on a buslogic controller"}},
		{"unread VMs are a warning for a private disk", at(0, 0, SlotDisk{State: stateAbsent, Destroy: true}), func(target *change.Target) { target.DiskUses.Hidden = 2 },
			[]string{"disk[0]: 1 GB, [ds] web/web.vmdk, at scsi0:0 to destroyed: [ds] web/web.vmdk", write, "warn: 2 of the VMs"}},
		{"unread VMs save a disk from another folder", destroy, func(target *change.Target) {
			storedAs("[ds] db/db.vmdk")(target)
			target.DiskUses.Hidden = 1
		}, []string{"disk[0]:", write, "refuse: disk[0] is not destroyed, since it is shared, a delta or outside"}},
		{"the diff names a whole chain", destroy, storedAs("[ds] web/d.vmdk", "[ds] web/p.vmdk"),
			[]string{"disk[0]: 1 GB, [ds] web/d.vmdk over [ds] web/p.vmdk, at scsi0:0 to destroyed: [ds] web/d.vmdk, [ds] web/p.vmdk", write}},
		{"a file of another slot is not destroyed", destroy, storedAs("[ds] web/d.vmdk", "[ds] web/lun.vmdk"),
			[]string{"disk[0]:", write, "refuse: disk[0] cannot be destroyed, since the disk at scsi0:1"}},
		{"a first class disk is not destroyed", destroy, func(target *change.Target) { firstDisk(target).VDiskId = &types.ID{Id: "a1"} },
			[]string{"disk[0]:", write, "refuse: disk[0] is the first class disk a1"}},
		{"a suspended VM keeps its disks", destroy, func(target *change.Target) { target.Power = change.Suspended },
			[]string{"disk[0]:", write, "refuse: /DC/vm/web is suspended"}},
		{"a parent is not attached", at(0, 2, SlotDisk{Filename: "[ds] web/p.vmdk"}), storedAs("[ds] web/d.vmdk", "[ds] web/p.vmdk"),
			[]string{"disk[0]: <nil> to", write, "refuse: disk[0].filename is a parent of [ds] web/d.vmdk"}},
		{"an rdm beside its filename does not grow", at(0, 1, SlotDisk{Type: typeRaw, Filename: "[ds] web/lun.vmdk", Size: 2 << 20}), nil,
			[]string{"disk[0].size:", write, "refuse: disk[0].size cannot grow, since an rdm"}},
		{"a file is not attached twice", at(0, 2, SlotDisk{Filename: "[ds] web/web.vmdk"}), nil, []string{"disk[0]: <nil> to", write, "refuse: disk[0].filename is already the disk at scsi0:0"}},
		{"the existing controller limits the unit", at(0, 20, SlotDisk{Size: 8}), nil, []string{"disk[0]: <nil> to", write, "refuse: disk[0].unit_number must be 0 to 15 for lsilogic"}},
		{"the hardware version limits the unit", at(1, 20, SlotDisk{Size: 8}), nil,
			[]string{"controller scsi1: <nil> to paravirtual", "disk[0]: <nil> to", write, "refuse: disk[0].unit_number can be over 15 only from hardware version 14"}},
		{"a controller is not replaced", at(0, 0, SlotDisk{ControllerType: "paravirtual", BusSharing: "virtualSharing"}), nil,
			[]string{"warn: SCSI controller 0 is lsilogic", "warn: SCSI controller 0 has noSharing"}},
		{"a thin disk cannot be shared", at(0, 0, SlotDisk{Sharing: shared}), nil, []string{"refuse: disk[0].sharing needs a disk of type"}},
		{"sharing needs the VM off", at(0, 1, SlotDisk{Sharing: shared}), devicetest.Running, []string{"disk[0].sharing: false to true", write, "refuse: disk[0].sharing cannot change while"}},
		{"a mode cannot change under a snapshot", at(0, 0, SlotDisk{Mode: "independent_persistent"}), snapshot,
			[]string{"disk[0].disk_mode: persistent to", write, "refuse: disk[0].disk_mode cannot change while the VM has a snapshot"}},
		{"a new rdm needs its mode", at(0, 2, SlotDisk{Type: typeRaw, RDMPath: "naa.1"}), nil, []string{"disk[0]: <nil> to naa.1, rdm", write, "refuse: disk[0] is a new rdm"}},
		{"an rdm is known by its vml name", at(0, 1, SlotDisk{Type: typeRaw, RDMPath: "/vmfs/devices/disks/naa.600A0980", Mode: "persistent"}), nil, nil},
		{"an rdm is neither resized nor replaced", at(0, 1, SlotDisk{Type: typeRaw, RDMPath: "naa.77", Compatibility: "virtualMode", Size: 8}), nil,
			[]string{"warn: disk[0] is 1 GB, not 8 KB", "warn: disk[0] is in physicalMode", "warn: disk[0] maps vml."}},
		{"a disk is not converted", at(0, 0, SlotDisk{Type: "thick"}), nil, []string{"warn: disk[0] is thin, not thick"}},
		{"persistent memory needs the VM off", at(0, 2, SlotDisk{Type: typeMemory, Size: 8, Datastore: "ds"}), devicetest.Running,
			[]string{"disk[0]: <nil> to 8 KB, vpmemdisk", write, "refuse: disk[0] cannot change while", "warn: disk[0] is a vpmemdisk"}},
		{"the default allocation is met", at(0, 0, SlotDisk{IOLimit: &IOLimit{Limit: new(int64(-1))}, Shares: &Shares{Level: "normal"}}), nil, nil},
		{"shares win over those of iolimit", at(0, 0, SlotDisk{IOLimit: &IOLimit{Shares: &Shares{Level: "low"}}, Shares: &Shares{"custom", 1300}}), nil,
			[]string{"disk[0].shares: normal to 1300", write}},
	} {
		t.Run(row.name, func(t *testing.T) {
			target := slotTarget()
			if row.given != nil {
				row.given(&target)
			}
			plantest.ExpectStarts(t, PlanSlots([]SlotDisk{row.entry}, target), row.starts)
		})
	}
}

func TestASlotIsNamedInOneWay(t *testing.T) {
	one, two := new(int32(1)), new(int32(2))
	for _, row := range []struct {
		name  string
		entry SlotDisk
		want  string
	}{
		{"no controller", SlotDisk{}, "one of scsi_controller, controller_number"},
		{"two numbers", SlotDisk{SCSIController: one, ControllerNumber: two}, "differ"},
		{"two types", SlotDisk{SCSIController: one, SCSIType: "buslogic", ControllerType: "lsilogic"}, "differ"},
		{"a SCSI number for SATA", SlotDisk{SCSIController: one, ControllerType: "sata"}, "takes controller_number"},
		{"the controller's own unit", SlotDisk{SCSIController: one, Unit: 7}, "controller's own"},
		{"a third IDE controller", SlotDisk{ControllerNumber: two, ControllerType: "ide"}, "0 to 1 for ide"},
		{"a LUN without its type", SlotDisk{SCSIController: one, RDMPath: "naa.1"}, "needs type rdm"},
		{"two sizes", SlotDisk{SCSIController: one, SizeGB: 1, SizeMB: 1}, "two sizes"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if err := row.entry.Validate(); err == nil || !strings.Contains(err.Error(), row.want) {
				t.Errorf("got %v, want %q", err, row.want)
			}
		})
	}
}
