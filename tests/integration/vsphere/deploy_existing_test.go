package vsphere_test

import (
	"strings"
	"testing"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const withSecrets = "inject_ovf_env: true, properties: {admin.word: appliance-word}"

// leavesAlone expects a deployment to find a VM that is not its own, in check mode too.
func (s *site) leavesAlone(image, path string, options ...string) {
	s.t.Helper()
	s.Reset(nil)
	for _, mode := range []string{checkMode, ""} {
		result := s.deploy(image, append(options, mode)...).Unchanged(s.t)
		s.expectWarnings(result, path+" has the name, but not the mark", "settle.deployment")
	}
	s.expectNoWrites()
}

func TestDeployAdvisesOnlyOptionsThatItHas(t *testing.T) {
	s := vcenter(t)
	s.Folder(t, "/DC0/vm/linux/test")
	refused := s.deploy(vspherelab.NewImage("disk").OVA(t), "folder: test").Failed(t, "validate", "/DC0/vm/linux/test ends in it, so give that path")
	if strings.Contains(refused.Raw, "folder_match") {
		t.Errorf("it advises folder_match: %s", refused.Raw)
	}
}

func TestDeployLeavesANamesakeAlone(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage("disk").OVA(t)
	s.AddVM(t, "/DC0/vm/other/taken")
	s.leavesAlone(image, "/DC0/vm/other/taken", "name: taken", withSecrets)
	s.leavesAlone(image, "/DC0/vm/other/taken", "name: taken, folder: other, wait_for_ip_address: true, wait_for_ip_address_timeout: 0")
	s.AddVM(t, "/DC0/vm/Example Appliance")
	s.leavesAlone(image, "/DC0/vm/Example Appliance", "name: null, allow_duplicates: false", withSecrets)

	s.AddVM(t, "/DC0/vm/live").Running().Set("guest.ipAddress", "192.0.2.7")
	s.expect(s.deploy(image, "name: live, wait_for_ip_address: true").Unchanged(t), "instance.ipv4: 192.0.2.7")
	s.AddVM(t, "/DC0/vm/mute").Running()
	s.deploy(image, "name: mute, wait_for_ip_address: true, wait_for_ip_address_timeout: 0").Failed(t, "wait", "timed out")
}

func TestDeployFinishesOnlyAVMWithItsMark(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage("disk").OVA(t)
	s.deploy(image, "power_on: false").Changed(t).Expect(t, lab.Args{`instance.advanced_settings.settle\.deployment`: "v1:app"})

	// A clone has its source's settings.
	s.run(`name: copy, folder: vm, template: app, advanced_settings: [{key: settle.deployment, value: "v1:app"}]`).Changed(t)
	s.leavesAlone(image, "/DC0/vm/copy", "name: copy", withSecrets)
	s.run(`name: copy, advanced_settings: [{key: settle.deployment, value: "v2:copy"}]`).Changed(t)
	s.leavesAlone(image, "/DC0/vm/copy", "name: copy", withSecrets)
	s.run(`name: copy, advanced_settings: [{key: settle.deployment, value: "v1:copy"}]`).Changed(t)

	for _, name := range []string{"name: app", "name: copy"} {
		s.expect(s.deploy(image, name, withSecrets).Changed(t), "ops.#.op: [reconfig, power], warnings: null")
	}
}

func TestDeployByAUserWhoMayNotMark(t *testing.T) {
	s := vcenter(t)
	s = s.as("importer", vspherelab.Grant{On: "/", Privileges: []string{
		"VApp.Import", "VirtualMachine.Config.AddNewDisk", "VirtualMachine.Interact.PowerOn", "Datastore.AllocateSpace", "Network.Assign",
	}})
	image := vspherelab.NewImage("disk").OVA(t)
	result := s.deploy(image).Changed(t)
	s.expect(result, "ops.#.op: [import, power], instance.hw_power_status: poweredOn")
	s.expectWarnings(result, "VirtualMachine.Config.AdvancedConfig")
	s.expectImported(deployed, "disk")
	s.deploy(image).Unchanged(t)
}

func TestDeployCannotStartATemplate(t *testing.T) {
	s := vcenter(t)
	image := vspherelab.NewImage("disk").OVA(t)
	s.deploy(image, "power_on: false").Changed(t)
	s.VM(t, deployed).Template()
	s.expectWarnings(s.deploy(image, "power_on: false").Unchanged(t))
	s.expectWarnings(s.deploy(image).Unchanged(t), "is a template")
	for _, options := range []string{"power_on: true", "wait_for_ip_address: true"} {
		s.deploy(image, options).Failed(t, "validate", "is a template", "power_on: false")
	}
}
