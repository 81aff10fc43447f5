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
  - Streams a file from the task's host to a datastore. It replaces C(community.vmware.vsphere_copy).
  - The file gets its name only once it is whole, so an upload that fails leaves the old file as it was.
  - A file of the same size is read back and compared, and if it is the same, the task changes nothing.
module: vsphere_copy
notes:
  - While a file is replaced, the datastore needs room for both copies.
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On each datastore, C(Datastore.FileManagement), C(Datastore.Config).'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    description:
      - The datastore's datacenter, by its name or its path. It is needed only if several have a datastore of that name.
    type: str
  datastore:
    description:
      - The datastore's name.
    required: true
    type: str
  diskformat:
    choices:
      - StreamVmdk
    description:
      - Has the server make a virtual disk of a stream-optimized VMDK, as vSAN needs. That disk cannot be compared with src, so it is uploaded in every run.
    type: str
  force:
    default: false
    description:
      - Upload without comparing, which saves reading a large file back.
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
  password:
    aliases:
      - pass
      - pwd
    description:
      - The user's password.
      - Left out, it is read from C(VMWARE_PASSWORD).
    required: true
    type: str
  path:
    aliases:
      - dest
    description:
      - The file's path on the datastore, with its name. Missing folders are made. On vSAN and vVols it must be in a folder.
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
  src:
    aliases:
      - name
    description:
      - The file, on the host that runs the task. It is not looked for in a role's files.
    required: true
    type: path
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow the task that gives the uploaded file its name.
      - At least 1.
    type: int
  timeout:
    default: 10
    description:
      - For how many seconds the transfer may stand still. It may take any time while it moves.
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
short_description: Copy a file to a datastore
"""

EXAMPLES = r"""
- name: Put an installer on a datastore
  settle.infra.vsphere_copy:
    src: /srv/iso/debian-13.iso
    datacenter: DC0
    datastore: datastore1
    path: iso/debian-13.iso
  delegate_to: localhost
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
reason:
  description:
    - 'That status in words: Created or OK.'
  returned: on success, unless check mode lacks src or the datastore
  type: str
status:
  description:
    - 201 for a new file, and 200 for one that was there.
  returned: on success, unless check mode lacks src or the datastore
  type: int
url:
  description:
    - Where the server offers the file.
  returned: when the datastore was found
  type: str
"""
