package vsphere_test

import (
	"context"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

func TestAPowerStateFailsOnAVMThatDiffers(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	const task = `name: web, hardware: {memory_mb: 1024}`
	const drift = `drift: [{option: hardware.memory_mb, wanted: 1024, actual: 512}]`
	for _, state := range []string{"poweredon", "restarted", "poweredoff"} {
		s.alwaysRefuses("validate", "Give reconfigure: true to apply that, or reconfigure: false", task, `state: `+state)
	}
	s.expect(s.run(task, `state: poweredon`), drift)
	s.expect(s.converge("power", task, `state: poweredon, reconfigure: false`), drift)
	machine.WithTools()
	for _, state := range []string{"poweredon", "restarted", "rebootguest"} {
		s.alwaysRefuses("validate", "hardware.memory_mb", task, `state: `+state)
	}
	for state, power := range map[string]string{"poweredoff": "poweredOff", "shutdownguest": "poweredOff", "suspended": "suspended"} {
		stop := `state_change_timeout: 30, state: ` + state
		s.expect(s.run(task, stop, checkMode).Failed(t, "validate", "hardware.memory_mb"), `changed: true, ops.#.outcome: [planned]`)
		s.expect(s.run(task, stop).Failed(t, "validate", "hardware.memory_mb"),
			drift+`, changed: true, ops.#.op: [power], instance.hw_memtotal_mb: 512, instance.hw_power_status: `+power)
		machine.Running().WithTools()
	}
	s.converge("power reconfig", task, `state: poweredoff, reconfigure: true`)
	s.expect(s.converge("power", task, `state: poweredon`), `drift: []`)
}

func TestEveryKindOfDifferenceFailsAPowerState(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.DefineAttribute(t, "owner")
	s.AddPool(t, "/DC0/host/DC0_C0/Resources/gold")
	for options, phrase := range map[string]string{
		`annotation: new`:                          "annotation",
		`disk: [{size_gb: 2}]`:                     "disk[0].size",
		`networks: [{name: DC0_DVPG0}]`:            "networks[0]",
		`networks: [{name: nowhere}]`:              "matches no network",
		`customvalues: [{key: owner, value: ops}]`: "customvalues[owner]",
		`resource_pool: gold, cluster: DC0_C0`:     "resource_pool",
		`hardware: {version: latest}`:              "hardware.version",
		`tags: [nowhere]`:                          "there is no tag",
	} {
		s.refuses("validate", phrase, `name: web, state: poweredon`, options)
		s.run(`name: web, state: poweredoff, reconfigure: false`, options).Unchanged(t)
	}
}

func TestWhatOnlyCreationAppliesDoesNotFailAPowerState(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.AddVM(t, golden).Template()
	for options, phrase := range map[string]string{
		`datastore: LocalDS_1`:                            "not moved",
		`disk: [{size_mb: 1}]`:                            "cannot shrink",
		`disk: [{type: thick}]`:                           "not converted",
		`hardware: {boot_firmware: efi}`:                  "allow_firmware_change",
		`customization: {existing_vm: true, hostname: a}`: "existing_vm",
		`name: golden, hardware: {memory_mb: 1024}`:       "on a template",
	} {
		s.expectWarnings(s.run(`name: web, state: poweredoff`, options).Unchanged(t), phrase)
	}
}

func TestANameMustAgreeWithAnIDUnlessTheTaskRenames(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	uuid := machine.Read().Get("config.uuid").String()
	for _, id := range []string{`moid: ` + machine.Reference().Value, `uuid: ` + uuid} {
		for _, state := range []string{"absent", "absent, reconfigure: true", "poweredon", "poweredoff", "poweredon, reconfigure: false"} {
			s.alwaysRefuses("lookup", "is named web, and not scratch", id, `name: scratch, state: `+state)
		}
		s.expectWarnings(s.run(id, `name: web_`+uuid).Unchanged(t))
	}
	id := `uuid: ` + uuid
	s.expectWarnings(s.converge("power", id, `state: poweredon, name: web_`+uuid))
	s.expect(s.converge("power", id, `state: poweredoff, name: web_`+uuid), `warnings: null, drift: []`)
	s.expect(s.converge("power", id, `state: poweredon, reconfigure: true, name: web_`+uuid), `warnings: null, instance.hw_name: web`)
	s.refuses("lookup", "is named web", id, `name: scratch, state: poweredoff`)
	s.converge("power rename", id, `name: one, state: poweredoff, reconfigure: true`)
	s.converge("rename", id, `name: two`)
	s.converge("destroy", id, `state: absent, name: two_`+uuid)
}

func TestAVMThatIsNotFoundIsNotPassedOver(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, "/DC0/vm/linux/test/web")
	s.AddVM(t, golden).Template()
	for _, state := range []string{"shutdownguest", "rebootguest"} {
		s.refuses("lookup", "the VM wbe does not exist", `name: wbe, state: `+state)
	}
	s.alwaysRefuses("lookup", "folder_match: tail", removeWeb, `folder: test`)
	id := `uuid: ` + machine.Read().Get("config.instanceUuid").String()
	s.alwaysRefuses("lookup", "use_instance_uuid: true", id, `state: absent`)
	s.alwaysRefuses("lookup", "use_instance_uuid: true", id, newClone)
	s.run(removeWeb, `folder: elsewhere`).Unchanged(t)
	s.converge("destroy", removeWeb, `folder: test, folder_match: tail`)
}

