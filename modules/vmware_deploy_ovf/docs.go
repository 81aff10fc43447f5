package vmwaredeployovf

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_deploy_ovf", Group: "vmware",
	Summary: "Deploy a VM from an OVA or OVF",
	Description: []string{
		"Streams an image from a file or a URL into a new VM, and checks it against its manifest. It replaces `community.vmware.vmware_deploy_ovf`.",
		"If a VM has the name, the image is not read. The module powers that VM on only if it has the mark of an earlier run, " +
			"which is the advanced setting `settle.deployment`. It leaves any other as it is, with a warning.",
		"Of a vApp that holds one VM, it deploys that VM with the vApp's properties, and makes no vApp. It refuses a vApp of several VMs.",
		"An upload that fails or is cancelled leaves no VM.",
	},
	Privileges: Privileges,
	Notes:      []string{"The task's host must reach the ESXi hosts, since the disks go straight to one of them.", vm.SimulatorNote},
	Examples: `
- name: Deploy an appliance, and wait for its address
  settle.infra.vmware_deploy_ovf:
    ovf: /srv/images/appliance.ova
    name: appliance01
    datacenter: DC0
    cluster: DC0_C0
    datastore: datastore1
    networks:
      Management: VM Network
    properties:
      hostname: appliance01
    wait_for_ip_address: true
  delegate_to: localhost
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VApp.Import", For: "A new VM"},
		{ID: "VirtualMachine.Config.AddNewDisk", For: "An image with a disk"},
		{ID: "VirtualMachine.Config.AdvancedConfig", For: "The mark that lets a rerun finish the VM, `inject_ovf_env`, and an image with advanced settings"},
		{ID: "VirtualMachine.Interact.PowerOn", For: "`power_on`"},
	}},
	{On: privileges.Pool, Propagate: true, Privileges: []privileges.Privilege{{ID: "VApp.Import", For: "A new VM"}}},
	{On: privileges.Datastore, Privileges: []privileges.Privilege{{ID: "Datastore.AllocateSpace", For: "A new VM"}}},
	{On: privileges.Network, Privileges: []privileges.Privilege{{ID: "Network.Assign", For: "A network that the image uses"}}},
}}
