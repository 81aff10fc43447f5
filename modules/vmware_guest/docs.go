package vmwareguest

import (
	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_guest", Group: "vmware",
	Summary: "Manage a vSphere virtual machine",
	Description: []string{
		"Creates, clones, reconfigures, powers and removes one VM or template, on vCenter or a standalone ESXi host. It is a drop-in for `community.vmware.vmware_guest`.",
		"It validates the whole change before the first write. After a failure, `changed` says whether the VM was touched and `op` names the step. Running the task again finishes the work if the state is `present` or `reconfigure` is true. Without that, a power state fails on a VM that differs from the other options, so give `reconfigure: true` in every task that builds a VM with one.",
		"Before it destroys a VM, it detaches each first class disk and each disk that another VM has. It refuses if another VM needs a file in this VM's folder, as a linked clone does.",
		"vSphere never shows a vApp property of type `password`, so it is sent only when the VM or the property is new, or when its entry has `update_password: always`.",
		"A bad value is refused only by a run that would use it, and is otherwise a warning. So one task can serve `present` and `absent`.",
		"Check mode and `--diff` show the plan that a real run follows. A new VM is read and planned for once more after it is made, which can add a step that they did not show. In check mode, a missing VM, folder, template, snapshot, pool, network, attribute or tag is taken to come from an earlier task, with a warning.",
	},
	Privileges: Privileges,
	Notes:      []string{vm.SimulatorNote},
	Examples: `
- name: Clone a template, set up the guest, and wait for its address
  settle.infra.vmware_guest:
    datacenter: DC1
    cluster: Cluster1
    folder: prod
    name: web01
    template: debian-12
    state: poweredon
    reconfigure: true
    hardware:
      num_cpus: 2
      memory_mb: 4096
    networks:
      - name: VM Network
        ip: 192.0.2.10
        netmask: 255.255.255.0
        gateway: 192.0.2.1
    customization:
      domain: example.com
    wait_for_customization: true
    wait_for_ip_address: true

- name: Create an empty VM that boots an installer
  settle.infra.vmware_guest:
    datacenter: DC1
    cluster: Cluster1
    folder: lab
    name: build01
    guest_id: debian12_64Guest
    datastore: datastore1
    hardware: {num_cpus: 4, memory_mb: 8192, boot_firmware: efi}
    disk:
      - {size_gb: 40, type: thin}
    cdrom:
      - {controller_number: 0, unit_number: 0, type: iso, iso_path: "[datastore1] iso/debian.iso"}
    networks:
      - name: VM Network

- name: Shut the guest down, and then take memory away
  settle.infra.vmware_guest:
    name: web01
    state: shutdownguest
    state_change_timeout: 300
    reconfigure: true
    hardware:
      memory_mb: 2048

- name: Take memory away, with a clean shutdown and a start if the VM runs
  settle.infra.vmware_guest:
    name: web01
    downtime: graceful
    state_change_timeout: 300
    hardware:
      memory_mb: 2048

- name: Give an existing appliance a password, which vSphere cannot compare
  settle.infra.vmware_guest:
    name: edge01
    vapp_properties:
      - {id: root_password, value: "{{ edge_password }}", update_password: always}

- name: Remove a VM, running or not
  settle.infra.vmware_guest:
    datacenter: DC1
    folder: lab
    name: build01
    state: absent
    force: true
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Note: "With `tags`, it needs the privileges of `vmware_tag_manager` too. With `Datastore.Browse` on a datastore, it checks a size beside `filename` before the file is attached, and without it afterwards.", Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Inventory.Create", For: "A new VM without `template`"},
		{ID: "VirtualMachine.Inventory.CreateFromExisting", For: "A clone"},
		{ID: "VirtualMachine.Inventory.Delete", For: "`state: absent`"},
		{ID: "VirtualMachine.Inventory.Unregister", For: "`delete_from_inventory`"},
		{ID: "VirtualMachine.Config.CPUCount", For: "The number of CPUs, and their hot-add and hot-remove"},
		{ID: "VirtualMachine.Config.Memory", For: "The memory's size and hot-add"},
		{ID: "VirtualMachine.Config.Resource", For: "Limits, reservations and shares"},
		{ID: "VirtualMachine.Config.Settings", For: "`guest_id`, secure boot, `iommu`, `nested_virt`, `virt_based_security` and `vpmc_enabled`"},
		{ID: "VirtualMachine.Config.MksControl", For: "`max_connections`"},
		{ID: "VirtualMachine.Config.UpgradeVirtualHardware", For: "A higher `hardware.version`"},
		{ID: "VirtualMachine.Config.AddNewDisk", For: "A new disk, on a new VM too"},
		{ID: "VirtualMachine.Config.AddExistingDisk", For: "A disk with `filename`, on a new VM too"},
		{ID: "VirtualMachine.Config.RemoveDisk", For: "`state: absent` on a VM with a first class disk, or with a disk of another VM"},
		{ID: "VirtualMachine.Config.DiskExtend", For: "A larger disk"},
		{ID: "VirtualMachine.Config.EditDevice", For: "Any change of an existing disk, NIC or NVDIMM"},
		{ID: "VirtualMachine.Config.AddRemoveDevice", For: "Adding or removing a NIC, controller, CD-ROM drive or NVDIMM"},
		{ID: "VirtualMachine.Config.AdvancedConfig", For: "`advanced_settings` and `max_connections: 0`, on a new VM too"},
		{ID: "VirtualMachine.Config.Annotation", For: "`annotation`"},
		{ID: "VirtualMachine.Config.Rename", For: "A new `name`"},
		{ID: "VirtualMachine.Interact.DeviceConnection", For: "Connecting or disconnecting a NIC or CD-ROM drive, now or at power-on"},
		{ID: "VirtualMachine.Interact.SetCDMedia", For: "Changing what is in a CD-ROM drive"},
		{ID: "VirtualMachine.Interact.PowerOn", For: "Powering on, and `downtime`"},
		{ID: "VirtualMachine.Interact.PowerOff", For: "Powering off, `shutdownguest`, `downtime`, and removing a VM that runs, or a suspended one with a disk to detach"},
		{ID: "VirtualMachine.Interact.Reset", For: "`restarted` and `rebootguest`"},
		{ID: "VirtualMachine.Interact.Suspend", For: "`suspended`"},
		{ID: "VirtualMachine.Provisioning.Customize", For: "`customization.existing_vm`"},
		{ID: "VirtualMachine.Provisioning.MarkAsTemplate", For: "`is_template: true`"},
		{ID: "VirtualMachine.Provisioning.MarkAsVM", For: "`is_template: false` on a template"},
		{ID: "VApp.ApplicationConfig", For: "Adding, removing or describing one of `vapp_properties`"},
		{ID: "VApp.InstanceConfig", For: "The value of one of `vapp_properties`"},
		{ID: "Global.SetCustomField", For: "`customvalues`"},
		{ID: "Resource.ColdMigrate", For: "Moving a VM to another `resource_pool`"},
		{ID: "Resource.HotMigrate", For: "The same while it runs, as well as `Resource.ColdMigrate`"},
	}},
	{On: privileges.Source, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Provisioning.DeployTemplate", For: "A VM from a template"},
		{ID: "VirtualMachine.Provisioning.Clone", For: "A VM from a VM"},
		{ID: "VirtualMachine.Provisioning.CloneTemplate", For: "A template from a template"},
		{ID: "VirtualMachine.Provisioning.CreateTemplateFromVM", For: "A template from a VM"},
		{ID: "VirtualMachine.Provisioning.Customize", For: "A clone with `customization`, `customization_spec` or `networks`"},
		{ID: "Cryptographer.Clone", For: "A source that is encrypted"},
	}},
	{On: privileges.Pool, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "Resource.AssignVMToPool", For: "A new VM, a move, and a template that becomes a VM"},
	}},
	{On: privileges.Datastore, Privileges: []privileges.Privilege{
		{ID: "Datastore.AllocateSpace", For: "A new VM, and a new or larger disk"},
	}},
	{On: privileges.Network, Privileges: []privileges.Privilege{
		{ID: "Network.Assign", For: "A NIC that is added or changed, on an existing VM too"},
	}},
	{On: privileges.Root, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.Provisioning.ReadCustSpecs", For: "`customization_spec`"},
		{ID: "StorageProfile.View", For: "A new NVDIMM"},
	}},
}}
