package vsphere_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_disk"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	secondDatastore    = "/DC0/datastore/LocalDS_1"
	recordedDatastores = "/" + vspherelab.RecordedDatacenter + "/datastore/"
)

// nameFolders makes top folders of a datastore come back by id. It returns the first one's.
func (s *site) nameFolders(datastore string, names ...string) string {
	const id = "5f3c1a2b-9c1d-4e2f-8a3b-%012d"
	for i, name := range names {
		lab.Must(s.t, s.NameFolder(s.Ref(s.t, datastore), name, fmt.Sprintf(id, i)))
	}
	return fmt.Sprintf(id, 0)
}

func TestAnImageInAVSANFolderIsMountedOnce(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	id := s.nameFolders(secondDatastore, "v1", "v2")
	s.AddFile(t, "[LocalDS_1] v1/boot.iso")
	s.AddFile(t, "[LocalDS_1] v2/boot.iso")
	image := func(folder string) string {
		return `name: web, cdrom: [{iso_path: "[LocalDS_1] ` + folder + `/boot.iso"}]`
	}
	s.expectWarnings(s.converge("reconfig", image("v1")))
	for _, spelling := range []string{id, "/v1", "v1/."} {
		s.run(image(spelling)).Unchanged(t)
	}
	s.expect(s.converge("power", image("v1"), `state: poweredon`), `drift: []`)
	s.refuses("validate", "differs from the task", image("v2"), `state: poweredon`)
	s.converge("reconfig", image("v2"))
	s.converge("create", newVM, image("v1"), `name: fresh`)

	tenant := s.as("tenant", vspherelab.Grant{On: "/DC0/vm", Privileges: vmwareguest.Privileges.Roles[0].IDs()})
	s.expectWarnings(tenant.run(image("v1")).Changed(t), "cannot be told", "write its folder as")
	tenant.run(image(id)).Unchanged(t)
}

func TestADiskInAVSANFolderIsKnownByEitherName(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/db")
	s.nameFolders(firstDatastore, "db", "web")
	disks := s.diskOperator()
	const file, other = `filename: "[LocalDS_0] db/db.vmdk"`, `filename: "[LocalDS_0] web/db.vmdk"`
	s.expectWarnings(disks.changes(slotted(secondSlot, file)))
	disks.refuses("validate", "but scsi0:1 holds", slotted(secondSlot, other+`, size_gb: 2`))
	disks.refuses("validate", "but scsi0:1 holds", slotted(secondSlot, other+`, state: absent, destroy: false`))
	disks.refuses("validate", "is already the disk at scsi0:1", slotted(`scsi_controller: 0, unit_number: 2`, file))
	s.run(`name: web, disk: [{}, {` + file + `}]`).Unchanged(t)
	s.refuses("validate", "cannot replace", `name: web, disk: [{}, {`+other+`}]`)
	s.refuses("validate", "is already the disk at scsi0:1", `name: web, disk: [{}, {}, {`+file+`}]`)
	// db has not changed since, so it still shows the file by its folder's name.
	disks.refuses("validate", "also used by db", slotted(secondSlot, file+`, state: absent`))
	s.refuses("validate", "also used by web", `name: db, state: absent`)
	disks.changes(slotted(secondSlot, file+`, state: absent, destroy: false`))
}

func TestTheRecordedImageIsKnownByItsFoldersName(t *testing.T) {
	s := recorded(t)
	lab.Must(t, s.NameFolder(s.Ref(t, recordedDatastores+"WorkloadDatastore"), "iso", "1e791e65-f300-a85f-6a48-068cdd1d8254"))
	const task = `name: test-snap, cdrom: [{iso_path: "[WorkloadDatastore] iso/debian-12.1.0-amd64-netinst.iso"}]`
	machine := s.VM(t, "/"+vspherelab.RecordedDatacenter+"/vm/test-snap")
	devices, err := machine.Device(context.Background())
	lab.Must(t, err)
	devices.FindByKey(16000).GetVirtualDevice().Connectable = &types.VirtualDeviceConnectInfo{StartConnected: true, Connected: true, AllowGuestControl: true}
	machine.Set("config.hardware.device", []types.BaseVirtualDevice(devices))
	s.expectWarnings(s.run(task, checkMode).Unchanged(t))
	s.run(strings.Replace(task, "iso/", "other/", 1), checkMode).Changed(t)
	s.run(strings.Replace(task, "12.1.0", "12.2.0", 1), checkMode).Changed(t)
}

func TestTheRecordedProvidersDatastoreIsNotSelected(t *testing.T) {
	s := recorded(t)
	const disk = `size_gb: 1, autoselect_datastore: true`
	added := deviceOperator{s, vmwareguestdisk.Module, `name: test-snap`}.run(slotted(secondSlot, disk), checkMode)
	s.expect(added, `diff.after: {"disk[0]": "1 GB, thick, at scsi0:1"}`)
	made := s.run(newVM, `datacenter: `+vspherelab.RecordedDatacenter+`, datastore: null, disk: [{`+disk+`}, {`+disk+`}]`, checkMode)
	s.expect(made, `diff.after.datastore: WorkloadDatastore`)
	if strings.Contains(made.Get("diff").Raw, "vsanDatastore") {
		t.Errorf("got %s", made.Get("diff").Raw)
	}
}
