package vsphere_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_disk"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	firstSlot  = `scsi_controller: 0, unit_number: 0`
	secondSlot = `scsi_controller: 0, unit_number: 1`
)

// slotted gives the disk option with one entry.
func slotted(slot, rest string, args ...any) string {
	return `disk: [{` + slot + `, ` + fmt.Sprintf(rest, args...) + `}]`
}

func TestDisksAreAddedGrownDetachedAndDestroyed(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	disks := s.diskOperator()
	added := disks.changes(`disk: [
		{scsi_controller: 0, unit_number: 0, size: 1.5 GB},
		{scsi_controller: 1, unit_number: 0, size_mb: 8, type: thin, datastore: LocalDS_1, iolimit: {limit: 500, shares: {level: high}}},
		{scsi_controller: 1, scsi_type: lsilogicsas, unit_number: 1, size_mb: 16, disk_mode: independent_persistent, shares: {level_value: 1300}},
		{controller_type: sata, controller_number: 0, unit_number: 3, size_mb: 4, type: eagerzeroedthick, sharing: true},
		{controller_type: nvme, controller_number: 2, unit_number: 0, state: absent}]`)
	s.expectWarnings(added)
	s.expect(added, `disk_changes: {"0": Disk reconfigured., "1": Disk created., "2": Disk created., "3": Disk created.},
		disk_data.1.iolimit_limit: 500, disk_data.1.shares_limit: 2000, disk_data.1.controller_type: lsilogicsas, disk_data.1.backing_datastore: LocalDS_1,
		disk_data.2.iolimit_shares_limit: 1300, disk_data.3.backing_sharing: sharingMultiWriter, disk_data.3.controller_type: sata`)
	s.expectDevices(web, pvscsi, "controller VirtualAHCIController 0", "controller VirtualLsiLogicSASController 1",
		"disk ahci0:3 4 MB [LocalDS_0] persistent eagerlyScrub", "disk lsilogic-sas1:0 8 MB [LocalDS_1] persistent thinProvisioned",
		"disk lsilogic-sas1:1 16 MB [LocalDS_0] independent_persistent", "disk pvscsi0:0 1536 MB [LocalDS_0] persistent thinProvisioned", firstNIC+" connected")
	s.diskReader().run().Unchanged(t).Expect(t, lab.Args{"guest_disk_info": added.Get("disk_data").Value()})

	const data, elsewhere = `scsi_controller: 1, unit_number: 0`, `scsi_controller: 0, unit_number: 5`
	file := added.Get("disk_data.1.backing_filename").String()
	s.expect(disks.changes(slotted(data, `iolimit: {limit: -1}, shares: {level: low}`)), `disk_data.1.iolimit_limit: -1, disk_data.1.shares_level: low`)
	disks.changes(fmt.Sprintf(`disk: [{%s, filename: "%s"}, {%s, state: absent, destroy: false}]`, elsewhere, file, data))
	disks.changes(slotted(elsewhere, `state: absent, destroy: false`))
	disks.changes(slotted(data, `filename: "%s"`, strings.Replace(file, "] ", "]/./", 1)))
	destroyed := disks.changes(slotted(data, `state: absent`))
	if got := destroyed.Get("diff.after").Map()["disk[0]"].String(); got != "destroyed: "+file || s.HasFile(t, file) {
		t.Errorf("the diff has %q, and %s is still there: %v", got, file, s.HasFile(t, file))
	}
}

func TestADiskTaskWithOneBadEntryWritesNothing(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	s.AddVM(t, golden).Template()
	disks := s.diskOperator()
	const good = `{scsi_controller: 2, unit_number: 0, size_mb: 8}`
	for entry, phrase := range map[string]string{
		firstSlot + `, size_mb: 512`:                                             "cannot shrink",
		secondSlot + `, size_mb: 8, datastore: nowhere`:                          "it reaches LocalDS_0",
		`controller_type: ide, controller_number: 0, unit_number: 0, size_mb: 8`: "while the VM is powered on",
	} {
		disks.refuses("validate", phrase, `disk: [`+good+`, {`+entry+`}]`)
	}
	disks.refuses("args", "both at scsi2:0", `disk: [`+good+`, `+good+`]`)
	disks.refuses("args", "unit_number", `disk: [{scsi_controller: 0, state: absent}]`)
	disks.refuses("args", "destroy has no value", slotted(firstSlot, `state: absent, destroy: null`))
	disks.refuses("args", "unit_number must be a whole number", `disk: [{scsi_controller: 0, unit_number: false, state: absent}]`)
	disks.refuses("validate", "is a template", `name: golden, disk: [`+good+`]`)
	disks.run(slotted(secondSlot, `filename: "[LocalDS_0] no.vmdk"`)).Failed(t, "reconfig", "was not found").Expect(t, lab.Args{"changed": false})
}

