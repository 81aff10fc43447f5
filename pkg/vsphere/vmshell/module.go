// Package vmshell is vmware_vm_shell.
//
// A run (run.go) finds the VM, starts the program once (start.go), and may wait for its end (wait.go).
package vmshell

import (
	"settle/internal/vsphereroles"
	"settle/pkg/ansible"
	"settle/pkg/vsphere/internal/vm"
)

type result struct {
	UUID string `json:"uuid,omitempty" returned:"when the VM was found" doc:"The VM's BIOS UUID."`
	PID  int64  `json:"pid,omitempty" returned:"when the program has started" doc:"The process's id in the guest. Without wait_for_process, msg holds it too."`
	// Msg is where community.vmware gives the id. A failure's message takes its place.
	Msg int64 `json:"msg,omitempty"`

	Name        string `json:"name,omitempty" masked:"true" returned:"with wait_for_process" doc:"The process's name."`
	Owner       string `json:"owner,omitempty" returned:"with wait_for_process" doc:"The user that it runs as."`
	CommandLine string `json:"cmd_line,omitempty" masked:"true" returned:"with wait_for_process" doc:"Its command line, with the passwords of this task masked."`
	StartTime   string `json:"start_time,omitempty" returned:"with wait_for_process" doc:"When it started by the guest's clock, such as 2026-01-31T09:30:00+00:00."`
	EndTime     string `json:"end_time,omitempty" returned:"when it was seen to end" doc:"When it ended."`
	ExitCode    *int32 `json:"exit_code,omitempty" returned:"when it was seen to end" doc:"Its exit code. Any but 0 fails the task."`
}

// Module is vmware_vm_shell.
var Module = ansible.Define(ansible.Docs{
	Name: "vmware_vm_shell", Group: "vmware",
	Summary: "Run a program in a vSphere guest, through VMware Tools",
	Description: []string{
		"Starts a program in a guest, which needs no network for that, and can wait for its exit code. vSphere does not return the program's output. It is a drop-in for `community.vmware.vmware_vm_shell`.",
		"A task that has started the program is changed, also when the program then fails. If vSphere's reply is lost, the module looks for the process in the guest, and never starts it a second time.",
		"Check mode finds the VM and tries the guest's login, and starts nothing. If the VM does not exist, it predicts a change, with a warning.",
	},
	Privileges: vsphereroles.Tables{}.VMShell().Summary(),
	Notes:      []string{vm.SimulatorNote},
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
}, execute)
