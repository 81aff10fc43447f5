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
  - Powers one VM on or off, resets or suspends it, or asks its guest to shut down or reboot. It is a drop-in for C(community.vmware.vmware_guest_powerstate).
  - It finds the VM as C(vmware_guest) does, and fails if there is none, or if vSphere cannot reach it. In check mode a missing VM is a predicted change, with a warning. It can answer the questions that the VM asks, or leave the change to a scheduled task in vCenter.
module: vmware_guest_powerstate
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.Interact.PowerOn), C(VirtualMachine.Interact.PowerOff), C(VirtualMachine.Interact.Reset), C(VirtualMachine.Interact.Suspend), C(VirtualMachine.Interact.AnswerQuestion), C(ScheduledTask.Create), C(ScheduledTask.Edit). A scheduled task also needs the privilege of its state.'
options:
  answer:
    description:
      - Answers to a question that the VM is waiting on, or that it asks during the task.
      - Cannot be given with C(scheduled_at).
    elements: dict
    suboptions:
      question:
        description:
          - The id of the question's message, such as msg.uuid.altered.
        required: true
        type: str
      response:
        description:
          - The choice's label, such as button.uuid.copiedTheVM, or its key or its text.
        required: true
        type: str
    type: list
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  datacenter:
    description:
      - The datacenter to search, which must exist on vCenter. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning, and fails a task that would destroy data other than by removing a snapshot or reverting to one.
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
      - Allow changing the power of a suspended VM.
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
  schedule_task_description:
    description:
      - The scheduled task's description. Left out, a new task's names the VM and the state.
    type: str
  schedule_task_enabled:
    default: true
    description:
      - Whether the scheduled task is to run.
    type: bool
  schedule_task_name:
    description:
      - The scheduled task's name, which is unique in vCenter. This VM's task of that name is changed to match. Left out, the name is made of the state, the VM's id and the time.
    type: str
  scheduled_at:
    description:
      - When vCenter is to make the change, in place of now. Either dd/mm/yyyy hh:mm in the time zone of the executing host, or a time with its zone, such as 2035-03-14T02:30:00+01:00. The schedule_task options need it, and a null is refused.
    type: str
  state:
    choices:
      - present
      - powered-on
      - poweredon
      - powered-off
      - poweredoff
      - restarted
      - suspended
      - shutdown-guest
      - shutdownguest
      - reboot-guest
      - rebootguest
    default: present
    description:
      - The state to reach. present is powered-on. restarted resets the VM, or powers it on if it is off. The guest states need VMware Tools.
    type: str
  state_change_timeout:
    default: 0
    description:
      - How many seconds shutdown-guest waits for the VM to be off. With 0 it does not wait.
      - At least 0.
    type: int
  task_timeout:
    default: 3600
    description:
      - How many seconds to follow one vSphere task. After that its outcome is unknown; it is not cancelled.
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
short_description: Set the power state of a vSphere VM, now or later
"""

EXAMPLES = r"""
- name: Shut the guest down, and wait until the VM is off
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: shutdown-guest
    state_change_timeout: 300

- name: Start a VM whose files were copied
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: powered-on
    answer:
      - {question: msg.uuid.altered, response: button.uuid.copiedTheVM}

- name: Have vCenter reboot the guest at night
  settle.infra.vmware_guest_powerstate:
    name: web01
    state: reboot-guest
    scheduled_at: "2035-03-14T02:30:00+01:00"
    schedule_task_name: Reboot web01
"""

RETURN = r"""
answer:
  description:
    - The option answer, or null. Each answer that was sent is in ops.
  returned: always
  type: raw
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
details:
  description:
    - Says so.
  returned: when the scheduled task was already as wanted
  type: str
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
    - The VM after the task, or in check mode as it is.
  returned: when the VM was found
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
scheduled_task:
  contains:
    enabled:
      description:
        - Whether it is to run.
      returned: always
      type: bool
    name:
      description:
        - Its name.
      returned: always
      type: str
    run_at:
      description:
        - When it runs, in UTC.
      returned: always
      type: str
  description:
    - The task in vCenter.
  returned: with scheduled_at
  type: dict
"""
