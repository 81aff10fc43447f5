package vsphere_test

import (
	"testing"

	"settle/modules/vmware_guest_disk"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestASizeBesideAFilenameIsMet(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/db")
	const file = `filename: "[LocalDS_0] db/db.vmdk"`
	disks := s.diskOperator()
	disks.changes(`name: db, ` + slotted(firstSlot, `state: absent, destroy: false`))
	detach := func(name string) {
		disks.changes(`name: ` + name + `, ` + slotted(secondSlot, `state: absent, destroy: false`))
	}
	expectSizes := func(vm vspherelab.Machine, gb int) {
		t.Helper()
		vm.Read().Expect(t, lab.Args{disksOfVM + ".capacityInKB": []int{1 << 20, gb << 20}})
	}

	disks.refuses("validate", "is 8 MB but [LocalDS_0] db/db.vmdk is 1 GB, and a disk cannot shrink", slotted(secondSlot, file+`, size_mb: 8`))
	s.refuses("validate", "cannot shrink", `name: web, disk: [{}, {size_mb: 8, `+file+`}]`, checkMode)
	s.expectWarnings(disks.changes(slotted(secondSlot, file+`, size_gb: 1`)))
	s.refuses("validate", "cannot shrink", `name: web, disk: [{}, {size_mb: 8, `+file+`}]`)
	s.expectWarnings(s.converge("reconfig", `name: web, disk: [{}, {size_gb: 2, `+file+`}]`))
	expectSizes(machine, 2)

	detach("web")
	const larger = `name: web, disk: [{}, {size_gb: 3, ` + file + `}]`
	planned := s.run(larger, checkMode)
	s.converge("reconfig reconfig", larger, `_ansible_diff: true`).Expect(t, lab.Args{"diff": planned.Get("diff").Value()})
	expectSizes(machine, 3)

	// A user who may not browse the datastore learns the size only from the attached disk.
	detach("web")
	blind := deviceOperator{s.as("tenant", vspherelab.Grant{On: "/DC0", Privileges: append(vmwareguestdisk.Privileges.Roles[0].IDs(), "Datastore.AllocateSpace")}), vmwareguestdisk.Module, `name: web`}
	s.expect(blind.run(slotted(secondSlot, file+`, size_gb: 4`)), `failed: false, ops.#.op: [reconfig, reconfig], disk_changes: {"0": Disk created.}`)
	expectSizes(machine, 4)
	detach("web")
	blind.run(slotted(secondSlot, file+`, size_gb: 1`)).Failed(t, "validate", "cannot shrink").Expect(t, lab.Args{"changed": true})

	detach("web")
	s.converge("create reconfig", newVM, `name: fresh, disk: [{size_gb: 1}, {size_gb: 5, `+file+`}]`)
	expectSizes(s.VM(t, "/DC0/vm/fresh"), 5)
}
