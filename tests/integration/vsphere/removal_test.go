package vsphere_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	removeWeb = `name: web, state: absent`
	webDisk   = "[LocalDS_0] web/web.vmdk"
)

// attachDisk gives a VM an existing file as its second disk.
func (s *site) attachDisk(machine vspherelab.Machine, file string, edits ...func(*types.VirtualDisk)) {
	s.t.Helper()
	devices, err := machine.Device(context.Background())
	lab.Must(s.t, err)
	controller, err := devices.FindDiskController("")
	lab.Must(s.t, err)
	disk := devices.CreateDisk(controller, vspherelab.Ref{}, "")
	disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo).FileName = file
	for _, edit := range edits {
		edit(disk)
	}
	machine.Configure(types.VirtualMachineConfigSpec{DeviceChange: []types.BaseVirtualDeviceConfigSpec{
		&types.VirtualDeviceConfigSpec{Operation: types.VirtualDeviceConfigSpecOperationAdd, Device: disk},
	}})
}

// looseDisk makes a disk file that no registered VM has.
func (s *site) looseDisk(name string) (file string) {
	lab.Must(s.t, s.AddVM(s.t, "/DC0/vm/"+name).Unregister(context.Background()))
	return "[LocalDS_0] " + name + "/" + name + ".vmdk"
}

func firstClass(disk *types.VirtualDisk) { disk.VDiskId = &types.ID{Id: "volume-1"} }

func (s *site) expectFile(file string, there bool) {
	s.t.Helper()
	if s.HasFile(s.t, file) != there {
		s.t.Fatalf("%s is there: %v, want %v", file, !there, there)
	}
}

// alwaysRefuses expects a refusal in a real run and in check mode.
func (s *site) alwaysRefuses(op, phrase string, options ...string) {
	s.t.Helper()
	s.refuses(op, phrase, options...)
	s.refuses(op, phrase, append(options, checkMode)...)
}

func TestRemovalKeepsAnotherVMsDisk(t *testing.T) {
	s := vcenter(t)
	const file = "[LocalDS_0] db/db.vmdk"
	s.AddVM(t, "/DC0/vm/db")
	machine := s.AddVM(t, web)
	s.attachDisk(machine, file)
	machine.Running()
	s.alwaysRefuses("validate", file+" is in its folder and is also used by web", `name: db, state: absent, force: true`)
	s.expect(s.run(removeWeb, `force: true`, checkMode), `diff.after: {power: poweredoff, state: absent, "disk[1]": "detached, and its files are kept"}`)
	s.expectWarnings(s.converge("power detach_disks destroy", removeWeb, `force: true`), file+" is detached and kept, since it is also used by db")
	s.expectFile(file, true)
	s.expectFile(webDisk, false)
	s.expectWarnings(s.converge("destroy", `name: db, state: absent`))
	s.expectFile(file, false)
}

func TestRemovalKeepsAFirstClassDisk(t *testing.T) {
	s := vcenter(t)
	file, machine := s.looseDisk("fcd"), s.AddVM(t, web)
	s.attachDisk(machine, file, firstClass)
	machine.Snapshot("backup")
	s.alwaysRefuses("validate", "snapshot backup (id 1) keeps it from being detached", removeWeb, `force: true`)
	s.Finish(t)(machine.RemoveAllSnapshot(context.Background(), nil))
	s.Finish(t)(machine.Running().Suspend(context.Background()))
	operator := s.as("operator", vspherelab.Grant{On: "/", Privileges: vmwareguest.Privileges.Roles[0].IDs()})
	s.expectWarnings(operator.converge("power detach_disks destroy", removeWeb), "first class disk volume-1")
	s.expectFile(file, true)

	s.attachDisk(s.AddVM(t, golden), file, firstClass)
	s.VM(t, golden).Template()
	s.alwaysRefuses("validate", "is_template: false", `name: golden, state: absent`)
	s.converge("UnregisterVM", `name: golden, state: absent, delete_from_inventory: true`)
	s.expectFile(file, true)
}

