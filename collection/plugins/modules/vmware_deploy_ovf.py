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
  - Streams an image from a file or a URL into a new VM, and checks it against its manifest. It replaces C(community.vmware.vmware_deploy_ovf).
  - If a VM has the name, the image is not read. The module powers that VM on only if it has the mark of an earlier run, which is the advanced setting C(settle.deployment). It leaves any other as it is, with a warning.
  - Of a vApp that holds one VM, it deploys that VM with the vApp's properties, and makes no vApp. It refuses a vApp of several VMs.
  - An upload that fails or is cancelled leaves no VM.
module: vmware_deploy_ovf
notes:
  - The task's host must reach the ESXi hosts, since the disks go straight to one of them.
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VApp.Import), C(VirtualMachine.Config.AddNewDisk), C(VirtualMachine.Config.AdvancedConfig), C(VirtualMachine.Interact.PowerOn). On the cluster, host or resource pool, C(VApp.Import). On each datastore, C(Datastore.AllocateSpace). On each network or portgroup, C(Network.Assign).'
options:
  allow_duplicates:
    default: true
    description:
      - Without name, deploy even if a VM has the name that the image gives. vCenter allows that only in another folder.
    type: bool
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  cluster:
    description:
      - The cluster for a new VM.
      - Cannot be given with C(esxi_hostname).
    type: str
  datacenter:
    default: ha-datacenter
    description:
      - The datacenter. The default is that of a standalone host.
    type: str
  datastore:
    default: datastore1
    description:
      - The datastore or datastore cluster for a new VM.
    type: str
  deployment_option:
    description:
      - The id of one of the image's configurations, such as small.
    type: str
  disk_provisioning:
    choices:
      - flat
      - eagerZeroedThick
      - monolithicSparse
      - twoGbMaxExtentSparse
      - twoGbMaxExtentFlat
      - thin
      - sparse
      - thick
      - seSparse
      - monolithicFlat
    default: thin
    description:
      - The format of the VM's disks.
    type: str
  enable_hidden_properties:
    default: false
    description:
      - Allow values for the properties that the image marks as not for users.
    type: bool
  esxi_hostname:
    description:
      - The host for a new VM.
    type: str
  fail_on_spec_warnings:
    default: false
    description:
      - Deploy nothing if vSphere has a warning about the image.
    type: bool
  folder:
    description:
      - The VM's folder, as /DC/vm/prod, vm/prod or prod. Left out, a new VM goes in the datacenter's top folder, and one that exists may be in any.
    type: str
  hostname:
    description:
      - The name or address of the vCenter or ESXi server.
      - Left out, it is read from C(VMWARE_HOST).
    required: true
    type: str
  inject_ovf_env:
    default: false
    description:
      - Also give the guest the properties in guestinfo.ovfEnv, which a standalone host does not do by itself. A VM that an earlier run deployed gets that if it is off and does not list that setting.
    type: bool
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  name:
    description:
      - The VM's name. If a VM has it, none is deployed. Left out, the image gives the name.
    type: str
  networks:
    default:
      VM Network: VM Network
    description:
      - For each network that the image names, the network or portgroup to use. A key that the image lacks fails the task if one of its networks has no key.
    type: dict
  ovf:
    aliases:
      - ova
    description:
      - The OVA or OVF file, on the host that runs the task. It is not looked for in a role's files.
      - Required, unless you give C(url).
      - Cannot be given with C(url).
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
  power_on:
    default: true
    description:
      - Power the VM on, also one that an earlier run deployed. False never powers one off. If the VM has become a template, a given true fails, and the default warns.
    type: bool
  properties:
    description:
      - Values for the image's properties, by key. A password, or a value whose key names a secret, is masked.
    type: dict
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
  resource_pool:
    default: Resources
    description:
      - The pool or vApp for a new VM. The default is the top pool of the cluster or host.
    type: str
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow one vSphere task, such as the making of the empty VM, or another run's import. It does not limit an upload.
      - At least 1.
    type: int
  timeout:
    default: 300
    description:
      - For how many seconds the host may take nothing of an upload, or leave a finished one unanswered.
      - At least 1.
    type: int
  url:
    description:
      - The http or https URL of an OVA or OVF. The task's host fetches it, under validate_certs and ca_cert, and through the proxy in its environment. It follows redirects, but none from https to http.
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
  verify_checksums:
    default: true
    description:
      - Check the descriptor and the disks against the image's manifest, if it has one.
    type: bool
  wait:
    default: true
    description:
      - Wait until vSphere has powered the VM on. False only starts that task, unless wait_for_ip_address is given.
    type: bool
  wait_for_ip_address:
    default: false
    description:
      - With power_on, wait until the VM reports an address that is not link-local.
    type: bool
  wait_for_ip_address_timeout:
    default: 300
    description:
      - How many seconds to wait for an address.
      - At least 0.
    type: int
