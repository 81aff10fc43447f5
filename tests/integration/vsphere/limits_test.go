package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestMemoryHotAddHasALimitAndAStep(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Configure(types.VirtualMachineConfigSpec{MemoryHotAddEnabled: new(true)}).Running().
		Set("config.hotPlugMemoryLimit", int64(3072)).Set("config.hotPlugMemoryIncrementSize", int64(128))
	s.refuses("validate", "only up to 3072", `name: web, hardware: {memory_mb: 4096}`)
	s.refuses("validate", "only in steps of 128", `name: web, hardware: {memory_mb: 1000}`)
	s.converge("reconfig", `name: web, hardware: {memory_mb: 3072}`)
	s.expect(s.run(`name: web, state: restarted, reconfigure: true, hardware: {memory_mb: 16384}`), "failed: false, ops.#.op: [power, reconfig, power]")
}

func TestLimitsOfADisk(t *testing.T) {
	s := vcenter(t)
	vm := s.AddVM(t, web)
	s.refuses("validate", "at most 62 TB", `name: web, disk: [{size_tb: 63}]`)
	s.refuses("validate", "at most 62 TB", `name: web, disk: [{}, {size: 62.5tb}]`)
	s.run(`name: web, disk: [{size_tb: 62}]`, checkMode).Changed(t)
	vm.Snapshot("one")
	s.refuses("validate", "cannot grow while the VM has a snapshot", `name: web, disk: [{size_gb: 2}]`)
	s.converge("reconfig", `name: web, disk: [{}, {size_mb: 1}]`)
	s.refuses("validate", "cannot grow while the VM has a snapshot", `name: web, disk: [{}, {size_mb: 2}]`)
	s.converge("clone", `name: copy, folder: vm, template: web, disk: [{size_gb: 2}, {}]`)
}

func TestALinkedCloneStaysLinkedOnAnotherDatastore(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Snapshot("base").Template()
	s.converge("clone", newClone, `snapshot_src: base, linked_clone: true, datastore: LocalDS_0, disk: [{datastore: LocalDS_1}]`)
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.location.disk.#.diskMoveType: [createNewChildDiskBacking]")
}

func TestACloneThatIsUpgradedTakesAllThatItsVersionHolds(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const task = newClone + `, annotation: hello, disk: [{size_gb: 2}], advanced_settings: [{key: a.b, value: c}],
		hardware: {version: 17, num_cpus: 4, memory_mb: 2048, boot_firmware: efi, allow_firmware_change: true, secure_boot: true}`
	s.expect(s.run(task, checkMode), "ops.#.op: [clone, upgrade, reconfig]")
	s.converge("clone upgrade reconfig", task)
	s.expect(s.Sent(t, "CloneVM_Task"), `"spec.config.[annotation,numCPUs,memoryMB,firmware,extraConfig.#,deviceChange.#]": [hello, 4, 2048, efi, 1, 1],
		spec.config.bootOptions: null`)
	s.expect(s.Sent(t, "ReconfigVM_Task"), "spec.bootOptions.efiSecureBootEnabled: true, spec.numCPUs: 0")
}

func TestKeysThatBelongInAnotherOption(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.DefineAttribute(t, "owner")
	s.refuses("validate", "which are owner. A .vmx key goes in advanced_settings", `name: web, customvalues: [{key: disk.EnableUUID, value: "true"}]`)
	s.refuses("validate", "use hardware.memory_mb", `name: web, advanced_settings: [{key: memSize, value: 1024}]`)
}
