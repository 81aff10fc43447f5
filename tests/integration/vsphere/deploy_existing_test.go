package vsphere_test

import (
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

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

func TestDeployKeepsAnEnvironmentThatVCenterHides(t *testing.T) {
	s := vcenter(t)
	// An export of an appliance lists the key too, and that is no environment.
	for name, exported := range map[string]string{"blank": "", "stale": "another VM's"} {
		image := edited("</VirtualHardwareSection>", `<ExtraConfig key="guestinfo.ovfEnv" value="`+exported+`"/></VirtualHardwareSection>`)
		options := "power_on: false, " + withSecrets + ", name: " + name
		s.Reset(nil)
		s.expect(s.deploy(packed(image, "disk1.vmdk", "disk").OVA(t), options).Changed(t), "ops.#.op: [import, reconfig]")
		if sent := s.Sent(t, "ReconfigVM_Task").Get("spec.extraConfig.0.value").Str; !strings.Contains(sent, "appliance-word") {
			t.Errorf("the guest got %q", sent)
		}
		s.VM(t, "/DC0/vm/"+name).WithHiddenEnvironment()
		s.deploy("/gone.ova", options, checkMode).Unchanged(t)
		s.deploy("/gone.ova", options).Unchanged(t)
		s.expect(s.deploy("/gone.ova", options, "power_on: true").Changed(t), "ops.#.op: [power]")
	}
}

func TestDeployKeepsTheEnvironmentOfARecordedAppliance(t *testing.T) {
	s := recorded(t)
	const options = "name: NSX-Edge-0, datacenter: " + vspherelab.RecordedDatacenter
	folder := s.info(options).Get("instance.hw_folder").Str
	s.VM(t, folder+"/NSX-Edge-0").Set("runtime.powerState", types.VirtualMachinePowerStatePoweredOff).
		Configure(types.VirtualMachineConfigSpec{ExtraConfig: []types.BaseOptionValue{&types.OptionValue{Key: "settle.deployment", Value: "v1:NSX-Edge-0"}}})
	s.Reset(nil)
	s.expectWarnings(s.deploy("/gone.ova", options, "inject_ovf_env: true, power_on: false, properties: {nsx_hostname: edge}").Unchanged(t))
	s.expectNoWrites()
}
