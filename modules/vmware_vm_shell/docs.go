package vmwarevmshell

import (
	"slices"

	"settle/pkg/ansible"
	"settle/pkg/vsphere/privileges"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm"
)

var docs = ansible.Docs{
	Name: "vmware_vm_shell", Group: "vmware",
	Summary: "Run a program in a vSphere guest, through VMware Tools",
	Description: []string{
		"Starts a program in a guest, which needs no network for that, and can wait for its exit code. vSphere does not return the program's output. It is a drop-in for `community.vmware.vmware_vm_shell`.",
		"A task that has started the program is changed, also when the program then fails. If vSphere's reply is lost, the module looks for the process in the guest, and never starts it a second time.",
		"Check mode finds the VM and tries the guest's login, and starts nothing. If the VM does not exist, it predicts a change, with a warning.",
	},
	Privileges: Privileges,
	Notes: slices.Concat([]string{
		"The module lists the guest's processes before it starts one. After a lost reply it goes on with the one new process that has the same command line; if there is not exactly one, the outcome is `unknown`. A guest that cannot list processes, such as a nested ESXi host, still starts the program. There a lost reply is always `unknown`, and check mode warns that it could not try the login.",
		"The wait polls, first after 25 ms and at last every 2 seconds. It goes on while VMware Tools is busy or restarts, which vSphere may report as a `SystemError` with `vix error codes = (3016, 0)`. The diff shows only the names in `vm_shell_env`.",
	}, vm.LookupNotes),
	Causes: []ansible.Cause{
		{Name: "exit_code", Meaning: "The program ended with another code than 0, which the result's `exit_code` gives."},
		{Name: "still_running", Meaning: "The program was running at the deadline, and was not stopped. Raise `timeout`."},
		{Name: "guest_unavailable", Meaning: "VMware Tools did not answer at the deadline. The program may still be running."},
		{Name: "process_lost", Meaning: "The guest no longer lists the process, as after a reboot or a restart of VMware Tools. Its exit code is unknown."},
		{Name: "powered_off", Meaning: "The VM stopped running, so the program's exit code is unknown."},
		{Name: "guest_login_refused", Meaning: "The guest no longer takes `vm_password`, so the exit code is unknown. The program may have changed the password."},
		vm.Gone, task.Unreachable,
	},
	Examples: `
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
`,
}

// Privileges is what the module needs of vSphere.
var Privileges = privileges.Table{Roles: []privileges.Role{
	{On: privileges.Folder, Propagate: true, Privileges: []privileges.Privilege{
		{ID: "VirtualMachine.GuestOperations.Execute", For: "Starting the program"},
		{ID: "VirtualMachine.GuestOperations.Query", For: "`wait_for_process`, and finding the program after a lost reply"},
	}},
}, Note: "With `cluster`, it needs the read-only role on that cluster and its hosts too."}
