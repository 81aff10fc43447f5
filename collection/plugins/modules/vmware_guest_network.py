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
  - Manages one NIC, and leaves all others alone. It is a drop-in for C(community.vmware.vmware_guest_network).
  - A NIC that C(mac_address) or C(label) names gets the options that the task gives. The defaults are only for a new NIC. If no NIC has that address or label, one is added.
  - With neither, the only NIC on the network gets those options, and a NIC is added if there is none. So a rerun never adds a second NIC, unless C(force) asks for it.
  - In check mode a missing VM or network is a predicted change, with a warning. With C(gather_network_info) a missing VM is a failure.
module: vmware_guest_network
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.Config.AddRemoveDevice), C(VirtualMachine.Config.EditDevice), C(VirtualMachine.Interact.DeviceConnection). On each network or portgroup, C(Network.Assign). On the VM''s host, or its cluster, the read-only role. To return the name of a distributed switch, it needs the read-only role on that too.'
options:
  allow_guest_os_mtu_change:
    default: true
    description:
      - For sriov, whether the guest may change the MTU. Left out, an existing NIC stays as it is.
    type: bool
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  cluster:
    description:
      - The VM's cluster. It tells VMs of one name apart. If the only such VM is elsewhere, that is a warning.
    type: str
  connected:
    default: true
    description:
      - Whether the NIC is connected while the VM runs. Left out, an existing NIC stays as it is.
    type: bool
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
    type: str
  device_type:
    default: vmxnet3
    description:
      - 'The model of a new NIC: vmxnet3, vmxnet2, e1000, e1000e, pcnet32, sriov or pvrdma.'
    type: str
  directpath_io:
    default: false
    description:
      - For vmxnet3, allow Universal Pass-through. Left out, an existing NIC stays as it is.
    type: bool
  esxi_hostname:
    description:
      - The VM's host, which is used as cluster is.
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
  force:
    default: false
    description:
      - Without mac_address or label, add a NIC even if one is on that network. Each run then adds another.
    type: bool
  gather_network_info:
    aliases:
      - gather_network_facts
    default: false
    description:
      - Only return the NICs, and change nothing.
    type: bool
  guest_control:
    default: true
    description:
      - Whether the guest may connect and disconnect it. Left out, an existing NIC stays as it is.
    type: bool
  hostname:
    description:
      - The name or address of the vCenter or ESXi server.
      - Left out, it is read from C(VMWARE_HOST).
    required: true
    type: str
  label:
    description:
      - The NIC's label, such as Network adapter 2. If no NIC has it, one is added. vSphere picks the labels, so for any other form the NIC is found by its network.
    type: str
  log_file:
    description:
      - 'A file on the executing host to append progress to: each write, each change of state in a wait, and a line at least every 30 seconds. At -vvv, each request too.'
    type: path
  mac_address:
    description:
      - The NIC's address. If no NIC has it, the one with label gets it, or else a NIC is added.
    type: str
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
  network_name:
    description:
      - The standard, distributed or NSX network. A new NIC needs this or vlan_id. Left out, an existing NIC stays on its network.
      - Cannot be given with C(vlan_id).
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
  physical_function_backing:
    description:
      - For sriov, the PCI id of the host's adapter.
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
  pvrdma_device_protocol:
    description:
      - For pvrdma on hardware versions 14 to 19, rocev1 or rocev2. Left out, a new NIC has rocev2.
    type: str
  start_connected:
    default: true
    description:
      - Whether it connects at power-on. Left out, an existing NIC stays as it is.
    type: bool
  state:
    choices:
      - present
      - absent
    default: present
    description:
      - Whether the NIC exists. Absent needs mac_address or label.
    type: str
  switch:
    description:
      - The switch, if several have such a portgroup.
    type: str
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow vSphere's task. After that its outcome is unknown; it is not cancelled.
      - At least 1.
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
  virtual_function_backing:
    description:
      - For sriov, the PCI id of the virtual function.
    type: str
  vlan_id:
    description:
      - The VLAN id of a standard or distributed portgroup that the VM's host reaches.
      - At least 0.
    type: int
  wake_onlan:
    default: false
    description:
      - Whether it can wake the guest. Left out, an existing NIC stays as it is.
    type: bool
short_description: Add, move and remove a NIC of a vSphere virtual machine
"""

EXAMPLES = r"""
- name: Give the VM a NIC on the backup network
  settle.infra.vmware_guest_network:
    datacenter: DC1
    folder: prod
    name: web01
    network_name: backup

- name: Move the first NIC to VLAN 30
  settle.infra.vmware_guest_network:
    name: web01
    label: Network adapter 1
    vlan_id: 30
    switch: dvs1

- name: Remove a NIC
  settle.infra.vmware_guest_network:
    name: web01
    mac_address: "00:50:56:aa:bb:cc"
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
network_data:
  description:
    - The same NICs in the order of their units, under '0', '1' and so on.
  returned: with gather_network_info
  type: dict
network_info:
  contains:
    allow_guest_ctl:
      description:
        - Whether the guest may connect and disconnect it.
      returned: always
      type: bool
    allow_guest_os_mtu_change:
      description:
        - Whether the guest may change the MTU.
      returned: for sriov
      type: bool
    connected:
      description:
        - Whether it is connected.
      returned: always
      type: bool
    device_protocol:
      description:
        - The RDMA protocol.
      returned: for pvrdma, when it has one
      type: str
    device_type:
      description:
        - Its model.
      returned: always
      type: str
    label:
      description:
        - Its label.
      returned: always
      type: str
    mac_addr:
      description:
        - The same as mac_address.
      returned: with gather_network_info
      type: str
    mac_address:
      description:
        - Its address. In check mode, null if vSphere is yet to pick one.
      returned: always
      type: str
    name:
      description:
        - The same as network_name.
      returned: with gather_network_info
      type: str
    network_name:
      description:
        - Its network. For an NSX opaque network, the id.
      returned: always
      type: str
    physical_function_backing:
      description:
        - The PCI id of the host's adapter.
      returned: for sriov, when it has one
      type: str
    start_connected:
      description:
        - Whether it connects at power-on.
      returned: always
      type: bool
    switch:
      description:
        - The network's switch. For an NSX opaque network, its type.
      returned: when the user may read the switch, or for a standard one the host
      type: str
    unit_number:
      description:
        - Its PCI unit, from 7 up.
      returned: always
      type: int
    virtual_function_backing:
      description:
        - The PCI id of the virtual function.
      returned: for sriov, when it has one
      type: str
    vlan_id:
      description:
        - The network's VLAN id. It is null if the VM's host has no such network, or the user may not read the host.
      returned: for a standard network
      type: int
    wake_onlan:
      description:
        - Whether it can wake the guest.
      returned: always
      type: bool
  description:
    - The NICs after the task, in the order of their addresses. In check mode, as they would be.
  elements: dict
  returned: when the VM was found
  type: list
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
