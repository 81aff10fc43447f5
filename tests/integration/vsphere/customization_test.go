package vsphere_test

import (
	"strings"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab/vspherelab"
)

func TestLinuxCustomization(t *testing.T) {
	s := vcenter(t)
	// An id with "win" inside it is not Windows.
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "darwin19_64Guest"}).Template()
	result := s.converge("clone power", newClone, `name: web_01.example.com, wait_for_customization: true, wait_for_ip_address: true,
		networks: [{name: VM Network, ip: 192.0.2.10, netmask: 24, gateway: 192.0.2.1, ipv6: "2001:db8::10/64", gatewayv6: "2001:db8::1"},
			{name: DC0_DVPG0, dns_servers: "192.0.2.8, 192.0.2.9", domain: other.example.com}],
		customization: {domain: example.com, dns_servers: [192.0.2.53], dns_suffix: "a.example.com, example.com", timezone: Europe/Paris,
			hwclockUTC: true, script_text: "#!/bin/sh\ntrue", password: guest-secret}`)
	s.expect(result, "instance.ipv4: 192.0.2.10, instance.hw_eth0.ipaddresses: [192.0.2.10]")
	s.expectWarnings(result, "The guest is not Windows")
	sent := s.Sent(t, "CloneVM_Task")
	sent.Result = sent.Get("spec.customization")
	s.expect(sent, `identity._vimtype: CustomizationLinuxPrep, identity.hostName.name: web01, identity.domain: example.com,
		identity.timeZone: Europe/Paris, identity.hwClockUTC: true, identity.scriptText: "#!/bin/sh\ntrue",
		globalIPSettings.dnsSuffixList: [example.com, a.example.com], globalIPSettings.dnsServerList: [192.0.2.53],
		"nicSettingMap.0.adapter.[ip.ipAddress,subnetMask,gateway,dnsServerList]": [192.0.2.10, 255.255.255.0, [192.0.2.1], [192.0.2.53]],
		"nicSettingMap.0.adapter.ipV6Spec.[ip.0.ipAddress,ip.0.subnetMask,gateway]": ["2001:db8::10", 64, ["2001:db8::1"]],
		"nicSettingMap.1.adapter.[ip._vimtype,dnsServerList,dnsDomain]": [CustomizationDhcpIpGenerator, [192.0.2.8, 192.0.2.9], other.example.com]`)
}

const joinDomain = `customization: {password: admin-secret, joindomain: example.com, domainadmin: joiner, domainadminpassword: join-secret,
	domain_ou: "OU=Web", autologon: true, autologoncount: 2, timezone: "085", productid: KEY, orgname: Example, runonce: ["cmd /c a,b"]}`

func TestWindowsCustomization(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	s.converge("clone", newClone, `name: "Web Server (prod) 01"`, joinDomain)
	sent := s.Sent(t, "CloneVM_Task")
	s.expect(sent, "spec.customization.nicSettingMap.#.adapter.ip._vimtype: [CustomizationDhcpIpGenerator]")
	sent.Result = sent.Get("spec.customization.identity")
	s.expect(sent, `"userData.[computerName.name,fullName,orgName,productId]": [WebServerprod01, Administrator, Example, KEY],
		"guiUnattended.[password.value,password.plainText,timeZone,autoLogon,autoLogonCount]": [admin-secret, true, 85, true, 2],
		"identification.[joinDomain,domainAdmin,domainAdminPassword.value,domainOU]": [example.com, joiner, join-secret, OU=Web],
		guiRunOnce.commandList: ["cmd /c a,b"]`)
	s.converge("clone", newClone, `customization: {joinworkgroup: LAB, fullname: Owner}`)
	s.expect(s.Sent(t, "CloneVM_Task"), `"spec.customization.identity.[identification.joinWorkgroup,userData.fullName]": [LAB, Owner]`)
	s.refuses("validate", "must be a number for Windows", newClone, `name: other, customization: {timezone: Europe/Paris}`)
}

