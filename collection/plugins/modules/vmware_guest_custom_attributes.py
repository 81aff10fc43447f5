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
  - Sets and clears custom attributes of one VM on vCenter. It is a drop-in for C(community.vmware.vmware_guest_custom_attributes).
  - An attribute that vCenter does not know is first defined for all VMs. No definition is ever removed.
module: vmware_guest_custom_attributes
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(Global.SetCustomField). On the vCenter itself, C(Global.ManageCustomFields).'
options:
  attributes:
    description:
      - The attributes. Others are kept. Of two entries with one name, the last counts.
    elements: dict
    suboptions:
      name:
        description:
          - The attribute's name.
        required: true
        type: str
      value:
        description:
          - Its value, with state present. Left out, the attribute is only defined, and the VM keeps its value. An empty one clears it. It is masked if the name is that of a secret.
        type: str
    type: list
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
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
  state:
    choices:
      - present
      - absent
    default: present
    description:
      - With present the values are set, and with absent they are cleared.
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
short_description: Set the custom attributes of a vSphere virtual machine
"""

EXAMPLES = r"""
- name: Record who owns a VM
  settle.infra.vmware_guest_custom_attributes:
    name: web01
    attributes:
      - {name: owner, value: ops}

- name: Clear that again
  settle.infra.vmware_guest_custom_attributes:
    name: web01
    state: absent
    attributes:
      - name: owner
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
custom_attributes:
  description:
    - The attributes that the task has changed, or in check mode would, and their new values.
  returned: when the VM was found
  type: dict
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
"""
