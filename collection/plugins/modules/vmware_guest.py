# SPDX-License-Identifier: Apache-2.0
# Generated from the modules' Go declarations by `make generate`. Do not edit.

DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Reports what it would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes, or would change, under --diff.
    support: full
author:
  - The Settle maintainers
description:
  - Creates, clones, reconfigures, powers and removes one VM or template, on vCenter or a standalone ESXi host. It is a drop-in for C(community.vmware.vmware_guest).
  - 'It validates the whole change before the first write. After a failure, C(changed) says whether the VM was touched and C(op) names the step. Running the task again finishes the work if the state is C(present) or C(reconfigure) is true. Without that, a power state fails on a VM that differs from the other options, so give C(reconfigure: true) in every task that builds a VM with one.'
  - Before it destroys a VM, it detaches each first class disk and each disk that another VM has. It refuses if another VM needs a file in this VM's folder, as a linked clone does.
  - 'vSphere never shows a vApp property of type C(password), so it is sent only when the VM or the property is new, or when its entry has C(update_password: always).'
  - A bad value is refused only by a run that would use it, and is otherwise a warning. So one task can serve C(present) and C(absent).
  - Check mode and C(--diff) show the plan that a real run follows. A new VM is read and planned for once more after it is made, which can add a step that they did not show. In check mode, a missing VM, folder, template, snapshot, pool, network, attribute or tag is taken to come from an earlier task, with a warning.