func TestFailedCloneReturnsItsSpecWithoutSecrets(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	s.Reset(func(vspherelab.Call) vspherelab.Fault { return vspherelab.Fault{Fail: "Out of space."} })
	result := s.run(newClone, joinDomain, `_ansible_diff: true, hardware: {num_cpus: 2}, vapp_properties: [{id: root, type: password, value: vapp-secret}]`)
	s.expect(result.Failed(t, "clone", "Out of space"), `changed: false, clone_method: Clone, configspec.numCPUs: 2, configspec.memoryMB: null,
		clonespec.customization.identity.identification.joinDomain: example.com, clonespec.customization.identity.guiUnattended.password.value: "********"`)
	for _, secret := range []string{"admin-secret", "join-secret", "vapp-secret", vspherelab.Password} {
		if strings.Contains(result.Raw, secret) {
			t.Errorf("%s is in %s", secret, result.Raw)
		}
	}
	s.expect(s.run(newClone, `customization_spec: vcsim-windows-domain, networks: [{name: VM Network, ip: 192.0.2.5/24}]`), `clonespec.customization.identity.identification.domainAdminPassword.value: "********"`)
	s.expect(s.run(newVM).Failed(t, "create"), `clone_method: CreateVM_Task, configspec.name: web, clonespec: null`)
}

func TestWhatTurnsCustomizationOn(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.converge("clone", newClone, `name: a, networks: [{name: VM Network}]`)
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.customization.identity.hostName.name: a")
	s.expectWarnings(s.converge("clone", newClone, `name: b, networks: [{name: VM Network}], skip_customization: true`))
	s.expect(s.Sent(t, "CloneVM_Task"), "spec.customization: null")
	s.expectWarnings(s.converge("clone", newClone, `name: c, customization: {domain: a.example}, skip_customization: true`), "skip_customization is true")
	s.expectWarnings(s.converge("clone", newClone, `name: d, customization_spec: vcsim-linux, customization: {domain: a.example}`))
	s.expect(s.Sent(t, "CloneVM_Task"), `"spec.customization.identity.[hostName._vimtype,domain]": [CustomizationVirtualMachineName, a.example]`)
	s.expectWarnings(s.converge("create", newVM, `customization: {domain: a.example}, convert: thin`), "no guest to customize", "no effect without template")
}

func TestCustomizeExistingVM(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	const task = `name: web, customization: {existing_vm: true, hostname: db}, networks: [{name: VM Network, ip: 192.0.2.20/24}]`
	s.refuses("validate", "networks must list each NIC", task, "networks: []")
	s.expect(s.converge("customize_exist", task), "changes: {customization: true}")
	s.expectWarnings(s.run(task), "already pending")
	s.expect(s.run(task, "wait_for_customization: true"), "ops.#.op: [power], instance.ipv4: 192.0.2.20")
	s.refuses("validate", "customization.existing_vm cannot change while the VM is powered on", task)
	s.expect(s.run(task, "state: restarted, reconfigure: true, wait_for_customization: true"), "failed: false, ops.#.op: [power, customize_exist, power]")
}

func TestTheTasksAddressesBeatThoseOfASavedSpecification(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	result := s.converge("clone power", newClone, `customization_spec: vcsim-linux, wait_for_customization: true,
		networks: [{name: VM Network, ip: 192.0.2.10/24, gateway: 192.0.2.1}]`)
	s.expect(result, "instance.ipv4: 192.0.2.10")
	s.expectWarnings(result)
	s.refuses("validate", "customization.orgname cannot go with customization_spec", newClone,
		`name: db, customization_spec: vcsim-windows-domain, customization: {orgname: Example}, networks: [{name: VM Network, ip: 192.0.2.5/24}]`)
}

func TestANewVMRefusesAMalformedAddress(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const noMask = `networks: [{name: VM Network, type: static, ip: 192.0.2.9}]`
	for _, task := range []string{
		newVM, newVM + `, state: poweredoff, ` + checkMode, newClone + `, skip_customization: true`, newClone + `, is_template: true`,
		newClone + `, customization_spec: vcsim-linux`,
	} {
		s.refuses("args", "ip and netmask need each other", task, noMask)
	}
	s.refuses("args", "ip and netmask need each other", newVM, `networks: [{name: VM Network, netmask: 24}]`)
	s.refuses("args", "gateway must hold IP addresses", newVM, `networks: [{name: VM Network, gateway: router}]`)
	s.refuses("args", "networks[0].type", newVM, `networks: [{name: VM Network, type: fixed}]`)
	s.converge("create", newVM, `networks: [{name: VM Network, type: static, ip: 192.0.2.9, netmask: 24}]`)
	s.expectWarnings(s.run(newVM, noMask).Unchanged(t), "This run does not use that value")
}