func TestAWaitThatCannotEndWellFails(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web)
	for op, option := range map[string]string{"wait_for_ip": "wait_for_ip_address", "wait_for_customize_exist": "wait_for_customization"} {
		for _, more := range []string{`annotation: new`, `state: rebootguest`, checkMode} {
			s.refuses(op, "state: poweredon", `name: web, `+option+`: true`, more)
		}
		s.expect(s.run(`name: web, `+option+`: true`), `diagnosis.cause: not_running, diagnosis.power_state: poweredOff`)
		for _, state := range []string{"poweredoff", "shutdownguest", "suspended"} {
			s.expectWarnings(s.run(`name: web, `+option+`: true, state: `+state).Unchanged(t), "nothing for wait_for_ip_address")
		}
	}

	const task = `name: web, wait_for_customization: true`
	report := func(status string) {
		machine.Set("guest.customizationInfo", types.GuestInfoCustomizationInfo{CustomizationStatus: status, ErrorMsg: "no such domain"})
	}
	machine.Running()
	report("TOOLSDEPLOYPKG_SUCCEEDED")
	s.run(task).Unchanged(t)
	report("TOOLSDEPLOYPKG_FAILED")
	s.alwaysRefuses("wait_for_customize_exist", "no such domain", task, `state: restarted`)
	s.expect(s.run(task), `failed: true, diagnosis.cause: customization_failed`)
	s.run(`name: web, state: poweredon`).Unchanged(t)
	s.expect(s.run(task, `state: poweredoff`), `failed: true, diagnosis.cause: customization_failed, instance.hw_power_status: poweredOff`)
}

func TestANewVMThatIsToBeOffIsNotStartedForAWait(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	result := s.converge("clone", newClone, `state: poweredoff, wait_for_ip_address: true, wait_for_ip_address_timeout: 1`)
	s.expectWarnings(result, "nothing for wait_for_ip_address")
	s.expect(result, `instance.hw_power_status: poweredOff`)
}

func TestThePowerOfADisconnectedVMIsNotVouchedFor(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Disconnected()
	s.AddVM(t, "/DC0/vm/db").Running().Set("guest.ipAddress", "192.0.2.1").Disconnected()
	for _, task := range []string{
		`name: web, state: poweredoff`, `name: web, state: shutdownguest, reconfigure: true`,
		`name: db, state: poweredon`, `name: db, wait_for_ip_address: true`,
	} {
		s.alwaysRefuses("validate", "is disconnected", task)
		s.expect(s.run(task), `diagnosis.cause: disconnected`)
	}
	s.expectWarnings(s.run(`name: web`).Unchanged(t), "last saw")
}

