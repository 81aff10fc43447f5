package vsphere_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (s *site) expectDrives(path string, want ...string) {
	s.t.Helper()
	drives := slices.DeleteFunc(s.VM(s.t, path).Devices(), func(device string) bool { return !strings.HasPrefix(device, "cdrom") })
	if diff := cmp.Diff(want, drives); diff != "" {
		s.t.Fatalf("drives (-want +got):\n%s", diff)
	}
}

func TestACDROMWithNoSlotIsTheFirstDrive(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.run(`name: web, cdrom: [{state: absent}]`).Unchanged(t)
	s.converge("reconfig", `name: web, cdrom: [{controller_type: sata, controller_number: 1, type: client}]`)
	s.expectDrives(web, `cdrom ahci1:0 "" startConnected`)
	s.converge("reconfig", `name: web, cdrom: [{type: none}]`)
	s.expectDrives(web, `cdrom ahci1:0 ""`)
	s.converge("reconfig", `name: web, cdrom: [{type: client}, {controller_type: sata, type: none}, {controller_number: 0, unit_number: 0, type: none}]`)
	s.expectDrives(web, `cdrom ahci1:0 ""`, `cdrom ide0:0 ""`, `cdrom ide0:1 "" startConnected`)
	s.refuses("validate", "could remove the drive at any of", `name: web, cdrom: [{state: absent}]`)
	s.converge("reconfig", `name: web, cdrom: [{state: absent, unit_number: 1}, {state: absent, controller_type: sata}]`)
	s.expectDrives(web, `cdrom ide0:0 ""`)
	s.refuses("validate", "cdrom[4] finds no free slot on ide", `name: web, cdrom: [{}, {}, {}, {}, {}]`)

	s.converge("create", newVM, `name: new, cdrom: [{type: none}, {type: client}]`)
	s.expectDrives("/DC0/vm/new", `cdrom ide0:0 ""`, `cdrom ide0:1 "" startConnected`)
}

func TestAnUnknownVAppOperationSetsTheProperty(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.expectWarnings(s.converge("reconfig", `name: web, vapp_properties: [{id: role, value: db, operation: set}]`), "has the operation set")
	s.expect(vm.Read(), "config.vAppConfig.property.0.value: db")
	for _, word := range []string{"delete", "Remove"} {
		s.refuses("args", "operation must be remove", `name: web, vapp_properties: [{id: role, operation: `+word+`}]`)
	}
}

func TestTheStateOfANetwork(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.refuses("args", "removes no NIC", `name: web, networks: [{name: VM Network}, {name: DC0_DVPG0, state: absent}]`)
	s.expectWarnings(s.converge("reconfig", `name: web, networks: [{name: VM Network, state: present}, {name: DC0_DVPG0, state: new}]`))
}

func TestAnOlderVersionIsKeptOnlyByClonesAndTemplates(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const older, kept = `hardware: {version: 12}`, "hardware.version stays 13, since it cannot go down to 12"
	made := s.converge("clone", newClone, older)
	s.expect(made, "instance.hw_version: vmx-13")
	s.expectWarnings(made, kept)
	s.expectWarnings(s.run(`name: golden`, older).Unchanged(t), kept)
	s.refuses("validate", "cannot go down from 13 to 12", `name: web`, older)
}

func TestAtMostTenNICs(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden)
	nics := func(count int) string { return "networks: [" + strings.Repeat("{name: VM Network},", count) + "]" }
	for _, task := range []string{newVM, newClone, `name: golden`} {
		s.refuses("validate", "has 11 NICs, and a VM takes at most 10", task, nics(11))
	}
	s.expect(s.converge("create", newVM, nics(10)), "instance.hw_interfaces.#: 10")
}