func TestRemovalTakesAnAttachedDiskThatNobodyElseHas(t *testing.T) {
	s := vcenter(t)
	file, machine := s.looseDisk("spare"), s.AddVM(t, web)
	s.attachDisk(machine, file)
	machine.Snapshot("backup")
	s.expectWarnings(s.converge("destroy", removeWeb))
	s.expectFile(file, false)
}

func TestRemovalRefusesTheBaseOfALinkedClone(t *testing.T) {
	for _, datastore := range []string{"LocalDS_0", "LocalDS_1"} {
		t.Run(datastore, func(t *testing.T) {
			s := vcenter(t)
			const base = "[LocalDS_0] golden/golden.vmdk"
			s.AddVM(t, golden).Snapshot("base")
			s.run(newClone, `linked_clone: true, snapshot_src: base, datastore: `+datastore).Changed(t)
			s.alwaysRefuses("validate", "also used by web; remove those VMs first", `name: golden, state: absent, force: true`)
			s.VM(t, web).Snapshot("own")
			s.expectWarnings(s.converge("destroy", removeWeb))
			s.expectFile(base, true)
			s.converge("destroy", `name: golden, state: absent`)
		})
	}
}

func TestRemovalKeepsAnImageThatAnotherVMHasInItsDrive(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, "/DC0/vm/db")
	s.AddFile(t, "[LocalDS_0] web/seed.iso")
	s.converge("reconfig", `name: db, cdrom: [{type: iso, iso_path: "[LocalDS_0] web/seed.iso"}]`)
	s.alwaysRefuses("validate", "seed.iso is in its folder and is also used by db", removeWeb)
}

func TestRemovalByAUserWhoCannotSeeTheOtherVMs(t *testing.T) {
	s := vcenter(t)
	const file = "[LocalDS_0] db/db.vmdk"
	s.AddVM(t, "/DC0/vm/db")
	s.attachDisk(s.AddVM(t, "/DC0/vm/team/web"), file)
	own := vspherelab.Grant{On: "/DC0/vm/team", Privileges: vmwareguest.Privileges.Roles[0].IDs()}
	tenant := s.as("tenant", own, vspherelab.Grant{On: "/DC0/datastore"})
	s.expectWarnings(tenant.converge("detach_disks destroy", removeWeb), "outside the VM's folder", "cannot be read")
	s.expectFile(file, true)
	s.AddVM(t, "/DC0/vm/team/web").Snapshot("backup")
	s.expectWarnings(s.as("blind", own).converge("destroy", removeWeb), "cannot read the datastore LocalDS_0")
}

func TestRemovalAfterAFailedOrOvertakenDetach(t *testing.T) {
	s := vcenter(t)
	file, machine := s.looseDisk("fcd"), s.AddVM(t, web)
	s.attachDisk(machine, file, firstClass)
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Number == 0 {
			machine.Snapshot("backup")
		}
		return vspherelab.Fault{}
	})
	s.run(removeWeb).Failed(t, "validate", "snapshot backup").Expect(t, lab.Args{"changed": false})
	s.Finish(t)(machine.RemoveAllSnapshot(context.Background(), nil))
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "locked"}))
	s.run(removeWeb).Failed(t, "detach_disks", "locked").Expect(t, lab.Args{"changed": false, "ops.#.op": []string{"detach_disks"}})
	s.expectFile(file, true)
	s.expectFile(webDisk, true)
}

func TestANullDoesNotWidenARemoval(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	for _, option := range []string{"folder", "datacenter", "delete_from_inventory"} {
		s.alwaysRefuses("args", option+" has no value", removeWeb, option+`: null`)
		s.run(`name: web`, option+`: null`).Unchanged(t)
	}
}

func TestAVMThatGoesWhileItsDisksAreCheckedIsRemoved(t *testing.T) {
	s := vcenter(t)
	proxy, machine := s.proxied(), s.AddVM(t, web)
	var once sync.Once
	proxy.Reset(func(request lab.Request) lab.Fault {
		if strings.Contains(request.Body, "<name>Datastore.vm</name>") {
			once.Do(func() { s.Finish(t)(machine.Destroy(context.Background())) })
		}
		return lab.Pass
	})
	s.run(removeWeb).Unchanged(t)
	s.expectFile(webDisk, false)
}
