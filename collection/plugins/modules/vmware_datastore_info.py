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
  - Lists the datastores of a vCenter, a datacenter, a cluster or a standalone host, with no request for each datastore or host. It replaces C(community.vmware.vmware_datastore_info).
  - A name that matches nothing gives an empty list. A datacenter or cluster that does not exist is a failure.
module: vmware_datastore_info
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: On the folder or datastore cluster of the datastores to list, the read-only role. With C(cluster), it needs the read-only role on that cluster too.'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  cluster:
    description:
      - List only those that this cluster's hosts reach.
    type: str
  datacenter:
    aliases:
      - datacenter_name
    description:
      - List only this datacenter's. Beside cluster, it says which cluster of that name is meant. On a standalone host any name but ha-datacenter gives a warning.
    type: str
  gather_nfs_mount_info:
    default: false
    description:
      - With schema summary, add nfs_server and nfs_path to each NFS datastore.
    type: bool
  gather_vmfs_mount_info:
    default: false
    description:
      - With schema summary, add vmfs_blockSize, vmfs_version and vmfs_uuid to each VMFS datastore.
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
  name:
    description:
      - List only the datastores of this name.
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
  properties:
    description:
      - With schema vsphere, the properties to return, such as info.vmfs.ssd. A path may lead through a reference, as parent.name does. Left out, all of them.
    elements: str
    type: list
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
  schema:
    choices:
      - summary
      - vsphere
    default: summary
    description:
      - Whether to return a summary, or the API's own properties.
    type: str
  show_tag:
    default: false
    description:
      - Add tags, each with id, name, description, category_id and category_name. It needs vCenter.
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
  validate_certs:
    default: true
    description:
      - Whether to verify the server's TLS certificate.
      - Left out, it is read from C(VMWARE_VALIDATE_CERTS).
    type: bool
short_description: List vSphere datastores
"""

EXAMPLES = r"""
- name: List a cluster's datastores
  settle.infra.vmware_datastore_info:
    cluster: Prod
  register: storage

- name: Read two of the API's properties
  settle.infra.vmware_datastore_info:
    datacenter: DC1
    schema: vsphere
    properties: [name, info.vmfs.ssd]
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
datastores:
  description:
    - With schema summary, each has name, type, url, accessible, maintenanceMode, multipleHostAccess and datastore_cluster (or N/A), and in bytes capacity, freeSpace, uncommitted and provisioned. With schema vsphere, each has the API's own properties.
  elements: dict
  returned: always
  type: list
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