func TestADiskThatIsInUseIsNotDestroyed(t *testing.T) {
	s := vcenter(t)
	first, second := s.AddVM(t, web), s.AddVM(t, "/DC0/vm/other/db")
	disks := s.diskOperator()
	file := disks.changes(slotted(secondSlot, `size_mb: 8, type: eagerzeroedthick, sharing: true, datastore: LocalDS_1`)).Get("disk_data.1.backing_filename").String()
	first.Running()
	second.Running()
	disks.run(`name: db`, slotted(secondSlot, `filename: "%s"`, file)).Failed(t, "reconfig", "locked")
	s.expect(disks.changes(`name: db, `+slotted(secondSlot, `filename: "%s", sharing: true`, file)), `disk_data.1.capacity_in_kb: 8192`)
	s.Finish(t)(second.PowerOff(context.Background()))
	destroy := slotted(secondSlot, `state: absent`)
	disks.refuses("validate", file+" is also used by db", destroy)

	blind := disks
	blind.site = s.as("tenant", vspherelab.Grant{On: web, Privileges: vmwareguestdisk.Privileges.Roles[0].IDs()})
	blind.refuses("validate", "cannot read the datastore LocalDS_1", destroy)
	blind.site = s.as("tenant", vspherelab.Grant{On: web, Privileges: vmwareguestdisk.Privileges.Roles[0].IDs()}, vspherelab.Grant{On: "/DC0/datastore"})
	blind.refuses("validate", "1 of the VMs on its datastore cannot be read", destroy)

	second.Snapshot("before")
	disks.refuses("validate", "part of the snapshot before (id 1)", `name: db`, slotted(secondSlot, `state: absent, destroy: false`))
	disks.refuses("validate", "while the VM has a snapshot", `name: db`, slotted(firstSlot, `size_gb: 2`))
	// A disk that came after the snapshot is no part of it.
	disks.changes(`name: db, ` + slotted(`scsi_controller: 0, unit_number: 2`, `size_mb: 1`))
	disks.changes(`name: db, ` + slotted(`scsi_controller: 0, unit_number: 2`, `state: absent`))
	devices, err := second.Device(context.Background())
	lab.Must(t, err)
	lab.Must(t, second.RemoveDevice(context.Background(), true, devices.SelectByType(&types.VirtualDisk{})[1]))
	disks.refuses("validate", "also used by a snapshot of db", destroy)
	if !s.HasFile(t, file) {
		t.Fatalf("%s is gone", file)
	}
	s.Finish(t)(second.RemoveAllSnapshot(context.Background(), nil))
	disks.changes(destroy)
}

func TestASnapshotTakenAfterThePlanSavesTheDisk(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Number == 0 {
			machine.Snapshot("backup")
		}
		return vspherelab.Fault{}
	})
	s.diskOperator().run(slotted(firstSlot, `state: absent`)).Failed(t, "validate", "snapshot backup").Expect(t, lab.Args{"changed": false})
	s.expectDevices(web, pvscsi, rootDisk, firstNIC)
}

func TestALinkedClonesParentIsNotDestroyed(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Snapshot("base")
	s.run(newClone, `linked_clone: true, snapshot_src: base`).Changed(t)
	s.diskOperator().refuses("validate", "also used by a snapshot of golden", slotted(firstSlot, `state: absent`))
}

func TestRawDevicesAreMappedAndShared(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/db")
	lun, disks := s.AddLUN("naa.600a0980", 4096), s.diskOperator()
	const slot = `scsi_controller: 1, unit_number: 0, bus_sharing: physicalSharing, type: rdm`
	disks.run(slotted(slot, `rdm_path: /vmfs/devices/disks/naa.1, compatibility_mode: virtualMode`)).Failed(t, "reconfig", "deviceName")
	mapping := slotted(slot, `rdm_path: %s, compatibility_mode: physicalMode`, lun)
	mapped := disks.changes(mapping)
	s.expectWarnings(disks.run(mapping))
	s.expect(mapped, `disk_data.1.backing_type: RawDiskMappingVer1, disk_data.1.capacity_in_kb: 4096, disk_data.1.backing_disk_mode: independent_persistent`)
	shared := disks.changes(`name: db, ` + slotted(slot, `cluster_disk: true, filename: "%s"`, mapped.Get("disk_data.1.backing_filename")))
	shared.Expect(t, lab.Args{"disk_data.1.backing_lunuuid": mapped.Get("disk_data.1.backing_lunuuid").String()})
	s.VM(t, "/DC0/vm/db").Read().Expect(t, lab.Args{`config.hardware.device.#(sharedBus=="physicalSharing").busNumber`: 1})
	disks.refuses("validate", "also used by db", slotted(slot, `state: absent`))
	disks.changes(`name: db, ` + slotted(slot, `state: absent, destroy: false`))
	disks.changes(slotted(slot, `state: absent`))
}

func TestColdDisksAndDatastoreClusters(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Pod = 1 }})
	s.AddVM(t, web)
	disks := s.diskOperator()
	s.expect(disks.changes(slotted(secondSlot, `type: vpmemdisk, size_mb: 8`)), `disk_data.1.backing_type: LocalPMem`)
	s.expect(disks.changes(slotted(`controller_type: ide, controller_number: 1, unit_number: 1`, `size_mb: 8, autoselect_datastore: true`)),
		`disk_data.2.controller_type: ide, disk_data.2.backing_datastore: LocalDS_1`)
	s.expect(disks.changes(slotted(firstSlot, `disk_mode: independent_nonpersistent`)), `disk_data.0.backing_diskmode: independent_nonpersistent`)

	pod := object.NewStoragePod(s.Client.Client, s.Ref(t, "/DC0/datastore/DC0_POD0"))
	s.Finish(t)(pod.MoveInto(context.Background(), []vspherelab.Ref{s.Ref(t, "/DC0/datastore/LocalDS_1")}))
	disks.site = s
	s.expect(disks.changes(slotted(`scsi_controller: 0, unit_number: 2`, `size_mb: 8, datastore: DC0_POD0`)), `disk_data.3.backing_datastore: LocalDS_1`)
}
