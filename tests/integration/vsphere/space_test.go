package vsphere_test

import (
	"context"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"

	"settle/modules/vmware_guest_disk"
	"settle/tests/lab/vspherelab"
)

func TestThickDisksAreSpreadOverTheDatastores(t *testing.T) {
	s := start(t, vspherelab.Options{Shape: func(model *simulator.Model) { model.Pod = 1 }})
	s.AddVM(t, web)
	datastores := []vspherelab.Ref{s.Ref(t, firstDatastore), s.Ref(t, secondDatastore)}
	s.Finish(t)(object.NewStoragePod(s.Client.Client, s.Ref(t, "/DC0/datastore/DC0_POD0")).MoveInto(context.Background(), datastores))
	makeRoom := func() {
		s.SetFreeSpace(datastores[0], 100<<30)
		s.SetFreeSpace(datastores[1], 120<<30)
	}
	disks := deviceOperator{s, vmwareguestdisk.Module, `name: web`}
	for controller, choice := range map[string]string{"1": `autoselect_datastore: true`, "2": `datastore: DC0_POD0`} {
		entry := func(unit string) string {
			return `{scsi_controller: ` + controller + `, unit_number: ` + unit + `, size_gb: 90, ` + choice + `}`
		}
		makeRoom()
		disks.refuses("validate", "has no room for 90.0GB", `disk: [`+entry("0")+`, `+entry("1")+`, `+entry("2")+`]`)
		disks.changes(`disk: [` + entry("0") + `, ` + entry("1") + `]`)
		makeRoom()
		disk := `{size_gb: 90, ` + choice + `}`
		s.converge("create", newVM, `name: made`+controller+`, datastore: null, disk: [`+disk+`, `+disk+`]`)
		makeRoom()
		s.converge("clone", `name: copy`+controller+`, folder: vm, template: made`+controller+`, disk: [{`+choice+`}, {`+choice+`}]`)
	}
	makeRoom()
	s.expect(s.converge("create", newVM, `name: mixed, datastore: null, disk: [{size_gb: 50, autoselect_datastore: true}, {size_gb: 110, autoselect_datastore: true}]`),
		`instance.hw_files.0: "[LocalDS_0] mixed/mixed.vmx"`)
}

func TestOnlyADatastoreThatTheUserMayFillIsSelected(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.SetFreeSpace(s.Ref(t, firstDatastore), 1<<30)
	everywhere := vspherelab.Grant{On: "/DC0", Privileges: append(vmwareguestdisk.Privileges.Roles[0].IDs(), "Datastore.AllocateSpace")}
	disks := deviceOperator{s.as("tenant", everywhere, vspherelab.Grant{On: secondDatastore}), vmwareguestdisk.Module, `name: web`}
	const entry = `size_mb: 8, autoselect_datastore: true`
	s.expect(disks.changes(slotted(secondSlot, entry)), `disk_data.1.backing_datastore: LocalDS_0`)
	disks.refuses("validate", "lacks the privilege Datastore.AllocateSpace on LocalDS_1", slotted(`scsi_controller: 0, unit_number: 2`, entry+`, datastore: DS_1`))
}