module: vmware_guest
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.Inventory.Create), C(VirtualMachine.Inventory.CreateFromExisting), C(VirtualMachine.Inventory.Delete), C(VirtualMachine.Inventory.Unregister), C(VirtualMachine.Config.CPUCount), C(VirtualMachine.Config.Memory), C(VirtualMachine.Config.Resource), C(VirtualMachine.Config.Settings), C(VirtualMachine.Config.MksControl), C(VirtualMachine.Config.UpgradeVirtualHardware), C(VirtualMachine.Config.AddNewDisk), C(VirtualMachine.Config.AddExistingDisk), C(VirtualMachine.Config.RemoveDisk), C(VirtualMachine.Config.DiskExtend), C(VirtualMachine.Config.EditDevice), C(VirtualMachine.Config.AddRemoveDevice), C(VirtualMachine.Config.AdvancedConfig), C(VirtualMachine.Config.Annotation), C(VirtualMachine.Config.Rename), C(VirtualMachine.Interact.DeviceConnection), C(VirtualMachine.Interact.SetCDMedia), C(VirtualMachine.Interact.PowerOn), C(VirtualMachine.Interact.PowerOff), C(VirtualMachine.Interact.Reset), C(VirtualMachine.Interact.Suspend), C(VirtualMachine.Provisioning.Customize), C(VirtualMachine.Provisioning.MarkAsTemplate), C(VirtualMachine.Provisioning.MarkAsVM), C(VApp.ApplicationConfig), C(VApp.InstanceConfig), C(Global.SetCustomField), C(Resource.ColdMigrate), C(Resource.HotMigrate). On the template or VM that is cloned, C(VirtualMachine.Provisioning.DeployTemplate), C(VirtualMachine.Provisioning.Clone), C(VirtualMachine.Provisioning.CloneTemplate), C(VirtualMachine.Provisioning.CreateTemplateFromVM), C(VirtualMachine.Provisioning.Customize), C(Cryptographer.Clone). On the cluster, host or resource pool, C(Resource.AssignVMToPool). On each datastore, C(Datastore.AllocateSpace). On each network or portgroup, C(Network.Assign). On the vCenter itself, C(VirtualMachine.Provisioning.ReadCustSpecs), C(StorageProfile.View). With C(tags), it needs the privileges of C(vmware_tag_manager) too. With C(Datastore.Browse) on a datastore, it checks a size beside C(filename) before the file is attached, and without it afterwards.'
options:
  advanced_settings:
    description:
      - Entries of the VM's advanced configuration. Others are kept.
    elements: dict
    suboptions:
      key:
        description:
          - The setting's name.
        required: true
        type: str
      state:
        choices:
          - present
        description:
          - Not needed. absent is refused, since it is an empty value that removes a setting.
        type: str
      update_password:
        choices:
          - on_create
          - always
        description:
          - When to send guestinfo.ovfEnv, if vCenter lists it without its value. With on_create, only to a new VM. With always, at every run, which is then a change. Left out, it is as on_create, with a warning.
        type: str
      value:
        description:
          - Its value. A boolean becomes TRUE or FALSE, and an empty string removes the setting. It is masked if the key names a secret, such as a password, a token or user data. The mask itself is refused.
        required: true
        type: raw
    type: list
  annotation:
    aliases:
      - notes
    description:
      - The VM's notes. An empty string clears them.
    type: str
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  cdrom:
    description:
      - CD-ROM drives, matched by slot.
    elements: dict
    suboptions:
      controller_number:
        description:
          - 'The controller''s bus number: up to 1 for IDE, and 3 for SATA. Left out, any.'
          - At least 0.
        type: int
      controller_type:
        choices:
          - ide
          - sata
        default: ide
        description:
          - The controller, which is added if it is missing. An IDE drive is added or removed only while the VM is off.
        type: str
      iso_path:
        description:
          - The image, as [datastore] folder/name.iso. On vSAN the folder may be given by name or by id.
        type: str
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - Whether the slot has a drive.
        type: str
      type:
        choices:
          - none
          - client
          - iso
        description:
          - 'What the drive holds: nothing, a console user''s device, or an image. Left out, it is iso if iso_path is given. Without that too, an existing drive keeps what it holds, and a new one is client.'
        type: str
      unit_number:
        description:
          - 'The drive''s unit: up to 1 for IDE, and 29 for SATA. If this or controller_number is left out, the entry is for the first drive that fits, or else adds one in the first free slot.'
          - At least 0.
        type: int
    type: list
  cluster:
    description:
      - The cluster for a new VM, and the one in which resource_pool is looked for. Not with esxi_hostname.
    type: str
  convert:
    choices:
      - thin
      - thick
      - eagerzeroedthick
    description:
      - The format to give a clone's copied disks.
    type: str
  customization:
    description:
      - How to set up the guest of a clone at its first start, or with existing_vm that of an existing VM.
    suboptions:
      autologon:
        description:
          - For Windows, whether the administrator is logged on after customization. Needs password.
        type: bool
      autologoncount:
        description:
          - For Windows, how many times. Left out, once.
          - At least 0.
        type: int
      dns_servers:
        description:
          - The DNS servers.
        elements: str
        type: list
      dns_suffix:
        description:
          - The DNS search list.
        elements: str
        type: list
      domain:
        description:
          - The DNS domain, which also leads the search list.
        type: str
      domain_ou:
        description:
          - For Windows, the organizational unit to join. Needs vCenter 8.0 U2.
        type: str
      domainadmin:
        description:
          - For Windows, the user who joins the domain.
        type: str
      domainadminpassword:
        description:
          - For Windows, that user's password.
        type: str
      existing_vm:
        description:
          - Customize a VM that exists, which must be off. This happens on every run, unless a customization is still pending.
        type: bool
      fullname:
        description:
          - For Windows, the owner's name. Left out, it is Administrator.
        type: str
      hostname:
        description:
          - The guest's name. Up to its first dot it takes letters, digits and hyphens, and for Windows at most 15, which must not all be digits. Left out, it is made from the VM's, and a longer one is refused with joindomain and otherwise cut.
        type: str
      hwclockUTC:
        description:
          - For Linux, whether the hardware clock is in UTC.
        type: bool
      joindomain:
        description:
          - For Windows, the domain to join. Needs domainadmin and domainadminpassword.
        type: str
      joinworkgroup:
        description:
          - For Windows, the workgroup to join instead of a domain.
        type: str
      orgname:
        description:
          - For Windows, the organization. Left out, it is ACME.
        type: str
      password:
        description:
          - For Windows, the administrator's password.
        type: str
      productid:
        description:
          - For Windows, the product key.
        type: str
      runonce:
        description:
          - For Windows, commands to run at the first logon.
        elements: str
        type: list
      script_text:
        description:
          - For Linux, a script to run before and after customization.
        type: str
      timezone:
        description:
          - For Linux a name such as Europe/Paris, and for Windows an index such as 105.
        type: str
    type: dict
  customization_spec:
    description:
      - A specification saved in vCenter, to customize the guest with. What customization and networks give takes the place of its values. Beside one for Windows, timezone and the options for Windows are refused, and beside one for cloud-init all of them.
    type: str
  customvalues:
    description:
      - Values for custom attributes that vCenter already defines.
    elements: dict
    suboptions:
      key:
        description:
          - The attribute's name.
        required: true
        type: str
      state:
        choices:
          - present
        description:
          - Not needed. absent is refused, since it is an empty value that clears an attribute.
        type: str
      value:
        description:
          - Its value. An empty string clears it. It is masked if the key names a secret. The mask itself is refused.
        required: true
        type: str
    type: list
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
    type: str
  datastore:
    description:
      - The datastore or datastore cluster for a new VM, and for its disks that name none.
    type: str
  delete_from_inventory:
    default: false
    description:
      - With state absent, unregister the VM and keep its files.
    type: bool
  disk:
    description:
      - The disks. They are matched by position, in the order of their labels, or by slot if they name controllers. None is ever shrunk or removed.
    elements: dict
    suboptions:
      autoselect_datastore:
        description:
          - Take the datastore with the most free space after the task's other thick disks, among those whose name contains datastore and on which the user may allocate space.
        type: bool
      controller_number:
        choices:
          - 0
          - 1
          - 2
          - 3
        description:
          - The controller's bus number.
        type: int
      controller_type:
        choices:
          - buslogic
          - lsilogic
          - paravirtual
          - lsilogicsas
          - sata
          - nvme
        description:
          - The controller, which is added if it is missing. If one disk names its slot, all must, with controller_number and unit_number.
        type: str
      datastore:
        description:
          - The datastore or datastore cluster for a new or cloned disk. The first disk's is also the VM's, unless the datastore option is given.
        type: str
      disk_mode:
        choices:
          - persistent
          - independent_persistent
          - independent_nonpersistent
        description:
          - Whether snapshots include the disk, and whether writes last. Left out, a new disk is persistent.
        type: str
      filename:
        description:
          - An existing disk file to attach, as [datastore] folder/name.vmdk. On vSAN the folder may be given by name or by id.
        type: str
      size:
        description:
          - The size with a unit of kb, mb, gb or tb, in any letter case. Units are powers of 1024, and the most is 62tb. A new disk needs one of the size options, or filename. A file that is attached grows to it too.
        type: str
      size_gb:
        description:
          - The size in GiB.
          - At least 0.
        type: int
      size_kb:
        description:
          - The size in KiB.
          - At least 0.
        type: int
      size_mb:
        description:
          - The size in MiB.
          - At least 0.
        type: int
      size_tb:
        description:
          - The size in TiB.
          - At least 0.
        type: int
      type:
        choices:
          - thin
          - eagerzeroedthick
          - thick
        description:
          - The format of a new or cloned disk. Left out, a new disk is thick and a cloned one keeps its format.
        type: str
      unit_number:
        description:
          - 'The disk''s unit: up to 15 for SCSI or 64 for paravirtual, but not 7; up to 29 for SATA; up to 14 for NVMe.'
          - At least 0.
        type: int
    type: list
  downtime:
    choices:
      - never
      - graceful
      - hard
    description:
      - What to do when an edit needs a running VM off. With graceful, shut the guest down, edit, and power on again, even if the edit fails. It never cuts the power, so it shuts the guest down for the states poweredoff and restarted too. With hard, cut the power in place of the shutdown. With never, refuse the edit, with state restarted too. Left out, the edit is refused unless the state takes the VM down.
    type: str
  encryption:
    description:
      - Whether the VM's traffic between hosts is encrypted.
    suboptions:
      encrypted_ft:
        choices:
          - disabled
          - opportunistic
          - required
        description:
          - For Fault Tolerance. Before vSphere 7.0 U2, required is refused and the others have no effect.
        type: str
      encrypted_vmotion:
        choices:
          - disabled
          - opportunistic
          - required
        description:
          - For vMotion.
        type: str
    type: dict
  esxi_hostname:
    description:
      - The host for a new VM, and the one in whose cluster resource_pool is looked for.
    type: str
  folder:
    description:
      - The VM's folder, as /DC/vm/prod, /DC/prod, vm/prod or prod, with or without the first slash. A bare vm or / is the datacenter's top folder. That also finds the only VM of the name in any folder below it, unless the task could make a VM or would destroy data. Needed for a new VM on vCenter.
    type: str
  folder_match:
    choices:
      - subfolders
      - exact
      - tail
    default: subfolders
    description:
      - With subfolders, if the folder has no VM of that name but one below it does, that VM is read with a warning and is never changed, except as folder says of the top folder. So is the VM in the only folder whose path ends in folder, if no folder has that path. With tail, that folder counts as the one given, so VMs are made, changed and removed there. With exact, only a VM directly in the folder counts.
    type: str
  force:
    default: false
    description:
      - Allow removing a running VM, and changing the power of a suspended one. It never allows destroying a file that another VM needs.
    type: bool
  guest_id:
    description:
      - The guest's type, such as debian12_64Guest. Needed for a new VM without a template. For a clone it must be the template's.
    type: str
  hardware:
    description:
      - CPU, memory and platform settings. What is left out stays as it is.
    suboptions:
      allow_firmware_change:
        default: false
        description:
          - Let boot_firmware differ from that of the template, or of an existing VM that has a disk.
        type: bool
      boot_firmware:
        choices:
          - bios
          - efi
        description:
          - The firmware. An installed guest may not boot after a change, so on a clone or a VM with a disk that needs allow_firmware_change.
        type: str
      cpu_limit:
        description:
          - The most CPU that the VM may use, in MHz. -1 is no limit.
          - At least -1.
        type: int
      cpu_reservation:
        description:
          - CPU that is set aside for the VM, in MHz.
          - At least 0.
        type: int
      cpu_shares:
        description:
          - That claim as a number, which makes the level custom.
          - At least 0.
        type: int
      cpu_shares_level:
        choices:
          - low
          - normal
          - high
          - custom
        description:
          - The VM's claim on contended CPU.
        type: str
      hotadd_cpu:
        description:
          - Allow adding CPUs while the VM runs.
        type: bool
      hotadd_memory:
        description:
          - Allow adding memory while the VM runs.
        type: bool
      hotremove_cpu:
        description:
          - Allow removing CPUs while the VM runs.
        type: bool
      iommu:
        description:
          - Give the guest a virtual IOMMU.
        type: bool
      max_connections:
        description:
          - The most console sessions at one time.
          - At least -1.
        type: int
      mem_limit:
        description:
          - The most host memory that the VM may use, in MiB. -1 is no limit.
          - At least -1.
        type: int
      mem_reservation:
        aliases:
          - memory_reservation
        description:
          - Memory that is set aside for the VM, in MiB.
          - At least 0.
        type: int
      mem_shares:
        description:
          - That claim as a number, which makes the level custom.
          - At least 0.
        type: int
      mem_shares_level:
        choices:
          - low
          - normal
          - high
          - custom
        description:
          - The VM's claim on contended memory.
        type: str
      memory_mb:
        description:
          - Memory in MiB. Needed for a new VM without a template.
          - At least 1.
        type: int
      memory_reservation_lock:
        description:
          - Always reserve all of the VM's memory.
        type: bool
      nested_virt:
        description:
          - Let the guest run a hypervisor.
        type: bool
      num_cpu_cores_per_socket:
        description:
          - Cores in each socket. It must divide the number of CPUs. A VM that picks its own at power-on, as vSphere 8 allows, gets this number once it is off.
          - At least 1.
        type: int
      num_cpus:
        description:
          - The number of virtual CPUs. Needed for a new VM without a template.
          - At least 1.
        type: int
      scsi:
        choices:
          - buslogic
          - lsilogic
          - lsilogicsas
          - paravirtual
        description:
          - The type of the first SCSI controller, when one is added. Left out, it is paravirtual.
        type: str
      secure_boot:
        description:
          - Boot only signed code. Needs EFI firmware.
        type: bool
      version:
        description:
          - 'The virtual hardware version: a number, or latest for the newest that the host supports. It can only go up.'
        type: str
      virt_based_security:
        description:
          - Windows virtualization-based security. Needs nested_virt, secure_boot and iommu.
        type: bool
      vpmc_enabled:
        description:
          - Show CPU performance counters to the guest.
        type: bool
    type: dict
  hostname:
    description:
      - The name or address of the vCenter or ESXi server.
      - Left out, it is read from C(VMWARE_HOST).
    required: true
    type: str
  is_template:
    description:
      - Whether it is a template. Left out, a new VM is not one and an existing one stays as it is.
    type: bool
  linked_clone:
    default: false
    description:
      - Share the disks of snapshot_src instead of copying them.
    type: bool
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  moid:
    description:
      - The VM's managed object id, such as vm-42. Beside uuid, both must name the same VM.
    type: str
  name:
    description:
      - The VM's name. Beside uuid or moid it must be that VM's name or the inventory's NAME_UUID, or the task changes nothing. Only vmware_guest, with state present or reconfigure true, takes another name as the one that the VM should have.
      - Required, unless you give C(uuid) or C(moid).
    type: str
  name_match:
    choices:
      - first
      - last
    description:
      - Which to take, in the order of their paths, if several VMs have the name. Left out, that is an error.
    type: str
  networks:
    description:
      - The NICs, matched by position. None is ever removed. On a clone, any entry turns guest customization on.
    elements: dict
    suboptions:
      allow_guest_control:
        description:
          - Whether the guest may connect and disconnect it. Left out, it may for a new NIC.
        type: bool
      allow_guest_os_mtu_change:
        description:
          - For sriov, whether the guest may change the MTU. Left out, it may for a new NIC.
        type: bool
      connected:
        description:
          - Whether the NIC is connected while the VM runs.
        type: bool
      device_type:
        choices:
          - vmxnet3
          - vmxnet2
          - e1000
          - e1000e
          - pcnet32
          - sriov
          - pvrdma
        description:
          - The NIC's model, which cannot change. Left out, a new NIC is vmxnet3.
        type: str
      dns_servers:
        description:
          - DNS servers for this NIC, on Windows. Left out, those of customization.
        elements: str
        type: list
      domain:
        description:
          - The DNS domain for this NIC, on Windows. Left out, that of customization.
        type: str
      dvswitch_name:
        description:
          - The distributed switch, if several have such a portgroup.
        type: str
      gateway:
        description:
          - The IPv4 gateway.
        elements: str
        type: list
      gatewayv6:
        description:
          - The IPv6 gateway.
        elements: str
        type: list
      ip:
        description:
          - The static IPv4 address, with netmask or as address/length.
        type: str
      ipv6:
        description:
          - The static IPv6 address, with netmaskv6 or as address/length.
        type: str
      mac:
        description:
          - The NIC's address. Left out, vSphere picks one for a new NIC.
        type: str
      name:
        description:
          - The standard, distributed or NSX network. One of name and vlan is needed.
        type: str
      netmask:
        description:
          - Its mask, dotted or as a length.
        type: str
      netmaskv6:
        description:
          - Its prefix length.
        type: str
      physical_function_backing:
        description:
          - For sriov, the PCI id of the host's adapter.
        type: str
      start_connected:
        description:
          - Whether it connects at power-on. Left out, a new NIC does.
        type: bool
      state:
        description:
          - Not needed, since every entry is a NIC that is to exist. absent is refused, since this module removes no NIC.
        type: str
      type:
        choices:
          - dhcp
          - static
        description:
          - How customization sets up IPv4. Left out, it is static if ip is given.
        type: str
      typev6:
        choices:
          - dhcp
          - static
        description:
          - How customization sets up IPv6. Left out, it is static if ipv6 is given.
        type: str
      virtual_function_backing:
        description:
          - For sriov, the PCI id of the virtual function.
        type: str
      vlan:
        description:
          - A distributed portgroup's VLAN id, or its name.
        type: str
      wake_on_lan:
        description:
          - Whether it can wake the guest. Left out, a new NIC can.
        type: bool
    type: list
  nvdimm:
    description:
      - A persistent memory device. The VM must be off to change it.
    suboptions:
      label:
        description:
          - The device to grow or remove, such as NVDIMM 1, or the next label to add one. Left out, a device is added unless one has that size.
        type: str
      size_mb:
        default: 1024
        description:
          - The size in MiB. It cannot shrink.
          - At least 1.
        type: int
      state:
        choices:
          - present
          - absent
        description:
          - Whether the device exists. Absent destroys its data. Needed beside label or size_mb.
        type: str
    type: dict
  password:
    aliases:
      - pass
      - pwd
    description:
      - The user's password.
      - Left out, it is read from C(VMWARE_PASSWORD).
    required: true
    type: str
  port:
    default: 443
    description:
      - The server's HTTPS port.
      - At least 1.
      - Left out, it is read from C(VMWARE_PORT).
    type: int
  proxy_host:
    description:
      - An HTTP proxy to connect through.
      - Left out, it is read from C(VMWARE_PROXY_HOST).
    type: str
  proxy_port:
    description:
      - The proxy's port. Left out, it is 80.
      - At least 1.
      - Left out, it is read from C(VMWARE_PROXY_PORT).
    type: int
  reconfigure:
    description:
      - 'What a power state does about an existing VM that differs from the other options. With true, it applies them: after powering off, or before powering on, so a rerun finishes a half-built VM. With false, it changes only power, and warns. Left out, the task fails: before it would start or reset the VM, or after it has stopped it.'
    type: bool
  resource_pool:
    description:
      - The resource pool, by its name or the end of its path. An existing VM in another pool is moved.
    type: str
  skip_customization:
    default: false
    description:
      - Never customize the guest, as for an image that cloud-init sets up.
    type: bool
  snapshot_src:
    description:
      - The snapshot of the template to clone.
    type: str
  state:
    choices:
      - absent
      - poweredoff
      - powered-off
      - poweredon
      - powered-on
      - present
      - rebootguest
      - reboot-guest
      - restarted
      - shutdownguest
      - shutdown-guest
      - suspended
    default: present
    description:
      - What to bring about. A missing VM is created, except by absent, and by the guest states, which fail. On an existing VM, present applies the other options, and a power state goes by reconfigure.
    type: str
  state_change_timeout:
    default: 0
    description:
      - 'How many seconds shutdownguest waits for the VM to be off. With 0 it does not wait, unless edits follow: then task_timeout applies. It limits the shutdown of downtime graceful in the same way.'
      - At least 0.
    type: int
  tags:
    description:
      - Tags to attach, which must exist. Each is a name that only one tag has, category:tag, or a dict with the keys category and tag. Others are kept, but for one that a tag replaces in a category that allows only one.
    elements: raw
    type: list
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow one vSphere task, or to wait for the answer to marking or unregistering the VM. After that its outcome is unknown; it is not cancelled.
      - At least 1.
    type: int
  template:
    aliases:
      - template_src
    description:
      - 'The template or VM to clone a new VM from: its name, path or BIOS UUID.'
    type: str
  use_instance_uuid:
    default: false
    description:
      - Read uuid as vCenter's instance UUID.
    type: bool
  username:
    aliases:
      - user
      - admin
    description:
      - The user to log in as.
      - Left out, it is read from C(VMWARE_USER).
    required: true
    type: str
  uuid:
    description:
      - The VM's BIOS UUID.
    type: str
  validate_certs:
    default: true
    description:
      - Whether to verify the server's TLS certificate.
      - Left out, it is read from C(VMWARE_VALIDATE_CERTS).
    type: bool
  vapp_properties:
    description:
      - vApp properties to set or remove. Others are kept.
    elements: dict
    suboptions:
      category:
        description:
          - The heading that it is shown under.
        type: str
      classId:
        description:
          - Its class. It also tells apart properties that share an id.
        type: str
      defaultValue:
        description:
          - The value that applies when it has none.
        type: str
      description:
        description:
          - What it is for.
        type: str
      id:
        description:
          - The property's id.
        required: true
        type: str
      instanceId:
        description:
          - Its instance. It also tells apart properties that share an id.
        type: str
      label:
        description:
          - Its name for people.
        type: str
      operation:
        description:
          - With remove, the property is removed. With add, edit or none, it is added or edited, as needed. So it is with another word, such as set, which gives a warning.
        type: str
      type:
        description:
          - Its OVF type. Left out, a new property is a string.
        type: str
      update_password:
        choices:
          - on_create
          - always
        description:
          - When to send the value and the default of a property of type password, which vSphere never shows. With on_create, only when the VM or the property is new. With always, at every run, which is then a change. Left out, it is as on_create, with a warning for each value that is not sent.
        type: str
      userConfigurable:
        description:
          - Whether it may be set at deployment. Left out, a new property may.
        type: bool
      value:
        description:
          - Its value, which is masked if the type is password or the id names a secret. The mask itself is refused.
        type: str
    type: list
  wait_for_customization:
    default: false
    description:
      - Wait until guest customization has ended. State present powers a new or newly customized VM on for this. If the last customization has failed, so does the task.
    type: bool
  wait_for_customization_timeout:
    default: 3600
    description:
      - How many seconds to wait for customization.
      - At least 0.
    type: int
  wait_for_ip_address:
    default: false
    description:
      - Wait until a running VM reports an address that is not link-local. State present powers a new VM on for this. An existing VM that is not running fails the task, unless the state wants it off.
    type: bool
  wait_for_ip_address_timeout:
    default: 300
    description:
      - How many seconds to wait for an address, from the end of any wait for customization.
      - At least 0.
    type: int
