package vmwareguestnetwork

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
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
	Notes: slices.Concat([]string{
		"If `mac_address` and `label` belong to different NICs, the task fails. With both, `absent` removes only a NIC with that address. It refuses a null `mac_address`. A label that vSphere would not give, such as `storage`, brings a warning, and `absent` with it fails if a NIC is on the task's network.",
		"If several NICs are on the network and the task names none, it succeeds only if all meet its options. While a guest customization is pending or running, the module leaves it to connect the existing NICs.",
		"A NIC's model never changes. A new address, a new RDMA protocol and any change of an SR-IOV NIC need the VM off. A suspended VM gains and loses no NIC.",
	}, vm.LookupNotes, vm.WriteNotes),
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, []ansible.Cause{task.QuestionPending}),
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