func TestFirmwareUnderAGuestChangesOnlyIfAllowed(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.AddVM(t, "/DC0/vm/db")
	const efi, allowed = `hardware: {boot_firmware: efi}`, `hardware: {boot_firmware: efi, allow_firmware_change: true}`
	s.alwaysRefuses("validate", "allow_firmware_change: true", `name: db`, efi)
	s.alwaysRefuses("validate", "allow_firmware_change: true", newClone, efi)
	s.run(`name: db, hardware: {boot_firmware: bios}`).Unchanged(t)
	s.converge("reconfig", `name: db`, allowed)
	s.run(newClone, allowed).Changed(t)
	s.run(newVM, `name: fresh, disk: [{size_mb: 1}], hardware: {num_cpus: 1, memory_mb: 512, boot_firmware: efi}`).Changed(t)
	s.run(newVM, `name: diskless`).Changed(t)
	s.converge("reconfig", `name: diskless`, efi)
	for _, name := range []string{"db", "web", "fresh", "diskless"} {
		s.VM(t, "/DC0/vm/"+name).Read().Expect(t, lab.Args{"config.firmware": "efi"})
	}
}

func TestAWindowsNameIsNotCutWhereItMatters(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	const long, domain = `name: berlin-prod-sqlserver-01`, `joindomain: example.com, domainadmin: admin, domainadminpassword: join-word`
	s.alwaysRefuses("validate", "at most 15 characters", newClone, long, `customization: {`+domain+`}`)
	s.alwaysRefuses("validate", "at most 15 characters", newClone, `customization: {hostname: berlin-prod-sqlserver-01}`)
	s.alwaysRefuses("validate", "such as sql01", newClone, `customization: {hostname: sql_01}`)
	s.expectWarnings(s.run(newClone, long, `customization: {hostname: berlin-prod-s01.example.com, `+domain+`}`).Changed(t))
	s.expectWarnings(s.run(newClone, `name: berlin-prod-sqlserver-02, customization: {joinworkgroup: LAB}`).Changed(t), "cut to berlin-prod-sql")
}

func TestADriveKeepsItsImageUnlessTypeSaysOtherwise(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	const image = `iso_path: "[LocalDS_0] a.iso"`
	s.converge("reconfig", `name: web, cdrom: [{type: iso, `+image+`}]`)
	s.expectWarnings(s.run(`name: web, cdrom: [{` + image + `}]`).Unchanged(t))
	s.run(`name: web, cdrom: [{state: present}]`).Unchanged(t)
	s.expect(s.converge("reconfig", `name: web, cdrom: [{type: client}], _ansible_diff: true`), `diff.after: {"cdrom[0]": client}`)
	s.expect(s.converge("reconfig", `name: web, cdrom: [{`+image+`}, {}], _ansible_diff: true`),
		`diff.after: {"cdrom[0]": "[LocalDS_0] a.iso", "cdrom[1]": client}`)
	s.refuses("args", "datastore path", `name: web, cdrom: [{iso_path: a.iso}]`)
}

func TestAnOptionThatCannotTakeEffectIsRefused(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{MemoryReservationLockedToMax: new(true)})
	s.alwaysRefuses("validate", "memory_reservation_lock: false", `name: web, hardware: {mem_reservation: 128}`)
	s.converge("reconfig", `name: web, hardware: {mem_reservation: 128, memory_reservation_lock: false}`)
	s.alwaysRefuses("validate", "nvdimm.state is needed", `name: web, nvdimm: {size_mb: 8}`)
	lab.Must(t, s.VM(t, web).MarkAsTemplate(context.Background()))
	s.alwaysRefuses("validate", "is_template: false", `name: web, hardware: {version: 19}`)
	s.run(`name: web, hardware: {version: latest}`).Unchanged(t)
}
