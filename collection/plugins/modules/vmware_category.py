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
  - Creates, describes, renames and deletes one category on vCenter. It is a drop-in for C(community.vmware.vmware_category).
  - Deleting a category deletes its tags, and so takes them off every object. The diff lists them.
module: vmware_category
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the global root (a global permission), C(InventoryService.Tagging.CreateCategory), C(InventoryService.Tagging.EditCategory), C(InventoryService.Tagging.DeleteCategory).'
options:
  associable_object_types:
    choices:
      - All objects
      - Cluster
      - Content Library
      - Datacenter
      - Datastore
      - Datastore Cluster
      - Distributed Port Group
      - Distributed Switch
      - Folder
      - Host
      - Library item
      - Network
      - Host Network
      - Opaque Network
      - Resource Pool
      - vApp
      - Virtual Machine
    description:
      - The types of object that may have its tags. Left out, all may. They are set when the category is created. If they are given and an existing category differs, the task fails.
    elements: str
    type: list
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  category_cardinality:
    choices:
      - multiple
      - single
    default: multiple
    description:
      - Whether an object may have several of its tags, or one. It is set when the category is created. If it is given and an existing category differs, the task fails.
    type: str
  category_description:
    description:
      - Its description. Left out, an existing category keeps its own. An empty one clears it.
    type: str
  category_name:
    description:
      - The category's name.
    required: true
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
  new_category_name:
    description:
      - The name that it should have, with state present. A category that has this name already counts as renamed, and a missing one is created with it.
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
  proxy_protocol:
    aliases:
      - protocol
    choices:
      - http
      - https
    description:
      - With https, the connection to proxy_host is itself made with TLS. Left out, it is plain HTTP, as for the other modules. The server is always reached by HTTPS.
    type: str
  state:
    choices:
      - present
      - absent
    default: present
    description:
      - Whether it exists.
    type: str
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
short_description: Manage a category of vSphere tags
"""

EXAMPLES = r"""
- name: Let each VM be in one environment
  settle.infra.vmware_category:
    category_name: environment
    category_description: Where the VM runs
    category_cardinality: single
    associable_object_types: [Virtual Machine]

- name: Rename a category
  settle.infra.vmware_category:
    category_name: environment
    new_category_name: stage
"""

RETURN = r"""
category_results:
  contains:
    category_id:
      description:
        - Its id. It is empty in check mode for one that would be created.
      returned: always
      type: str
    msg:
      description:
        - What was done, or in check mode would be.
      returned: always
      type: str
  description:
    - The category.
  returned: on success, unless the category was absent already
  type: dict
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
"""
