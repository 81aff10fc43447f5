package vsphere_test

import (
	"strings"
	"testing"

	"settle/modules/vmware_datastore_info"
	"settle/modules/vmware_guest"
	"settle/modules/vmware_guest_custom_attributes"
	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_vm_shell"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	prodWeb    = "/DC0/vm/prod/web"
	secondDisk = `disk: [{scsi_controller: 0, unit_number: 1, size_mb: 8}]`
)

// neverWrites expects a task to be refused, in check mode too, and not to say the same in a warning.
func (o deviceOperator) neverWrites(phrase, options string) {
	o.t.Helper()
	for _, mode := range []string{"", checkMode} {
		o.Reset(nil)
		result := o.run(options, mode).Failed(o.t, "lookup", phrase)
		o.expect(result, `changed: false`)
		o.expectNoWrites()
		if warnings := result.Get("warnings").Raw; strings.Contains(warnings, phrase) {
			o.t.Errorf("the failure is a warning too: %s", warnings)
		}
	}
}

func TestTheTopFolderFindsTheOnlyVMOfAName(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, prodWeb).Running().WithTools()
	s.DefineAttribute(t, "owner")
	const top = `name: web, folder: /DC0/vm`
	snapshots := deviceOperator{s, vmwareguestsnapshot.Module, top}
	for _, folder := range []string{"/DC0/vm", "/", "/vm", "DC0/vm", "/DC0"} {
		taken := snapshots.run(`datacenter: DC0, folder: ` + folder + `, snapshot_name: in` + strings.ReplaceAll(folder, "/", "-"))
		s.expectWarnings(taken.Changed(t))
	}
	s.expectWarnings(deviceOperator{s, vmwareguestsnapshotinfo.Module, top}.run().Unchanged(t))
	disks, nics := deviceOperator{s, vmwareguestdisk.Module, top}, deviceOperator{s, vmwareguestnetwork.Module, top}
	values := deviceOperator{s, vmwareguestcustomattributes.Module, top}
	shell := deviceOperator{s, vmwarevmshell.Module, shellLogin + `, folder: /DC0/vm, vm_shell: /bin/true`}
	disks.run(secondDisk).Changed(t)
	nics.run(`network_name: DC0_DVPG0`).Changed(t)
	values.run(`attributes: [{name: owner, value: me}]`).Changed(t)
	s.expect(shell.run().Changed(t), `ops.0.target: `+prodWeb)
	shell.neverWrites("inventory_path", `vm_id_type: inventory_path`)
	power := deviceOperator{s, vmwareguestpowerstate.Module, top}
	power.run(`state: powered-off`).Changed(t)
	power.run(`state: powered-off`).Unchanged(t)

	const advice = "Leave folder out, or give folder: /DC0/vm/prod"
	for _, state := range []string{`absent, snapshot_name: in-vm`, `revert, snapshot_name: in-vm`, `remove_all`} {
		snapshots.neverWrites(advice, `state: `+state)
	}
	disks.neverWrites(advice, `disk: [{scsi_controller: 0, unit_number: 1, state: absent}]`)
	nics.neverWrites(advice, `state: absent, label: Network adapter 2`)
	values.neverWrites(advice, `state: absent, attributes: [{name: owner}]`)
	values.neverWrites(advice, `attributes: [{name: new}, {name: owner, value: ""}]`)
	snapshots.run(`state: absent, snapshot_name: none`).Unchanged(t)
	snapshots.run(`state: absent, snapshot_name: in-vm, folder: prod`).Changed(t)

	power.refuses("lookup", "does not exist", `folder_match: exact`)
	s.AddVM(t, "/DC0/vm/test/web")
	power.refuses("lookup", "2 VMs match")
	power.neverWrites("Give its folder", `name_match: first`)
	s.AddVM(t, web)
	s.expect(power.run().Changed(t), `ops.0.target: `+web)
}

