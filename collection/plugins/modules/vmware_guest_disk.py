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
  - Manages the disks in the slots that it is given, and leaves all others alone. It is a drop-in for C(community.vmware.vmware_guest_disk).
  - It checks every entry first, and then makes all changes in one reconfiguration. Only a file that is attached and must grow takes a second. It never shrinks, converts or moves a disk.
  - In check mode a missing VM is a predicted change, with a warning.
  - 'C(state: absent) deletes the disk''s files unless C(destroy) is false, and C(--diff) names each of them. It refuses to remove a disk that is part of one of the VM''s snapshots, and to destroy a first class disk or one that another VM uses.'
module: vmware_guest_disk
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.Config.AddNewDisk), C(VirtualMachine.Config.AddExistingDisk), C(VirtualMachine.Config.RemoveDisk), C(VirtualMachine.Config.DiskExtend), C(VirtualMachine.Config.EditDevice), C(VirtualMachine.Config.AddRemoveDevice), C(VirtualMachine.Config.RawDevice), C(VirtualMachine.Config.Resource). On each datastore, C(Datastore.AllocateSpace), C(Datastore.Browse). On the VM''s host, or its cluster, the read-only role. The host is read only for C(datastore), C(autoselect_datastore), and a size beside C(filename). Before it destroys a disk, the module reads the datastore and the VMs on it, and it can see only those that the user may read.'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
    type: str
  disk:
    description:
      - The slots to manage. With none, the task only returns disk_data.
    elements: dict
    suboptions:
      autoselect_datastore:
        description:
          - Take the datastore with the most free space after the task's other thick disks, among those that the VM's host reaches, whose name contains datastore, and on which the user may allocate space.
        type: bool
      bus_sharing:
        choices:
          - noSharing
          - physicalSharing
          - virtualSharing
        default: noSharing
        description:
          - How a new SCSI controller shares its bus with other VMs.
        type: str
      cluster_disk:
        default: false
        description:
          - Attach the mapping in filename, which another VM has made, and make none of rdm_path.
        type: bool
      compatibility_mode:
        choices:
          - physicalMode
          - virtualMode
        description:
          - For a new rdm, whether the guest's SCSI commands go to the LUN as they are.
        type: str
      controller_number:
        choices:
          - 0
          - 1
          - 2
          - 3
        description:
          - The controller's bus number. This or scsi_controller is needed.
        type: int
      controller_type:
        choices:
          - buslogic
          - lsilogic
          - lsilogicsas
          - paravirtual
          - sata
          - nvme
          - ide
        description:
          - The controller, which is added if it is missing. Left out, it is the SCSI controller of that number, and a new one is paravirtual.
        type: str
      datastore:
        description:
          - The datastore or datastore cluster for a new disk, or for an rdm's mapping file. Left out, that of the VM's own files.
        type: str
      destroy:
        default: true
        description:
          - With absent, delete the disk's files. With false, only detach it.
        type: bool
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
          - An existing disk file to attach, as [datastore] folder/name.vmdk. On vSAN the folder may be given by name or by id. If the slot holds another file, the task is refused, with absent too.
        type: str
      iolimit:
        description:
          - The disk's limit and shares of storage I/O.
        suboptions:
          limit:
            description:
              - The most I/O operations a second, or -1 for no limit.
              - At least -1.
            type: int
          shares:
            description:
              - The disk's shares.
            suboptions:
              level:
                choices:
                  - low
                  - normal
                  - high
                  - custom
                description:
                  - The level. Left out beside level_value, it is custom.
                type: str
              level_value:
                description:
                  - The number of shares, for custom.
                  - At least 0.
                type: int
            type: dict
        type: dict
      rdm_path:
        description:
          - For a new rdm, the LUN, such as /vmfs/devices/disks/naa.600a0980.
        type: str
      scsi_controller:
        choices:
          - 0
          - 1
          - 2
          - 3
        description:
          - The same as controller_number, for SCSI.
        type: int
      scsi_type:
        choices:
          - buslogic
          - lsilogic
          - lsilogicsas
          - paravirtual
        description:
          - The same as controller_type, for SCSI.
        type: str
      shares:
        description:
          - The disk's shares. They win over those in iolimit.
        suboptions:
          level:
            choices:
              - low
              - normal
              - high
              - custom
            description:
              - The level. Left out beside level_value, it is custom.
            type: str
          level_value:
            description:
              - The number of shares, for custom.
              - At least 0.
            type: int
        type: dict
      sharing:
        default: false
        description:
          - Let several VMs write to the disk, which must be eagerzeroedthick or an rdm. Left out, an existing disk stays as it is.
        type: bool
      size:
        description:
          - The size with a unit of kb, mb, gb or tb, in any letter case. A disk grows to it, one with filename too, and never shrinks. A new disk needs one of the size options, unless it has filename or is an rdm.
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
      state:
        choices:
          - present
          - absent
        default: present
        description:
          - Whether the slot holds a disk.
        type: str
      type:
        choices:
          - thin
          - eagerzeroedthick
          - thick
          - rdm
          - vpmemdisk
        description:
          - The format of a new disk, or rdm for a mapped LUN, or vpmemdisk for one in the host's persistent memory. Left out, a new disk is thick.
        type: str
      unit_number:
        description:
          - 'The disk''s unit: up to 15 for SCSI, or 64 for paravirtual from hardware version 14, but not 7; up to 29 for SATA, 14 for NVMe and 1 for IDE.'
          - At least 0.
        required: true
        type: int
    type: list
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
  hostname:
    description:
      - The name or address of the vCenter or ESXi server.
      - Left out, it is read from C(VMWARE_HOST).
    required: true
    type: str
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
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled.
      - At least 1.
    type: int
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
short_description: Add, grow, detach and destroy the disks of a vSphere virtual machine
"""

EXAMPLES = r"""
- name: Grow the system disk, and add a data disk on a controller of its own
  settle.infra.vmware_guest_disk:
    datacenter: DC1
    folder: prod
    name: db01
    disk:
      - {scsi_controller: 0, unit_number: 0, size_gb: 60}
      - {scsi_controller: 1, unit_number: 0, size_gb: 500, type: thin, datastore: fast, iolimit: {limit: 5000}}

- name: Attach the LUN that db01 has mapped to the other node
  settle.infra.vmware_guest_disk:
    name: db02
    disk:
      - scsi_controller: 2
        unit_number: 0
        bus_sharing: physicalSharing
        type: rdm
        cluster_disk: true
        filename: "[fast] db01/db01_2.vmdk"

- name: Destroy a disk, but only if it is this file
  settle.infra.vmware_guest_disk:
    name: db01
    disk:
      - {scsi_controller: 1, unit_number: 0, state: absent, filename: "[fast] db01/db01_1.vmdk"}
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
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
disk_changes:
  description:
    - For each entry that changed something, under its index, one of 'Disk created.', 'Disk reconfigured.' and 'Disk deleted.'
  returned: when the VM was found
  type: dict
disk_data:
  description:
    - The disks after the task, or in check mode as they are, in the form that vmware_guest_disk_info returns.
  returned: when the VM was found
  type: dict
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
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
"""