short_description: Manage a vSphere virtual machine
"""

EXAMPLES = r"""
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
"""

RETURN = r"""
change_applied:
  description:
    - At least one write is known to have taken effect. False in check mode.
  returned: always
  type: bool
changed:
  description:
    - A write took effect or may have, on failure too. In check mode, one would be made.
  returned: always
  type: bool
changes:
  description:
    - What was changed or would be, under configspec, hardware.version, resourcePool, name, MarkAsTemplate, MarkAsVirtualMachine, customization and tags.
  returned: when the options are applied to an existing VM
  type: dict
clone_method:
  description:
    - Clone or CreateVM_Task.
  returned: when a create or a clone fails
  type: str
clonespec:
  description:
    - The whole specification that was sent, with secrets masked.
  returned: when a clone fails
  type: dict
configspec:
  description:
    - The configuration that was sent, with secrets masked.
  returned: when a create or a clone fails
  type: dict
current_powerstate:
  description:
    - One of poweredon, poweredoff and suspended.
  returned: with remove_vm and set_vm_power_state
  type: str
desired_operation:
  description:
    - One of deploy_vm, remove_vm and set_vm_power_state.
  returned: in check mode, except for state present on an existing VM
  type: str
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
drift:
  contains:
    actual:
      description:
        - What the VM has, or null for something that it lacks.
      returned: always
      type: raw
    option:
      description:
        - The option, such as hardware.memory_mb.
      returned: always
      type: str
    wanted:
      description:
        - What the task gives, or null for something to remove.
      returned: always
      type: raw
  description:
    - Each option that the VM does not meet, and that the task leaves so. It is returned also when the task fails on it.
  elements: dict
  returned: when a power state leaves the options of an existing VM unapplied, or the guest has another address or name
  type: list
