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
  - Starts a program in a guest, which needs no network for that, and can wait for its exit code. vSphere does not return the program's output. It is a drop-in for C(community.vmware.vmware_vm_shell).
  - A task that has started the program is changed, also when the program then fails. If vSphere's reply is lost, the module looks for the process in the guest, and never starts it a second time.
  - Check mode finds the VM and tries the guest's login, and starts nothing. If the VM does not exist, it predicts a change, with a warning.
module: vmware_vm_shell
notes:
  - It was tested on govmomi's vSphere simulator, and not on a real vCenter or ESXi host.
  - 'Least privileges: A task needs only those that cover what it changes; C(docs/reference/privileges.md) in the repository says what each is for. On the VM''s folder, C(VirtualMachine.GuestOperations.Execute), C(VirtualMachine.GuestOperations.Query). With C(cluster), it needs the read-only role on that cluster and its hosts too.'
options:
  ca_cert:
    description:
      - A PEM file of the authorities to trust, instead of the system's. It turns verification on, whatever VMWARE_VALIDATE_CERTS says, unless the task gives validate_certs too.
    type: path
  cluster:
    description:
      - The cluster that the VM must run in.
    type: str
  datacenter:
    description:
      - The datacenter to search. Left out, all are searched. On a standalone host any name but ha-datacenter gives a warning.
    type: str
  folder:
    description:
      - The VM's folder, as /DC/vm/prod, /DC/prod, vm/prod or prod. With vm_name, the datacenter's top folder also finds the only VM of the name in any folder below it. Needed with inventory_path.
    type: str
  folder_match:
    choices:
      - subfolders
      - exact
      - tail
    default: subfolders
    description:
      - As in vmware_guest. With tail, the only folder whose path ends in folder counts as the one given. No program is started in a VM that is only below the folder, unless that is the top folder.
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
  timeout:
    default: 3600
    description:
      - How many seconds wait_for_process waits. The program is not stopped after that. With 0 or less there is no limit.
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
  vm_id:
    description:
      - The VM's name, or what vm_id_type says. If several VMs match, that is an error.
    required: true
    type: str
  vm_id_type:
    choices:
      - uuid
      - instance_uuid
      - dns_name
      - inventory_path
      - vm_name
    default: vm_name
    description:
      - What vm_id is. With inventory_path it is the name of a VM directly in folder, and with dns_name the host name that the guest reports.
    type: str
  vm_password:
    description:
      - That user's password.
    required: true
    type: str
  vm_shell:
    description:
      - The program's absolute path in the guest.
    required: true
    type: str
  vm_shell_args:
    default: ' '
    description:
      - Its arguments, which are sent as they are. In a Linux guest bash reads them, so they may redirect output, and text from elsewhere needs the quote filter.
    type: str
  vm_shell_cwd:
    description:
      - The working directory. Left out, on Linux it is the user's home.
    type: str
  vm_shell_env:
    description:
      - Variables as NAME=value. They replace the program's whole environment, PATH included. The value of a name such as DB_PASSWORD or API_TOKEN is masked in the result.
    elements: str
    type: list
  vm_username:
    description:
      - The guest's user, who runs the program.
    required: true
    type: str
  wait_for_process:
    default: false
    description:
      - Wait for the program to end, and fail unless its exit code is 0.
    type: bool
short_description: Run a program in a vSphere guest, through VMware Tools
"""

EXAMPLES = r"""
- name: Grow the root file system
  settle.infra.vmware_vm_shell:
    datacenter: DC1
    folder: prod
    vm_id: web01
    vm_username: root
    vm_password: "{{ guest_password }}"
    vm_shell: /usr/sbin/xfs_growfs
    vm_shell_args: / > /var/log/grow.log 2>&1
    wait_for_process: true
    timeout: 120

- name: Take exit code 3010 as a success that needs a reboot
  settle.infra.vmware_vm_shell:
    vm_id: win01.example.com
    vm_id_type: dns_name
    vm_username: Administrator
    vm_password: "{{ guest_password }}"
    vm_shell: C:\Windows\System32\msiexec.exe
    vm_shell_args: /i C:\agent.msi /qn /norestart
    wait_for_process: true
  register: setup
  failed_when: setup.exit_code | default(1) not in [0, 3010]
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
cmd_line:
  description:
    - Its command line, with the passwords of this task masked.
  returned: with wait_for_process
  type: str
diagnosis:
  description:
    - The evidence, and under cause a stable snake_case word for why the wait ended.
  returned: on a failed wait
  type: dict
end_time:
  description:
    - When it ended.
  returned: when it was seen to end
  type: str
exit_code:
  description:
    - Its exit code. Any but 0 fails the task.
  returned: when it was seen to end
  type: int
msg:
  description:
    - What failed, why, and what to do.
  returned: on failure
  type: str
name:
  description:
    - The process's name.
  returned: with wait_for_process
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
owner:
  description:
    - The user that it runs as.
  returned: with wait_for_process
  type: str
pid:
  description:
    - The process's id in the guest. Without wait_for_process, msg holds it too.
  returned: when the program has started
  type: int
start_time:
  description:
    - When it started by the guest's clock, such as 2026-01-31T09:30:00+00:00.
  returned: with wait_for_process
  type: str
uuid:
  description:
    - The VM's BIOS UUID.
  returned: when the VM was found
  type: str
"""
