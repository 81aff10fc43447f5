package vsphere_test

import (
	"strings"
	"testing"

	"settle/modules/vmware_guest_disk"
	"settle/modules/vmware_guest_disk_info"
	"settle/modules/vmware_guest_find"
	"settle/modules/vmware_guest_network"
	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_snapshot"
	"settle/modules/vmware_guest_snapshot_info"
	"settle/modules/vmware_guest_tools_wait"
	"settle/modules/vmware_vm_shell"
	"settle/pkg/ansible"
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
		{vmwareguestdisk.Module, `name: web, disk: [{scsi_controller: 0, unit_number: 1, size_gb: 1}]`, []string{"reconfig"}},
		{vmwareguestnetwork.Module, `name: web, network_name: VM Network, cluster: DC0_C0`, []string{"reconfig"}},
		{vmwareguestsnapshot.Module, `name: web, snapshot_name: a, quiesce: true`, []string{"create_snapshot"}},
		{vmwareguestsnapshot.Module, `name: web, snapshot_name: a, new_snapshot_name: b`, []string{"rename_snapshot"}},
		{vmwareguestsnapshot.Module, `name: web, snapshot_name: a, state: revert`, []string{"revert_snapshot"}},
		{vmwareguestsnapshot.Module, `name: web, state: remove_all`, []string{"remove_snapshot"}},
		{vmwareguestpowerstate.Module, `name: web, datacenter: DC0, folder: shop`, []string{"power"}},
		{vmwareguestpowerstate.Module, `uuid: 11111111-2222-3333-4444-555555555555`, []string{"power"}},
		{vmwareguestpowerstate.Module, `name: web, scheduled_at: "1/1/2099 0:00"`, []string{"schedule"}},
		{vmwarevmshell.Module, shell, []string{"start_program"}},
		{vmwarevmshell.Module, shell + `, vm_id_type: dns_name`, []string{"start_program"}},
		{vmwareguestdisk.Module, `name: web`, []string{}},
		{vmwareguesttoolswait.Module, `name: web`, []string{}},
		{vmwareguestfind.Module, `name: web`, []string{}},
		{vmwareguestfind.Module, `uuid: 11111111-2222-3333-4444-555555555555`, []string{}},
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
	power := deviceOperator{s, vmwareguestpowerstate.Module, checkMode}
	power.refuses("lookup", "2 VMs match", `name: twin`)
	power.refuses("lookup", "no datacenter named", `name: web, datacenter: DC9`)
	power.refuses("lookup", "does not exist", `datacenter: DC1, moid: `+moid)
}

// A later task needs what these return, and their namesakes in community.vmware fail too.
func TestCheckModeInventsNoFactsOfAMissingVM(t *testing.T) {
	s := vcenter(t)
	for _, reader := range []deviceOperator{
		{s, vmwareguestsnapshotinfo.Module, ``}, {s, vmwareguestdiskinfo.Module, ``}, {s, vmwareguestnetwork.Module, `gather_network_info: true`},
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
