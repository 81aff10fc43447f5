package vsphere_test

import (
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/guestdisk"
	"settle/pkg/vsphere/guestdiskinfo"
	"settle/pkg/vsphere/guestfind"
	"settle/pkg/vsphere/guestnetwork"
	"settle/pkg/vsphere/powerstate"
	"settle/pkg/vsphere/snapshot"
	"settle/pkg/vsphere/snapshotinfo"
	"settle/pkg/vsphere/toolswait"
	"settle/pkg/vsphere/vmshell"
	"settle/tests/lab"
)

func TestCheckModePredictsADayTwoTaskOnAMissingVM(t *testing.T) {
	s := vcenter(t)
	const shell = shellLogin + `, vm_shell: /bin/true`
	for _, task := range []struct {
		module  ansible.Module
		options string
		ops     []string
	}{
		{guestdisk.Module, `name: web, disk: [{scsi_controller: 0, unit_number: 1, size_gb: 1}]`, []string{"reconfig"}},
		{guestnetwork.Module, `name: web, network_name: VM Network, cluster: DC0_C0`, []string{"reconfig"}},
		{snapshot.Module, `name: web, snapshot_name: a, quiesce: true`, []string{"create_snapshot"}},
		{snapshot.Module, `name: web, snapshot_name: a, new_snapshot_name: b`, []string{"rename_snapshot"}},
		{snapshot.Module, `name: web, snapshot_name: a, state: revert`, []string{"revert_snapshot"}},
		{snapshot.Module, `name: web, state: remove_all`, []string{"remove_snapshot"}},
		{powerstate.Module, `name: web, datacenter: DC0, folder: shop`, []string{"power"}},
		{powerstate.Module, `uuid: 11111111-2222-3333-4444-555555555555`, []string{"power"}},
		{powerstate.Module, `name: web, scheduled_at: "1/1/2099 0:00"`, []string{"schedule"}},
		{vmshell.Module, shell, []string{"start_program"}},
		{vmshell.Module, shell + `, vm_id_type: dns_name`, []string{"start_program"}},
		{guestdisk.Module, `name: web`, []string{}},
		{toolswait.Module, `name: web`, []string{}},
		{guestfind.Module, `name: web`, []string{}},
		{guestfind.Module, `uuid: 11111111-2222-3333-4444-555555555555`, []string{}},
	} {
		t.Run(task.module.Name, func(t *testing.T) {
			who := deviceOperator{s.in(t), task.module, task.options}
			predicted := who.run(checkMode)
			predicted.Expect(t, lab.Args{"failed": false, "changed": len(task.ops) > 0, "change_applied": false, "ops.#.op": task.ops})
			who.expectWarnings(predicted, "could not validate this task")
			who.run().Failed(t, "lookup")
		})
	}
	s.expectNoWrites()
}

func TestCheckModePredictsANICOnAMissingNetwork(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	nics := s.nicOperator()
	predicted := nics.run(`network_name: shop`, checkMode).Changed(t)
	s.expect(predicted, `ops.#.op: [reconfig], ops.0.target: `+web)
	s.expectWarnings(predicted, "could not validate this task", "with network_name shop")
	nics.refuses("validate", "matches no network", `network_name: shop`)
	nics.refuses("validate", "cannot change while", `network_name: shop, device_type: sriov`, checkMode)
}

func TestCheckModeFailsWhereNoEarlierTaskCouldHelp(t *testing.T) {
	s := twoDatacenters(t)
	moid := s.AddVM(t, "/DC0/vm/a/twin").Reference().Value
	s.AddVM(t, "/DC0/vm/b/twin")
	power := deviceOperator{s, powerstate.Module, checkMode}
	power.refuses("lookup", "2 VMs match", `name: twin`)
	power.refuses("lookup", "no datacenter named", `name: web, datacenter: DC9`)
	power.refuses("lookup", "does not exist", `datacenter: DC1, moid: `+moid)
}

// A later task needs what these return, and their namesakes in community.vmware fail too.
func TestCheckModeInventsNoFactsOfAMissingVM(t *testing.T) {
	s := vcenter(t)
	for _, reader := range []deviceOperator{
		{s, snapshotinfo.Module, ``}, {s, guestdiskinfo.Module, ``}, {s, guestnetwork.Module, `gather_network_info: true`},
	} {
		reader.refuses("lookup", "web does not exist", `name: web`, checkMode)
	}
}

const shopPlay = `
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/settle.infra.vmware: "{{ vcenter }}"
  tasks:
    - settle.infra.vcenter_folder: {datacenter: DC0, folder_name: shop}
    - settle.infra.vmware_guest: {datacenter: DC0, folder: /DC0/vm/shop, name: web, template: golden}
    - settle.infra.vmware_guest_disk:
        datacenter: DC0
        folder: /DC0/vm/shop
        name: web
        disk: [{scsi_controller: 0, unit_number: 1, size_mb: 8}]
    - settle.infra.vmware_guest_powerstate: {datacenter: DC0, folder: /DC0/vm/shop, name: web, state: powered-on}
`

func TestCheckModeForetellsAPlayThatBuildsOnItself(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	play := func(recap string, unvalidated bool, flags ...string) {
		t.Helper()
		output := lab.KollaAnsible(t).Play(t, lab.Playbook{Text: shopPlay, Vars: lab.Args{"vcenter": s.connection}, Flags: flags})
		// Ansible wraps its warnings.
		words := strings.Join(strings.Fields(output), " ")
		if !strings.Contains(words, recap) || strings.Contains(words, "could not validate this task") != unvalidated {
			t.Fatalf("with %v, want %s, and a warning: %v\n%s", flags, recap, unvalidated, output)
		}
	}
	play("ok=4 changed=4", true, "--check", "--diff")
	s.expectNoWrites()

	play("ok=4 changed=4", false)
	s.expect(s.VM(t, "/DC0/vm/shop/web").Read(), `runtime.powerState: poweredOn`)
	play("ok=4 changed=0", false, "--check")
}
