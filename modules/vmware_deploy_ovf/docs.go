package vmwaredeployovf

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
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
	Notes: []string{
		"# Reaching the hosts\nThe task's host must reach the ESXi hosts, since the disks go straight to one of them. The module trusts the certificate or thumbprint that vCenter gives for that host, and any certificate that `ca_cert` or the system's authorities cover.",
		"# The image\nAn OVA or OVF may be packed with gzip or bzip2, and its disks may be compressed or in chunks. The module opens only the disks, ISO images and NVRAM that vSphere asks for under the chosen `deployment_option`, so other files may be missing. A missing chunk fails the task if a later chunk, the manifest or the descriptor's sizes show that it should exist.",
		"A descriptor or manifest is UTF-8, or UTF-16 with a byte order mark; a declared charset is ignored. Beside an OVF, the manifest has the descriptor's name and `.mf`: in any letter case on a disk, and `.mf` or `.MF` on a web server. It may use SHA-1, SHA-256 or SHA-512, and may write a file's name as a URL, in other letter case, or with more or fewer folders. The module checks each disk as it sends it, and warns of one that the manifest lacks.",
		"An archive is never unpacked. A file to upload must be in the descriptor's folder or below it, so a URL, an absolute path, `..` and a link that leads out are refused. So is an image with over 16 MiB of descriptor, manifest or referenced vApp properties; elements nested over 100 deep; over 999 entries in an OVA, or chunks of one disk; or a name of over 1,024 bytes in an OVA.",
		"# The import\nThe top folder as `folder` does not find a VM in a folder below it. An unused key of `networks` is a warning, and so is a network without a key, for which vSphere picks one. Both together fail the task.",
		"A download from `url` resumes after a broken connection, follows up to 10 redirects, and sends no `Referer`. A web server that ignores `Range` has to send an OVA twice.",
		"The module renews the import's lease every 5 seconds. If it cannot abort the lease after a failure, `changed` is true, and vSphere removes the half-made VM when the lease times out. If an import of that name is under way, or its process was killed, the task waits for its end, and then keeps that VM or deploys again.",
		"The only VM of a vApp gets the vApp's properties, licences, notes and other sections, but its own properties and notes win. The vApp's name and start order are dropped, and so are its reservations and limits, with a warning. This needs neither DRS nor more privileges, and works on a standalone host. A VM's property that refers to `${name}` gets that property's type, default and given value. A later run does not read the image, so give the VM's own key too for its `inject_ovf_env`.",
		"# Running it again\nA rerun compares only `inject_ovf_env` and `power_on` with a marked VM. It fails on a suspended one, unless `power_on` is false, and on a template if it is to wait for an address. On an unmarked VM it waits for an address only if that runs. To have `guestinfo.ovfEnv` written again, remove that setting while the VM is off.",
		"For a user without `VirtualMachine.Config.AdvancedConfig`, the task imports and starts an unmarked VM, with a warning. With `inject_ovf_env` it fails before it makes a VM.",
		"# Check mode\nIn check mode, a missing `folder` or `ovf` file is a predicted change, with a warning. Without the folder, the image, its networks and the rest of the VM's place are still checked. Without the file, only the datacenter is.",
	},
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, vm.AddressCauses, []ansible.Cause{task.QuestionPending}),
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
