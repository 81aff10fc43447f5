package vsphere_test

import (
	"strings"
	"testing"
)

func TestDriftNamesTheVMAndBothValues(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	result := s.run(`name: web, state: poweredon, reconfigure: false, hardware: {memory_mb: 1024, num_cpus: 1}, disk: [{size_mb: 1}, {size_mb: 2}]`).Unchanged(t)
	s.expectWarnings(result, "hardware.memory_mb differs from the VM /DC0/vm/web, which has 512 where the task gives 1024")
	s.expect(result, `drift: [{option: "disk[0].size", wanted: 1 MB, actual: 1 GB}, {option: hardware.memory_mb, wanted: 1024, actual: 512},
		{option: "disk[1]", wanted: "2 MB, thick, at scsi0:1", actual: null}]`)
	s.expect(s.run(`name: web, state: poweredon, hardware: {memory_mb: 512}`), "drift: []")
	s.expect(s.run(`name: web`), "drift: null")
}

func TestAChangedAddressOrNameIsNotPassedOverInSilence(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const task = newClone + `, state: poweredon, wait_for_customization: true, customization: {hostname: one}, networks: [{name: VM Network, ip: 192.0.2.5/24}]`
	s.converge("clone power", task)
	s.expectWarnings(s.run(task))
	for _, state := range []string{"state: present", "state: poweredon"} {
		result := s.run(task, state, `customization: {hostname: two}, networks: [{name: VM Network, ip: 192.0.2.6/24}]`).Unchanged(t)
		s.expectWarnings(result, "networks[0].ip differs", "existing_vm")
		s.expect(result, `drift: [{option: "networks[0].ip", wanted: 192.0.2.6, actual: 192.0.2.5}, {option: customization.hostname, wanted: two, actual: one}]`)
	}
}

func TestTheDiffShowsAPowerCycle(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running()
	const task = `name: web, hardware: {memory_mb: 1024}`
	s.expect(s.run(task, checkMode, `state: restarted, reconfigure: true`), `diff.before.power: poweredon, diff.after.power: "poweredoff, then poweredon"`)
	msg := s.run(task).Failed(t, "validate", "shutdownguest").Get("msg").String()
	if strings.Index(msg, "shutdownguest") > strings.Index(msg, "restarted") {
		t.Errorf("the gentle way does not come first: %s", msg)
	}
}

func TestTheDiffOfANewVMAndOfARemoval(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	result := s.run(newClone, checkMode, `customization: {domain: example.com, dns_servers: [192.0.2.53, 192.0.2.54], dns_suffix: [a.example]},
		networks: [{name: VM Network, ip: 192.0.2.5/24, gateway: 192.0.2.1}]`)
	s.expect(result, `diff.after: {state: present, name: web, folder: /DC0/vm, resource_pool: /DC0/host/DC0_C0/Resources, datastore: LocalDS_0,
		template: /DC0/vm/golden, customization.hostname: web, customization.domain: example.com, customization.dns_servers: "192.0.2.53, 192.0.2.54",
		customization.dns_suffix: a.example, "networks[0].ip": 192.0.2.5/24, "networks[0].gateway": 192.0.2.1}`)
	s.expect(s.run(`name: golden, state: absent`, checkMode),
		`diff.before: {state: present, path: /DC0/vm/golden, "disk[0]": "1 GB, [LocalDS_0] golden/golden.vmdk"}, diff.after: {state: absent}`)
}
