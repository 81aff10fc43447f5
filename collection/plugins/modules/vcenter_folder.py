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
  - Makes a folder, with the folders above it, or removes one. It replaces C(community.vmware.vcenter_folder).
  - A folder that holds anything but folders is removed only with C(force).
module: vcenter_folder
notes:
  - It needs vCenter, since a standalone host has no folders to make.
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the parent folder, C(Folder.Create), C(Folder.Delete), C(VirtualMachine.Inventory.Delete). With C(force), it also needs the privilege to remove each other object in the folder, such as C(VApp.Delete).'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    aliases:
      - datacenter_name
    description:
      - The datacenter, by its name or its path.
    required: true
    type: str
  folder_name:
    description:
      - The folder's name, or a path such as shop/web, of which each missing folder is made. Write a slash within a name as %2f. A bare name without parent_folder means the folder at the top, and never a deeper one of that name.
    required: true
    type: str
  folder_type:
    choices:
      - datastore
      - host
      - network
      - vm
    default: vm
    description:
      - Which of the datacenter's four trees the folder is in.
    type: str
  force:
    default: false
    description:
      - Remove a folder that holds more than folders. Its VMs, which must not be running, leave the inventory and keep their files. Clusters, hosts, switches and the like are removed.
    type: bool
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
  parent_folder:
    description:
      - 'The folder that folder_name starts in, which must exist: shop, shop/staging or /DC/vm/shop. Left out, it is the datacenter''s top folder of that type.'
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
      - Whether the folder is to exist. Its subfolders are removed with it.
    type: str
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow the removal. After that its outcome is unknown; it is not cancelled.
      - At least 1.
    type: int
  username:
    aliases:
      - user
      - admin
    description:
      - The user to log in as.
      - Left out, it is read from C(VMWARE_USER).
    required: true
    type: str
  validate_certs:
    default: true
    description:
      - Whether to verify the server's TLS certificate.
      - Left out, it is read from C(VMWARE_VALIDATE_CERTS).
    type: bool
short_description: Make or remove a folder in vCenter's inventory
"""

EXAMPLES = r"""
- name: Make a folder of VMs, and the two above it
  settle.infra.vcenter_folder:
    datacenter: DC0
    folder_name: shop/staging/web

- name: Remove it, unless it holds a VM
  settle.infra.vcenter_folder:
    datacenter: DC0
    parent_folder: shop/staging
    folder_name: web
    state: absent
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
result:
  contains:
    msg:
      description:
        - Whether the folder was there or is new, in words.
      returned: for state present
      type: str
    path:
      description:
        - The folder's inventory path.
      returned: for state present
      type: str
  description:
    - The folder. It is empty for state absent.
  returned: always
  type: dict
"""
