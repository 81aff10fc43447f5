package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab/vspherelab"
)

const (
	fourCores = `hardware: {num_cpus: 4, num_cpu_cores_per_socket: 4}`
	topology  = `"config.hardware.[numCPU,numCoresPerSocket,autoCoresPerSocket]": `
)

// addAutomaticVM makes a VM that is off, has 4 CPUs, and shows the 4 cores that it picked when it last ran.
func (s *site) addAutomaticVM(path string) vspherelab.Machine {
	vm := s.AddVM(s.t, path).Configure(types.VirtualMachineConfigSpec{NumCPUs: 4, NumCoresPerSocket: new(int32(0))}).Running()
	s.Finish(s.t)(vm.PowerOff(s.t.Context()))
	return vm
}

func TestAutomaticCoresAreFixedWhenTheTaskGivesANumber(t *testing.T) {
	s := vcenter(t)
	vm := s.addAutomaticVM(web)
	s.run(`name: web, hardware: {num_cpus: 4}`).Unchanged(t)
	s.run(`name: web`, fourCores, checkMode).Changed(t)
	s.refuses("validate", `num_cpu_cores_per_socket is "automatic" where the task gives 4`, `name: web, state: poweredon`, fourCores)
	result := s.converge("reconfig", `name: web, _ansible_diff: true, hardware: {num_cpus: 8, num_cpu_cores_per_socket: 4}`)
	s.expect(result, `diff.before: {hardware.num_cpus: 4, hardware.num_cpu_cores_per_socket: automatic},
		diff.after: {hardware.num_cpus: 8, hardware.num_cpu_cores_per_socket: 4}`)
	s.expect(vm.Running().Read(), topology+`[8, 4, false]`)
}

func TestARunningVMHasTheCoresThatItPicked(t *testing.T) {
	s := vcenter(t)
	vm := s.addAutomaticVM(web).Running()
	s.expectWarnings(s.run(`name: web, downtime: hard`, fourCores).Unchanged(t), "picks its cores at each power-on")
	s.refuses("validate", "cannot change while the VM is powered on", `name: web, hardware: {num_cpu_cores_per_socket: 2}`)
	s.converge("power reconfig power", `name: web, downtime: hard, hardware: {num_cpus: 8, num_cpu_cores_per_socket: 4}`)
	s.expect(vm.Read(), topology+`[8, 4, false]`)
}

func TestANewVMGetsItsCoresAtOnce(t *testing.T) {
	s := start(t, vspherelab.Options{WholeSpecs: true})
	s.addAutomaticVM(golden).Template()
	s.converge("clone", newClone, fourCores)
	s.expect(s.VM(t, web).Read(), topology+`[4, 4, false]`)
	s.converge("create power", newVM, `name: db, state: poweredon, hardware: {num_cpus: 4, num_cpu_cores_per_socket: 1, memory_mb: 512, version: 20}`)
	s.expect(s.VM(t, "/DC0/vm/db").Read(), topology+`[4, 1, null]`)
}