instance:
  contains:
    advanced_settings:
      description:
        - The advanced configuration. A setting whose key speaks of a secret is masked.
      returned: always
      type: dict
    annotation:
      description:
        - The notes. A password or a token in a URL is masked.
      returned: always
      type: str
    current_snapshot:
      description:
        - The snapshot that it runs from.
      returned: always
      type: dict
    customvalues:
      description:
        - Custom attributes, by name. One whose name speaks of a secret is masked.
      returned: always
      type: dict
    guest_consolidation_needed:
      description:
        - Whether its disks need consolidating.
      returned: always
      type: bool
    guest_question:
      description:
        - The question that the VM is waiting on.
      returned: always
      type: raw
    guest_tools_status:
      description:
        - Whether VMware Tools runs.
      returned: always
      type: str
    guest_tools_version:
      description:
        - The version of VMware Tools.
      returned: always
      type: str
    hw_cluster:
      description:
        - Its cluster.
      returned: always
      type: str
    hw_cores_per_socket:
      description:
        - Cores in each socket.
      returned: always
      type: int
    hw_datastores:
      description:
        - The datastores that it uses.
      elements: str
      returned: always
      type: list
    hw_esxi_host:
      description:
        - Its host.
      returned: always
      type: str
    hw_files:
      description:
        - Its files.
      elements: str
      returned: always
      type: list
    hw_folder:
      description:
        - Its folder's path.
      returned: always
      type: str
    hw_guest_full_name:
      description:
        - The guest's system, as VMware Tools reports it.
      returned: always
      type: str
    hw_guest_ha_state:
      description:
        - Whether vSphere HA protects it.
      returned: always
      type: bool
    hw_guest_id:
      description:
        - The guest's type, as VMware Tools reports it.
      returned: always
      type: str
    hw_interfaces:
      description:
        - eth0, eth1 and so on. Each has a key such as hw_eth0, with addresstype, label, macaddress, macaddress_dash, ipaddresses, summary, portgroup_key and portgroup_portkey.
      elements: str
      returned: always
      type: list
    hw_is_template:
      description:
        - Whether it is a template.
      returned: always
      type: bool
    hw_memtotal_mb:
      description:
        - Memory in MiB.
      returned: always
      type: int
    hw_name:
      description:
        - The name, as vSphere stores it.
      returned: always
      type: str
    hw_power_status:
      description:
        - poweredOn, poweredOff or suspended.
      returned: always
      type: str
    hw_processor_count:
      description:
        - Virtual CPUs.
      returned: always
      type: int
    hw_product_uuid:
      description:
        - The BIOS UUID.
      returned: always
      type: str
    hw_version:
      description:
        - The hardware version, such as vmx-19.
      returned: always
      type: str
    instance_uuid:
      description:
        - vCenter's UUID.
      returned: always
      type: str
    ipv4:
      description:
        - The guest's main address, if that is IPv4.
      returned: always
      type: str
    ipv6:
      description:
        - The guest's main address, if that is IPv6.
      returned: always
      type: str
    module_hw:
      description:
        - Always true.
      returned: always
      type: bool
    moid:
      description:
        - The managed object id.
      returned: always
      type: str
    snapshots:
      description:
        - Each snapshot's id, name, description, creation_time, state and quiesced.
      elements: dict
      returned: always
      type: list
    tpm_info:
      description:
        - tpm_present, and the key provider's provider_id.
      returned: always
      type: dict
    vimref:
      description:
        - That id with its type.
      returned: always
      type: str
    vnc:
      description:
        - Those of enabled, ip, port and password that are set. The password is masked.
      returned: always
      type: dict
  description:
    - The VM after the task, or in check mode as it is.
  returned: when the VM exists and state is not absent
  type: dict
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
needs_downtime:
  description:
    - Whether the task has an edit that needs the VM off, while the VM was not off. It is returned also when that edit is refused.
  returned: in check mode, and when downtime is given
  type: bool
op:
  description:
    - On failure, the step that failed. On success, the last write, or none.
  returned: always
  type: str
ops:
  contains:
    op:
      description:
        - The write's name.
      returned: always
      type: str
    outcome:
      description:
        - One of applied, failed, unknown, or in check mode planned.
      returned: always
      type: str
    partial:
      description:
        - The write failed after a part of it had been applied.
      returned: when true
      type: bool
    seconds:
      description:
        - How long it took.
      returned: always
      type: float
    target:
      description:
        - What it changes.
      returned: always
      type: str
  description:
    - The writes, in order.
  elements: dict
  returned: always
  type: list
vm_name:
  description:
    - The VM's name.
  returned: with remove_vm and set_vm_power_state
  type: str
"""
