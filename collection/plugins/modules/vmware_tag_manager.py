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
  - Adds, removes or sets the tags of one object on vCenter. It is a drop-in for C(community.vmware.vmware_tag_manager).
  - In a category that allows one tag, a new tag replaces the old one in one step of the plan. If vCenter does not take the new one, the old one is attached again.
  - A name that fits two tags, or two objects, is an error that lists them.
module: vmware_tag_manager
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the global root (a global permission), C(InventoryService.Tagging.AttachTag). On the object that is tagged, C(InventoryService.Tagging.ObjectAttachable).'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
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
      - The object's managed object id, such as vm-42. It spares the search and its login.
    type: str
  object_name:
    description:
      - The object's name, or its whole path such as /DC1/vm/prod/web01. A portgroup may be given as switch:portgroup, and a VM by its BIOS UUID.
      - Required, unless you give C(moid).
      - Cannot be given with C(moid).
    type: str
  object_type:
    choices:
      - VirtualMachine
      - Datacenter
      - ClusterComputeResource
      - HostSystem
      - DistributedVirtualSwitch
      - DistributedVirtualPortgroup
      - Datastore
      - DatastoreCluster
      - ResourcePool
      - Folder
    description:
      - The object's type.
    required: true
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
      - add
      - remove
      - set
    default: add
    description:
      - With add or present the tags are attached, and with remove or absent they are detached. With set they become the object's only tags.
    type: str
  tag_names:
    description:
      - The tags. Each is a name that only one tag has, category:tag, or a dict with the keys category and tag.
    elements: raw
    required: true
    type: list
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
short_description: Attach vSphere tags to an object, and detach them
"""

EXAMPLES = r"""
- name: Move a VM to production, and have it backed up
  settle.infra.vmware_tag_manager:
    object_type: VirtualMachine
    object_name: web01
    tag_names:
      - environment:prod
      - {category: backup, tag: "daily at 02:00"}

- name: Take every tag off a datastore
  settle.infra.vmware_tag_manager:
    object_type: Datastore
    moid: datastore-42
    state: set
    tag_names: []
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
tag_status:
  contains:
    attached_tags:
      description:
        - Those that it has gained.
      elements: str
      returned: always
      type: list
    current_tags:
      description:
        - Those that it has, or in check mode would have.
      elements: str
      returned: always
      type: list
    detached_tags:
      description:
        - Those that it has lost.
      elements: str
      returned: always
      type: list
    previous_tags:
      description:
        - Those that it had.
      elements: str
      returned: always
      type: list
  description:
    - The object's tags, each as its category's id, a colon and its name.
  returned: once the plan is made, after a failed write too; not if check mode lacks the object or a tag
  type: dict
"""
