package vmwareguest

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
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
	Notes: slices.Concat([]string{
		"# States and writes\nOn a missing VM, `poweredon` and `restarted` create it and power it on, while `present`, `poweredoff` and `suspended` create it and leave it off. On a VM that is off, `restarted` powers it on, and `suspended` warns. `shutdownguest` and `rebootguest` ask VMware Tools. `absent` warns if the VM is missing, but one in another folder or datacenter has the name, or has it but for letter case or outer spaces.",
		"A VM that is created for a `uuid` gets that UUID. A `name` that ends in `_` and a UUID never renames a VM, since it may come from an outdated inventory. Beside `folder`, the VM may also be in the vApp that `resource_pool` names. `template` or `guest_id` marks a task as one that could make the VM. Without either, a missing VM fails a real run, and check mode predicts a change. For a missing folder or template, the message lists near names.",
		"The writes come in this order, and `op` uses these names: `create` or `clone`, `mark_vm`, `upgrade`, `relocate`, `reconfig`, `customvalues` (one for each attribute), `rename`, `customize_exist`, `mark_template`, `power` (first, if it powers off), `detach_disks`, and `destroy` or `UnregisterVM`. One `reconfig` holds all hardware, devices and settings. On a new VM it is named `annotation` or `advanced_settings` if it holds nothing else. A clone carries its customization and every setting, except those that must follow an upgrade.",
		"# Placement\nA new VM goes in the top pool of `cluster`, or on `esxi_hostname`, which must be connected and not in maintenance. `resource_pool` picks another pool or a vApp. With none of them, it goes to the template's cluster, or else to the first cluster, with a warning. DRS picks the host. With DRS off, the module picks one that is in service and reaches the datastore, and prefers one that reaches the other datastores and the networks. The VM's name breaks a tie, so check mode shows the same host.",
		"`template`, `snapshot_src`, `linked_clone`, `convert`, and customization without `existing_vm` apply only when the VM is made. An existing VM never moves to another folder or datastore, and changes host or cluster only along with `resource_pool`. The task warns if it differs from `datastore`, `cluster`, `esxi_hostname`, `hardware.scsi`, or a disk's `type` or `datastore`. A template that becomes a VM stays on its host, unless that is in maintenance or the task gives another cluster.",
		"A user with rights only on a folder, a pool, a datastore and a network gives `resource_pool`, and gets a null `hw_esxi_host`. If vSphere withholds a network, datastore or host that the task may mean, the task fails and names the privilege. It only warns if it cannot check an existing VM's host, or read a datastore cluster's settings. A hidden folder or VM counts as missing. A property that gives a `SystemError` is read up to three times, and then fails a task that needs it.",
		"# Reconfiguring\nThe plan refuses more memory for a running VM, unless hot-add is on and the size fits the VM's limit and step. It refuses to grow a disk under a snapshot or of a linked clone, and a relative size such as `+10gb`. A higher number as a template's `hardware.version` needs `is_template: false`. `mem_reservation` on a VM that reserves all its memory needs `memory_reservation_lock`.",
		"Hardware, devices, settings and notes count as used when the run makes the VM or applies the options; `linked_clone` and `convert` when it clones; and `iso_path` when the drive's `type` is `iso` or left out. `customization` counts when the guest is customized, and its Windows and Linux options only for that family. Addresses count then too, and when the VM is made, but `ip: \"\"` only for a customization without `customization_spec`. A bad value that is used fails with `op: args`, as an unknown option always does. Text with a control character other than a tab or a line end is a bad value.",
		"With `reconfigure` left out, a network, pool, attribute or tag that does not exist fails a power state, as `drift` does. What applies only to a new VM gives just a warning: its datastore, a smaller disk, another firmware, or a template's hardware. So does a static `ip`, `ipv6` or `customization.hostname` that differs from what the running guest reports, with `state: present` too, since only a new customization can change it. A vApp password is never drift.",
		"# Downtime\n`downtime` refuses a suspended VM, and does not apply to `absent`. `graceful` needs VMware Tools. With `never`, `poweredoff` and `shutdownguest` still stop the VM and edit it, and with `hard`, `shutdownguest` still shuts the guest down. A VM that was off stays off, and so does one that the task wants off or makes a template. `customization.existing_vm` causes downtime at every run. If an edit needs the VM off, `restarted` with `reconfigure: true` cuts the power, edits and powers on; the diff reads `poweredoff, then poweredon`.",
		"If an edit fails during `downtime`, the VM is powered on again with the earlier edits. A failed power-on is tried once more. A guest that does not shut down in time is left unedited, and stays off if it goes down later. If the reply to the shutdown is lost, the module edits nothing, watches for up to 300 seconds, and powers the VM on if it goes down. A cancelled task powers it on only if it is off within 5 seconds. `msg` says how the VM was left.",
		"# Cores and devices\nWhile a VM that picks its own cores per socket is off, `hw_cores_per_socket` means nothing. `num_cpu_cores_per_socket` fixes the number if the VM is new, off or taken down, and the diff starts from `automatic`. If such a VM runs or is suspended, the same number gives a warning that the next power-on may pick another, and another number needs downtime. `num_cpus` alone leaves the VM picking.",
		"A list that is matched by position must cover the disks or NICs that exist, and `{}` leaves a disk alone. `disk[0]` is Hard disk 1, whatever its slot; CD-ROM drives without a slot and the `hw_eth` keys count in the order of their labels too. A new disk goes on the controller of the last one. A list of disks that name their controllers may leave some out. `--diff` names each disk by its label and slot.",
		"A NIC stays on its network if that fits `name`, `vlan` and `dvswitch_name`. Otherwise the module searches the datacenter, prefers networks that the host or cluster reaches, and fails on a tie. A VM takes at most 10 NICs, besides those for SR-IOV.",
		"A `cdrom` entry without a slot is for the first drive of its `controller_type` that no other entry takes; the default, `ide`, fits any drive. With `state: absent`, it is refused if it fits several. `type: none` or `client` ejects an image. A disconnected drive that holds the given image is connected.",
		"If vSphere refuses to look up an image's vSAN folder, the module inserts the image again and warns, or only warns under a power state without `reconfigure: true`. On a server that lacks the call, it takes an image of the same file name to be the one in the drive, and warns. Write the folder by its id to insert another.",
		"# vApp passwords\nWith `update_password: always`, each run warns, and the diff starts from `(not shown)`. Editing a vApp property's other fields keeps its password. After a clone, a `reconfig` sends the passwords of the template's properties once more, since nothing shows whether the clone took them. If the reply to a write of passwords alone is lost, its outcome is `unknown`.",
		"# Customization\nA VM that becomes a template is not customized, and the task warns of that. While a customization is pending or running, vSphere keeps the NICs disconnected, so the module leaves `connected` and `start_connected: true` alone. With `wait_for_customization`, it applies `connected: false` afterwards.",
		"Beside `customization_spec`, the task's addresses, `type: dhcp`, host name, domain, DNS settings and Linux options replace the saved ones. A saved gateway stays, but if the new address does not reach it, the task must give `gateway`. A prompt for the name gets `customization.hostname` or the VM's name. For a prompt for an address, the task must give one.",
		"# Waits\nThe waits have the ops `customization` (`wait_for_customize_exist` on an existing VM) and then `wait_for_ip`, each with its own limit. The server pushes each change, so nothing is polled. A wait that cannot end well fails before any write, in check mode too: on a VM that is off and is not to be started, or whose last customization has failed, which vSphere reports from 7.0 U2 on. A state that stops the VM does so first. A template, or a state that wants the VM down, only warns that it is not running. After `rebootguest`, the old address can end the wait, since VMware Tools reports it for a moment longer.",
		"# Removing a VM\n`absent` destroys each disk that nobody else needs, wherever it is. It refuses a VM whose folder holds a first class disk, or an image that another VM has. It also refuses if a disk to detach is in a snapshot, or the VM is a template or out of reach. If the user cannot read a datastore or some VMs on it, the task warns, also detaches each disk in a folder of another name, and detaches or refuses a disk that is multi-writer or on a shared bus. It cannot check a VM that shows no configuration.",
		"# A VM that is out of reach\nIf vCenter cannot reach a VM, every power state and wait fails, and such a template is not cloned. `absent` can unregister the VM, and can destroy it unless it is disconnected. `absent` refuses a null `delete_from_inventory`.",
		"# When tags are attached\nTags are attached right after a VM is made, before it starts, and on an existing VM before its other changes. Under a power state without `reconfigure`, missing tags are `drift`.",
		vm.TagsNote, vm.SecretsNote,
	}, vm.DiskNotes, vm.LookupNotes, vm.WriteNotes),
	Causes: slices.Concat(task.Causes, vm.ConnectionCauses, vm.AddressCauses, []ansible.Cause{
		{Name: "customization_failed", Meaning: "The guest's customization has failed, in this run or an earlier one. Read `msg` and the guest's log, and then customize the guest again or rebuild the VM."},
		{Name: "customization_running", Meaning: "The customization had started and not ended by the deadline. Look at the guest's console, or raise `wait_for_customization_timeout`."},
		{Name: "customization_not_started", Meaning: "The customization had not started by the deadline. Check that the guest boots and has VMware Tools."},
		task.QuestionPending, vm.StillRunning,
	}),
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
