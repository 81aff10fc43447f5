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
  - Lists VMs and templates, with one request for each 500 of them. It replaces C(community.vmware.vmware_vm_info). Each show option that is off makes the replies smaller.
  - A VM that is disconnected, inaccessible, half made or partly unreadable is listed with what is known of it, and a warning names it. One that is deleted meanwhile is left out.
module: vmware_vm_info
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: On the VM''s folder, the read-only role. On the cluster, host or resource pool, the read-only role. It lists only the VMs that the user can see. Without the role on a VM''s host or pool, those are null, with a warning. The inventory plugin C(vmware_vm_inventory) needs the same.'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  folder:
    description:
      - List only what is in or below this inventory path, such as /DC1/vm/prod. It may also be that of a datacenter, cluster, host, pool or vApp.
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
  show_allocated:
    default: false
    description:
      - Return allocated.
    type: bool
  show_attribute:
    default: false
    description:
      - Return attributes.
    type: bool
  show_cluster:
    default: true
    description:
      - Return cluster.
    type: bool
  show_datacenter:
    default: true
    description:
      - Return datacenter.
    type: bool
  show_datastore:
    default: true
    description:
      - Return datastore_url.
    type: bool
  show_esxi_hostname:
    default: true
    description:
      - Return esxi_hostname.
    type: bool
  show_folder:
    default: true
    description:
      - Return folder.
    type: bool
  show_mac_address:
    default: true
    description:
      - Return mac_address. This and show_allocated read every device, which is most of a reply.
    type: bool
  show_net:
    default: true
    description:
      - Return vm_network.
    type: bool
  show_resource_pool:
    default: true
    description:
      - Return resource_pool.
    type: bool
  show_tag:
    default: false
    description:
      - Return tags. It needs vCenter.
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
  vm_name:
    description:
      - List only the VM of this name, which must exist. If several have it, all are listed, with a warning.
    type: str
  vm_type:
    choices:
      - all
      - vm
      - template
    default: all
    description:
      - Whether to list VMs, templates or both.
    type: str
short_description: List vSphere virtual machines
"""

EXAMPLES = r"""
- name: List the templates
  settle.infra.vmware_vm_info:
    vm_type: template
  register: templates

- name: List a folder's VMs with their sizes
  settle.infra.vmware_vm_info:
    folder: /DC1/vm/prod
    show_allocated: true
  register: prod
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
virtual_machines:
  contains:
    allocated:
      description:
        - cpu, memory in MiB, and the disks' storage in bytes.
      returned: always
      type: dict
    attributes:
      description:
        - Custom attributes, by name. One whose name speaks of a secret is masked.
      returned: always
      type: dict
    cluster:
      description:
        - Its cluster, or null on a host that is in none.
      returned: always
      type: str
    datacenter:
      description:
        - Its datacenter.
      returned: always
      type: str
    datastore_url:
      contains:
        name:
          description:
            - The datastore's name.
          returned: always
          type: str
        url:
          description:
            - Its URL.
          returned: always
          type: str
      description:
        - The datastores that hold its files.
      elements: dict
      returned: always
      type: list
    esxi_hostname:
      description:
        - Its host. It is given with show_cluster too.
      returned: always
      type: str
    folder:
      description:
        - Its folder's path, or null in a vApp.
      returned: always
      type: str
    guest_fullname:
      description:
        - The guest's system, as the VM is configured.
      returned: always
      type: str
    guest_name:
      description:
        - The name, as vSphere stores it.
      returned: always
      type: str
    instance_uuid:
      description:
        - vCenter's UUID.
      returned: always
      type: str
    ip_address:
      description:
        - The guest's main address, or an empty text.
      returned: always
      type: str
    mac_address:
      description:
        - Those of its NICs.
      elements: str
      returned: always
      type: list
    moid:
      description:
        - The managed object id.
      returned: always
      type: str
    power_state:
      description:
        - poweredOn, poweredOff or suspended.
      returned: always
      type: str
    resource_pool:
      description:
        - Its pool or vApp, or null in the top pool of a cluster or host.
      returned: always
      type: str
    tags:
      contains:
        category_id:
          description:
            - Its category's id.
          returned: always
          type: str
        category_name:
          description:
            - Its category's name.
          returned: always
          type: str
        description:
          description:
            - Its description.
          returned: always
          type: str
        id:
          description:
            - The tag's id.
          returned: always
          type: str
        name:
          description:
            - Its name.
          returned: always
          type: str
      description:
        - Its tags.
      elements: dict
      returned: always
      type: list
    uuid:
      description:
        - The BIOS UUID.
      returned: always
      type: str
    vm_network:
      description:
        - Under each MAC address that the guest reports, the lists ipv4 and ipv6, of addresses with their prefix lengths.
      returned: always
      type: dict
  description:
    - The VMs and templates. What a show option turns off is null or empty.
  elements: dict
  returned: always
  type: list
"""
