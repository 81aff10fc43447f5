# SPDX-License-Identifier: Apache-2.0
# Generated from the modules' Go declarations by `make generate`. Do not edit.

DOCUMENTATION = r"""
attributes:
  check_mode:
    description: Reports what it would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes under --diff.
    details: It changes nothing.
    support: N/A
author:
  - The Settle maintainers
description:
  - Searches every datacenter, and returns one folder for each VM or template that matches. It replaces C(community.vmware.vmware_guest_find), and also runs in check mode.
  - It is a failure if no VM matches. Check mode only warns of that, and returns no C(folders), since an earlier task may make the VM.
module: vmware_guest_find
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: On the VM''s folder, the read-only role.'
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
  name:
    description:
      - The VM's name.
      - Required, unless you give C(uuid).
      - Cannot be given with C(uuid).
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
short_description: Find the folders of the vSphere virtual machines with a name or UUID
"""

EXAMPLES = r"""
- name: Find where web01 is
  settle.infra.vmware_guest_find:
    name: web01
  register: web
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
folders:
  description:
    - The path of the folder of each VM that matches, such as /DC1/vm/prod. For a VM in a vApp it ends in the vApp.
  elements: str
  returned: when a VM matches
  type: list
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
