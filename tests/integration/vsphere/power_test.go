package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestPowerStates(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.expect(s.run(`name: web, state: poweredon`, checkMode), "changed: true, desired_operation: set_vm_power_state, vm_name: web, current_powerstate: poweredoff")
	s.run(`name: web, state: shutdownguest`).Unchanged(t)
	s.expectWarnings(s.run(`name: web, state: rebootguest`).Unchanged(t), "does nothing to a VM that is powered off")
	s.converge("power", `name: web, state: poweredon`)
	s.expect(s.run(`name: web, state: restarted`), "ops.#.op: [power]")
	s.Sent(t, "ResetVM_Task")
	s.refuses("validate", "needs VMware Tools", `name: web, state: shutdownguest`)
	s.expect(s.converge("power", `name: web, state: suspended`), "instance.hw_power_status: suspended")
	s.refuses("validate", "needs force: true", `name: web, state: poweredon`)
	s.refuses("validate", "needs a running VM", `name: web, state: rebootguest, force: true`)
	s.converge("power", `name: web, state: poweredon, force: true`)
	vm.WithTools()
	s.run(`name: web, state: reboot-guest`).Changed(t)
	s.Sent(t, "RebootGuest")
	s.expect(s.converge("power", `name: web, state: shutdown-guest, state_change_timeout: 60`), "instance.hw_power_status: poweredOff")
	s.expect(s.run(`name: web, state: restarted`), "instance.hw_power_status: poweredOn")
	s.expect(s.converge("power", `name: web, state: poweredoff`), "instance.hw_power_status: poweredOff")
}

func TestPowerStateChangesOnlyPower(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	const edits = `name: web, annotation: new, hardware: {num_cpus: 2, memory_mb: 512}, networks: [{name: DC0_DVPG0}]`
	result := s.converge("power", edits, `state: poweredon, reconfigure: false, disk: [{size_mb: 1}]`)
	s.expectWarnings(result, "annotation differs", "hardware.num_cpus differs", "networks[0].name differs", "reconfigure: true", "cannot shrink")
	s.expect(result, "warnings.#: 4, instance.hw_processor_count: 1, changes: null")
	s.refuses("validate", "hotadd_cpu is off", edits, `state: poweredon, reconfigure: true`)
	s.converge("power reconfig", edits, `state: poweredoff, reconfigure: true`)
	s.converge("reconfig power", `name: web, hardware: {num_cpus: 3}, state: poweredon, reconfigure: true`)
	vm.WithTools()
	s.expect(s.converge("power reconfig", `name: web, hardware: {num_cpus: 1}, state: shutdownguest, reconfigure: true`), "instance.hw_processor_count: 1")
}

func TestAbsent(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	s.refuses("validate", "force: true", `name: web, state: absent`)
	s.expect(s.run(`name: web, state: absent, force: true`, checkMode), "desired_operation: remove_vm, current_powerstate: poweredon, ops.#.op: [power, destroy]")
	s.expect(s.converge("power destroy", `name: web, state: absent, force: true`), "instance: null")
	s.AddVM(t, web)
	s.converge("UnregisterVM", `name: web, state: absent, delete_from_inventory: true`)

	s.AddVM(t, web).Set("runtime.connectionState", types.VirtualMachineConnectionStateOrphaned).Set("config", nil)
	s.refuses("validate", "it is orphaned", `name: web`)
	s.converge("UnregisterVM", `name: web, state: absent, delete_from_inventory: true`)
}
