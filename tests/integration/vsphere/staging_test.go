package vsphere_test

import (
	"context"
	"testing"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const nicConnection = `'config.hardware.device.#(macAddress).connectable.[startConnected,connected]': `

func TestConnectionsAreLeftAloneDuringACustomization(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	finish := s.HoldCustomizations()
	const task = newClone + `, reconfigure: true, networks: [{name: VM Network, ip: 192.0.2.5/24, start_connected: true, connected: true}]`
	s.expectWarnings(s.converge("clone", task))
	s.expectWarnings(s.run(task).Unchanged(t), "are not applied now")
	s.converge("power", task, `state: poweredon`)
	s.expect(s.VM(t, web).Read(), nicConnection+"[false, false]")
	s.converge("clone power", task, `name: db, state: poweredon`)
	s.expect(s.VM(t, "/DC0/vm/db").Read(), nicConnection+"[false, false]")
	finish("")
	s.expect(s.VM(t, web).Read(), nicConnection+"[true, true]")
	s.expectWarnings(s.run(task).Unchanged(t))
}

func TestANICIsDisconnectedAfterItsCustomization(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const task = newClone + `, state: poweredon, reconfigure: true, networks: [{name: VM Network, connected: false}]`
	s.expect(s.run(task, checkMode, `wait_for_customization: true`), "ops.#.op: [clone, power, reconfig]")
	s.converge("clone power reconfig", task, `wait_for_customization: true`)
	s.expect(s.VM(t, web).Read(), nicConnection+"[true, false]")
	s.expectWarnings(s.run(task, `name: db`).Changed(t), "networks[0].connected is not applied")
}

func TestATemplateIsNotCustomized(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.expectWarnings(s.converge("clone mark_template", newClone, `is_template: true, networks: [{name: DC0_DVPG0, ip: 192.0.2.5/24}]`), "A template is not customized")
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.customization: null")
	s.expect(s.VM(t, web).Read(), nicConnection+"[true, false]")
	s.AddVM(t, "/DC0/vm/db")
	s.expectWarnings(s.run(`name: db, is_template: true, customization: {existing_vm: true}, networks: [{name: VM Network}]`).
		Expect(t, lab.Args{"ops.#.op": []string{"mark_template"}}), "A template is not customized")
}

func TestASavedSpecificationThatPrompts(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	lab.Must(t, object.NewCustomizationSpecManager(s.Client.Client).CreateCustomizationSpec(context.Background(), types.CustomizationSpecItem{
		Info: types.CustomizationSpecInfo{Name: "asks", Type: "Linux"},
		Spec: types.CustomizationSpec{
			Identity: &types.CustomizationLinuxPrep{HostName: &types.CustomizationUnknownName{}, Domain: "example.com"},
			NicSettingMap: []types.CustomizationAdapterMapping{{Adapter: types.CustomizationIPSettings{
				Ip: &types.CustomizationUnknownIpGenerator{}, SubnetMask: "255.0.0.0", Gateway: []string{"192.0.2.1"},
				IpV6Spec: &types.CustomizationIPSettingsIpV6AddressSpec{Ip: []types.BaseCustomizationIpV6Generator{&types.CustomizationUnknownIpV6Generator{}}},
			}}},
		},
	}))
	const task = newClone + `, customization_spec: asks`
	s.refuses("validate", "networks[0].ip is needed, or type: dhcp", task)
	s.refuses("validate", "networks[0].ipv6 is needed", task, `networks: [{name: VM Network, type: dhcp}]`)
	s.expectWarnings(s.converge("clone", task, `customization: {hostname: db}, networks: [{name: VM Network, ip: 192.0.2.5/24, ipv6: "2001:db8::5/64"}]`))
	s.expect(s.Sent(t, "CloneVM_Task"), `"spec.customization.identity.[hostName.name,domain]": [db, example.com],
		"spec.customization.nicSettingMap.0.adapter.[ip.ipAddress,subnetMask,gateway,ipV6Spec.ip.0.ipAddress]": [192.0.2.5, 255.255.255.0, [192.0.2.1], "2001:db8::5"]`)
}

func TestWhatWindowsCannotTake(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	s.refuses("validate", "autologon needs password", newClone, `customization: {autologon: true}`)
	s.refuses("validate", "must not be all digits", newClone, `customization: {hostname: "1234"}`)
	s.refuses("validate", "it would be 123456789012345", newClone, `name: 123456789012345-web, networks: [{name: VM Network}]`)
	s.expectWarnings(s.converge("clone", newClone, `name: production-web-server-01, networks: [{name: VM Network}]`), "cut to production-web-")
}

func TestOptionsThatAnOlderServerLacks(t *testing.T) {
	s := start(t, vspherelab.Options{APIVersion: "7.0.1.0"})
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	s.refuses("validate", "domain_ou needs vCenter 8.0 U2", newClone, joinDomain)
	s.refuses("validate", "encrypted_ft needs vSphere 7.0 U2", newClone, `encryption: {encrypted_ft: required}`)
	s.expectWarnings(s.converge("clone", newClone, `encryption: {encrypted_ft: disabled}`), "encrypted_ft has no effect")
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.config.ftEncryptionMode: null")
}
