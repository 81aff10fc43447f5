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
  - Manages the snapshots of one VM, which it finds as C(vmware_guest) does. It is a drop-in for C(community.vmware.vmware_guest_snapshot).
  - If two snapshots have the given name, the task fails and lists their ids. It warns when the VM's disks need consolidating.
  - In check mode a missing VM is a predicted change, with a warning.
  - A revert is always a change. It leaves the VM off, unless the snapshot holds its memory.
module: vmware_guest_snapshot
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.State.CreateSnapshot), C(VirtualMachine.State.RenameSnapshot), C(VirtualMachine.State.RevertToSnapshot), C(VirtualMachine.State.RemoveSnapshot).'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
    type: str
  description:
    default: ""
    description:
      - The description of a new snapshot. To change that of an existing one, give new_description.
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
  memory_dump:
    default: false
    description:
      - Put a running VM's memory in a new snapshot, so that a revert leaves it running. If the VM cannot, the task fails and takes no snapshot.
    type: bool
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
  new_description:
    description:
      - With state present, the description to give an existing snapshot. No snapshot is then taken.
    type: str
  new_snapshot_name:
    description:
      - With state present, the name to give an existing snapshot. No snapshot is then taken.
    type: str
  older_than:
    description:
      - With state absent or remove_all, remove only snapshots that are older than this by the server's clock, such as 7d or 1d12h. The units are s, m, h, d and w. With absent, a snapshot_name or snapshot_id narrows them further, and every snapshot of that name counts. A null is refused, and so is a null snapshot_name or snapshot_id beside it.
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
  quiesce:
    default: false
    description:
      - Have VMware Tools bring a running guest's file systems to rest for a new snapshot. If it cannot, the task fails and takes no snapshot.
    type: bool
  remove_children:
    default: false
    description:
      - With state absent, also remove the snapshots that descend from it.
    type: bool
  snapshot_id:
    description:
      - The id of an existing snapshot, as snapshot_results gives it.
    type: int
  snapshot_name:
    description:
      - The snapshot's name. Needed unless snapshot_id, older_than or state remove_all is given.
      - Cannot be given with C(snapshot_id).
    type: str
  state:
    choices:
      - present
      - absent
      - revert
      - remove_all
    default: present
    description:
      - With present, take the snapshot unless one has its name, or rename it. With absent, remove it. With revert, go back to it, or fail if there is none. With remove_all, remove every snapshot, or fail if snapshot_name or snapshot_id leaves one out.
    type: str
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow one vSphere task. After that its outcome is unknown; it is not cancelled.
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
short_description: Take, rename, revert to and remove snapshots of a vSphere VM
"""

EXAMPLES = r"""
- name: Take a snapshot with the guest's file systems at rest
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    description: Remove after the upgrade
    quiesce: true

- name: Go back to it
  settle.infra.vmware_guest_snapshot:
    name: web01
    snapshot_name: before-upgrade
    state: revert

- name: Remove every snapshot that is over a week old
  settle.infra.vmware_guest_snapshot:
    name: web01
    state: absent
    older_than: 7d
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
removed:
  description:
    - The snapshots that were removed, or in check mode would be, with the keys of those in snapshot_results.
  elements: raw
  returned: always
  type: list
renamed:
  description:
    - A snapshot got a new name or description, or in check mode would.
  returned: when true
  type: bool
snapshot_results:
  contains:
    current_snapshot:
      description:
        - The snapshot that the VM runs from.
      returned: when the VM has a snapshot
      type: dict
    snapshots:
      description:
        - Each snapshot's id, name, description, creation_time, state and quiesced. A snapshot comes before its children.
      elements: dict
      returned: when the VM has a snapshot
      type: list
  description:
    - The VM's snapshots after the task, or in check mode as they are.
  returned: when the VM was found
  type: dict
"""
