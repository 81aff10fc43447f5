// Package guestnetwork is vmware_guest_network.
package guestnetwork

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/nic"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	Info []nic.Facts          `json:"network_info,omitzero" returned:"when the VM was found" doc:"The NICs after the task, in the order of their addresses. In check mode, as they would be."`
	Data map[string]nic.Facts `json:"network_data,omitzero" returned:"with gather_network_info" doc:"The same NICs in the order of their units, under '0', '1' and so on."`
}

// Module is vmware_guest_network.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_guest_network", Group: "vmware",
	Summary: "Add, move and remove a NIC of a vSphere virtual machine",
	Description: []string{
		"Manages one NIC, and leaves all others alone. It is a drop-in for `community.vmware.vmware_guest_network`.",
		"A NIC that `mac_address` or `label` names gets the options that the task gives. The defaults are only for a new NIC. If no NIC has that address or label, one is added.",
		"With neither, the only NIC on the network gets those options, and a NIC is added if there is none. So a rerun never adds a second NIC, unless `force` asks for it.",
		"In check mode a missing VM or network is a predicted change, with a warning. With `gather_network_info` a missing VM is a failure.",
	},
	Privileges: vsphereroles.Tables{}.GuestNetwork().Summary(),
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Give the VM a NIC on the backup network
  settle.infra.vmware_guest_network:
    datacenter: DC1
    folder: prod
    name: web01
    network_name: backup

- name: Move the first NIC to VLAN 30
  settle.infra.vmware_guest_network:
    name: web01
    label: Network adapter 1
    vlan_id: 30
    switch: dvs1

- name: Remove a NIC
  settle.infra.vmware_guest_network:
    name: web01
    mac_address: "00:50:56:aa:bb:cc"
    state: absent
`,
}, manage)
