package vmwareguestnetwork

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest_network", Group: "vmware",
	Summary: "Add, move and remove a NIC of a vSphere virtual machine",
	Description: []string{
		"Manages one NIC, and leaves all others alone. It is a drop-in for `community.vmware.vmware_guest_network`.",
		"A NIC that `mac_address` or `label` names gets the options that the task gives. The defaults are only for a new NIC. If no NIC has that address or label, one is added.",
		"With neither, the only NIC on the network gets those options, and a NIC is added if there is none. So a rerun never adds a second NIC, unless `force` asks for it.",
		"In check mode a missing VM or network is a predicted change, with a warning. With `gather_network_info` a missing VM is a failure.",
	},
	Privileges: Privileges,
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
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Config.AddRemoveDevice", For: "Adding or removing a NIC"},
		{ID: "VirtualMachine.Config.EditDevice", For: "Any change of an existing NIC"},
		{ID: "VirtualMachine.Interact.DeviceConnection", For: "`connected`, `start_connected` and `guest_control` on an existing NIC"},
	}},
	{On: privileges.Network, Privileges: []privileges.Privilege{{ID: "Network.Assign", For: "A NIC that is added or changed"}}},
	{On: privileges.Host, Propagate: true},
}, Note: "To return the name of a distributed switch, it needs the read-only role on that too."}
