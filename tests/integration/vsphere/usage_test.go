package vsphere_test

import (
	"testing"

	"github.com/vmware/govmomi/vim25/types"
)

func TestABadValueIsRefusedOnlyByARunThatUsesIt(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.AddVM(t, "/DC0/vm/db").Running()
	for options, phrase := range map[string]string{
		`networks: [{name: VM Network, ip: "", netmask: 255.255.255.0}]`:                "ip and netmask need each other",
		`networks: [{name: VM Network, type: ""}]`:                                      "type must be one of",
		`networks: [{name: ""}]`:                                                        "one of name, vlan",
		`customization: {dns_servers: [resolver]}`:                                      "must hold IP addresses",
		`customization: {hwclockUTC: ""}`:                                               "hwclockUTC",
		`hardware: {num_cpus: 0}`:                                                       "num_cpus must be at least 1",
		`hardware: {memory_mb: "", version: ""}`:                                        "memory_mb",
		`disk: [{size: "+10gb"}]`:                                                       "not an amount to add",
		`disk: [{size: 1e3gb}]`:                                                         "a positive number",
		`disk: [{controller_type: sata}]`:                                               "needs controller_type, controller_number and unit_number",
		`cdrom: [{type: iso, iso_path: "[ds] ", controller_number: 0, unit_number: 0}]`: "must be a datastore path",
		`advanced_settings: [{key: a}]`:                                                 "value is required",
		`advanced_settings: [{key: a, value: b, state: absent}]`:                        "state must be one of present",
		`advanced_settings: [{key: a, value: "b\0"}]`:                                   "advanced_settings[0].value holds the control character U+0000",
		`annotation: "\e[1mweb"`:                                                        "annotation holds the control character U+001B",
		`convert: ""`:                                                                   "convert must be one of",
		`cluster: DC0_C0, esxi_hostname: DC0_C0_H0`:                                     "mutually exclusive",
	} {
		s.refuses("args", phrase, newClone, `state: poweredon`, options)
		for _, unused := range []string{`name: web, state: absent`, `name: db, state: poweredon`} {
			s.expectWarnings(s.run(`template: golden`, unused, options).Unchanged(t), phrase)
		}
		s.refuses("lookup", "does not exist", newClone, `state: shutdownguest, reconfigure: true`, options)
	}
	s.converge("power destroy", `name: db, state: absent, force: true, hardware: {num_cpus: 0}`)
}

func TestValuesThatAWriteDoesNotUse(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	const blankAddress = `networks: [{name: DC0_DVPG0, ip: "", netmask: 255.255.255.0}]`
	s.converge("clone", newClone, `name: linux, customization: {joindomain: example.com, autologon: true, autologoncount: -1}`)
	s.converge("clone", newClone, `name: plain, skip_customization: true`, blankAddress)
	s.converge("clone", newClone, `name: saved, customization_spec: vcsim-linux`, blankAddress)
	s.converge("create", newVM, blankAddress, `convert: "", wait_for_ip_address_timeout: -1, nvdimm: {size_mb: 0}`)
	s.converge("reconfig", `name: web, cdrom: [{type: none, iso_path: "[ds] ", controller_number: 0, unit_number: 0}]`, blankAddress)
	s.refuses("args", "need each other", `name: web, customization: {existing_vm: true}`, blankAddress)
	s.refuses("args", "name holds the control character U+0007", `name: "web\a", state: absent`)
}

func TestBadAddressesAreRefusedByACloneThatIsCustomized(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Configure(types.VirtualMachineConfigSpec{GuestId: "windows2019srv_64Guest"}).Template()
	for options, phrase := range map[string]string{
		`networks: [{name: VM Network, ip: 192.0.2.1}]`:                            "ip and netmask need each other",
		`networks: [{name: VM Network, ip: 192.0.2.300, netmask: 24}]`:             "ip is not an address",
		`networks: [{name: VM Network, ip: 192.0.2.1, netmask: 255.0.255.0}]`:      "netmask is not a mask",
		`networks: [{name: VM Network, ip: 192.0.2.1/25, netmask: 255.255.255.0}]`: "different masks",
		`networks: [{name: VM Network, type: dhcp, ip: 192.0.2.1/24}]`:             "type dhcp cannot go with ip",
		`networks: [{name: VM Network, gateway: router}]`:                          "gateway must hold IP addresses",
		`customization: {joindomain: example.com}`:                                 "needs domainadmin",
	} {
		s.refuses("args", phrase, newClone, options)
	}
}