short_description: Deploy a VM from an OVA or OVF
"""

EXAMPLES = r"""
- name: Deploy an appliance, and wait for its address
  settle.infra.vmware_deploy_ovf:
    ovf: /srv/images/appliance.ova
    name: appliance01
    datacenter: DC0
    cluster: DC0_C0
    datastore: datastore1
    networks:
      Management: VM Network
    properties:
      hostname: appliance01
    wait_for_ip_address: true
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
instance:
  contains:
    advanced_settings:
      description:
        - The advanced configuration. A setting whose key speaks of a secret is masked.
      returned: always
      type: dict
    annotation:
      description:
        - The notes. A password or a token in a URL is masked.
      returned: always
      type: str
    current_snapshot:
      description:
        - The snapshot that it runs from.
      returned: always
      type: dict
    customvalues:
      description:
        - Custom attributes, by name. One whose name speaks of a secret is masked.
      returned: always
      type: dict
    guest_consolidation_needed:
      description:
        - Whether its disks need consolidating.
      returned: always
      type: bool
    guest_question:
      description:
        - The question that the VM is waiting on.
      returned: always
      type: raw
    guest_tools_status:
      description:
        - Whether VMware Tools runs.
      returned: always
      type: str
    guest_tools_version:
      description:
        - The version of VMware Tools.
      returned: always
      type: str
    hw_cluster:
      description:
        - Its cluster.
      returned: always
      type: str
    hw_cores_per_socket:
      description:
        - Cores in each socket.
      returned: always
      type: int
    hw_datastores:
      description:
        - The datastores that it uses.
      elements: str
      returned: always
      type: list
    hw_esxi_host:
      description:
        - Its host.
      returned: always
      type: str
    hw_files:
      description:
        - Its files.
      elements: str
      returned: always
      type: list
    hw_folder:
      description:
        - Its folder's path.
      returned: always
      type: str
    hw_guest_full_name:
      description:
        - The guest's system, as VMware Tools reports it.
      returned: always
      type: str
    hw_guest_ha_state:
      description:
        - Whether vSphere HA protects it.
      returned: always
      type: bool
    hw_guest_id:
      description:
        - The guest's type, as VMware Tools reports it.
      returned: always
      type: str
    hw_interfaces:
      description:
        - eth0, eth1 and so on. Each has a key such as hw_eth0, with addresstype, label, macaddress, macaddress_dash, ipaddresses, summary, portgroup_key and portgroup_portkey.
      elements: str
      returned: always
      type: list
    hw_is_template:
      description:
        - Whether it is a template.
      returned: always
      type: bool
    hw_memtotal_mb:
      description:
        - Memory in MiB.
      returned: always
      type: int
    hw_name:
      description:
        - The name, as vSphere stores it.
      returned: always
      type: str
    hw_power_status:
      description:
        - poweredOn, poweredOff or suspended.
      returned: always
      type: str
    hw_processor_count:
      description:
        - Virtual CPUs.
      returned: always
      type: int
    hw_product_uuid:
      description:
        - The BIOS UUID.
      returned: always
      type: str
    hw_version:
      description:
        - The hardware version, such as vmx-19.
      returned: always
      type: str
    instance_uuid:
      description:
        - vCenter's UUID.
      returned: always
      type: str
    ipv4:
      description:
        - The guest's main address, if that is IPv4.
      returned: always
      type: str
    ipv6:
      description:
        - The guest's main address, if that is IPv6.
      returned: always
      type: str
    module_hw:
      description:
        - Always true.
      returned: always
      type: bool
    moid:
      description:
        - The managed object id.
      returned: always
      type: str
    snapshots:
      description:
        - Each snapshot's id, name, description, creation_time, state and quiesced.
      elements: dict
      returned: always
      type: list
    tpm_info:
      description:
        - tpm_present, and the key provider's provider_id.
      returned: always
      type: dict
    vimref:
      description:
        - That id with its type.
      returned: always
      type: str
    vnc:
      description:
        - Those of enabled, ip, port and password that are set. The password is masked.
      returned: always
      type: dict
  description:
    - The VM after the task. For one that check mode would make, only hw_name.
  returned: when there is a VM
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
