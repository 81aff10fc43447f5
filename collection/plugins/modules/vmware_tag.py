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
  - Creates, describes and deletes one tag of a category on vCenter. It is a drop-in for C(community.vmware.vmware_tag).
  - Deleting a tag takes it off every object. C(vmware_tag_manager) attaches tags and detaches them.
module: vmware_tag
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the global root (a global permission), C(InventoryService.Tagging.CreateTag), C(InventoryService.Tagging.EditTag), C(InventoryService.Tagging.DeleteTag).'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  category_id:
    description:
      - The id of its category, as vmware_category returns it. In check mode it may be empty, as that of a category that would be created is.
    type: str
  category_name:
    aliases:
      - category
    description:
      - The name of its category.
      - Required, unless you give C(category_id).
      - Cannot be given with C(category_id).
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
  tag_description:
    aliases:
      - description
    description:
      - Its description. Left out, an existing tag keeps its own. An empty one clears it.
    type: str
  tag_name:
    aliases:
      - tag
      - name
    description:
      - The tag's name.
    required: true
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
short_description: Manage a vSphere tag
"""

EXAMPLES = r"""
- name: Make a tag for each environment
  settle.infra.vmware_tag:
    category_name: environment
    tag_name: "{{ item }}"
  loop: [prod, test]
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
    msg:
      description:
        - What was done, or in check mode would be.
      returned: always
      type: str
    tag_id:
      description:
        - Its id. It is empty in check mode for one that would be created.
      returned: always
      type: str
  description:
    - The tag.
  returned: on success, unless the tag was absent already
  type: dict
"""