func TestGuestTakesTheTopFolderForAnyOnlyIfItCouldMakeNoVM(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, prodWeb)
	s.AddVM(t, golden).Template()
	guests := deviceOperator{s, vmwareguest.Module, `name: web, folder: /DC0/vm`}
	s.expectWarnings(s.info(guests.usual).Unchanged(t))
	s.expectWarnings(s.converge("reconfig", guests.usual, `annotation: ours, cdrom: [{type: none}]`))
	for _, loss := range []string{`state: absent`, `state: absent, delete_from_inventory: true`, `annotation: ""`} {
		guests.neverWrites("Leave folder out", loss)
	}
	for _, source := range []string{`template: golden`, `guest_id: debian11_64Guest`} {
		guests.neverWrites("folder_match: exact to make another", source+`, state: poweredon`)
	}
	s.expect(s.converge("clone", newClone, `folder_match: exact`), `instance.hw_folder: /DC0/vm`)
}

func TestAFolderWithoutItsVMSegment(t *testing.T) {
	s := twoDatacenters(t)
	s.AddVM(t, prodWeb).Running().WithTools()
	s.AddVM(t, "/F0/DC1/vm/prod/web")
	shell := deviceOperator{s, vmwarevmshell.Module, shellLogin + `, vm_shell: /bin/true`}
	started := shell.run(`datacenter: DC0, folder: /DC0/prod`).Changed(t)
	s.expect(started, `ops.0.target: `+prodWeb)
	s.expectWarnings(started)
	shell.refuses("lookup", "does not exist", `datacenter: DC1, folder: /DC0/prod`)
	for _, folder := range []string{"/F0/DC1/prod", "DC1/prod/"} {
		s.expect(s.info(`name: web, folder: `+folder), `instance.hw_folder: /F0/DC1/vm/prod`)
	}
	s.expect(s.converge("create", newVM, `name: new, folder: /DC0/prod`), `instance.hw_folder: /DC0/vm/prod`)
}

func TestAStandaloneHostWarnsOfAnotherDatacenter(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	machine := s.AddVM(t, "/ha-datacenter/vm/web").Set("guest.hostName", "web.example.com")
	const warning = "datacenter Paris is ignored"
	for _, task := range []string{`name: web`, `name: web, folder: /Paris/vm`, `moid: ` + machine.Reference().Value} {
		s.expectWarnings(s.info(task, `datacenter: Paris`).Unchanged(t), warning)
	}
	s.expectWarnings(s.info(`name: web, datacenter: /ha-datacenter`))
	s.expectWarnings(s.converge("create", newVM, `name: new, datacenter: Paris, folder: /Paris/vm`), warning)
	snapshots := deviceOperator{s, vmwareguestsnapshot.Module, `name: web, datacenter: Paris, snapshot_name: a`}
	s.expectWarnings(snapshots.run().Changed(t), warning)
	s.expectWarnings(deviceOperator{s, vmwareguestpowerstate.Module, `name: web, datacenter: Paris`}.run().Changed(t), warning)
	machine.WithTools()
	shell := deviceOperator{s, vmwarevmshell.Module, shellLogin + `, vm_shell: /bin/true, datacenter: Paris`}
	s.expectWarnings(shell.run(`vm_id_type: dns_name, vm_id: web.example.com`).Changed(t), warning)

	deviceOperator{s, vmwareguest.Module, `name: new, datacenter: Paris`}.neverWrites("Give datacenter: ha-datacenter", `state: absent`)
	s.expectWarnings(s.list(vmwaredatastoreinfo.Module, `datacenter: Paris`).Unchanged(t), warning)
	s.expectWarnings(snapshots.run(`state: revert`).Changed(t), warning)
	s.expectWarnings(snapshots.run(`state: absent`).Changed(t), warning)
}

func TestVCenterRefusesTheDatacenterOfAStandaloneHost(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	lab.Execute(t, vmwareguestpowerstate.Module, s.args(`name: web, datacenter: ha-datacenter`)).
		Failed(t, "lookup", "this user sees DC0", "leave datacenter out")
}
