package vsphere_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestAProgramGivesItsExitCodeAndTimes(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web).Running().WithTools()
	shell := s.shellOperator()
	shell.run(`vm_shell: /bin/true, vm_shell_env: [""]`).Changed(t).Expect(t, lab.Args{"msg": 1000, "pid": 1000, "exit_code": nil, "uuid": machine.UUID(context.Background())})

	s.Reset(nil)
	slept := shell.run(`vm_shell: /bin/sleep, vm_shell_args: "0.1", vm_shell_cwd: /tmp, vm_shell_env: "A=<&>, B=2", wait_for_process: true`).Changed(t)
	s.expect(slept, `exit_code: 0, name: sleep, owner: root, cmd_line: '"/bin/sleep" 0.1', op: start_program`)
	s.expect(s.Sent(t, "StartProgramInGuest"), `spec.envVariables: ["A=<&>", B=2], spec.workingDirectory: /tmp`)
	for _, key := range []string{"start_time", "end_time"} {
		if _, err := time.Parse("2006-01-02T15:04:05+00:00", slept.Get(key).String()); err != nil {
			t.Errorf("%s: %v", key, err)
		}
	}
	failed := shell.run(`vm_shell: /bin/sh, vm_shell_args: "-c 'exit 3'", wait_for_process: true`).Failed(t, "wait", "exit code 3")
	s.expect(failed, `exit_code: 3, changed: true, diagnosis.cause: exit_code`)

	echoed := shell.run(`vm_shell: /bin/echo, wait_for_process: true, _ansible_diff: true, vm_shell_args: root:` + vspherelab.GuestPassword + ` | chpasswd`).Changed(t)
	if strings.Contains(echoed.Raw, vspherelab.GuestPassword) {
		t.Errorf("the password is in %s", echoed.Raw)
	}
}

func TestAProgramThatCannotStartChangesNothing(t *testing.T) {
	s := vcenter(t)
	machine, shell := s.AddVM(t, web), s.shellOperator()
	const program = `vm_shell: /bin/true`
	shell.refuses("validate", "is powered off", program)
	machine.Running()
	shell.refuses("validate", "VMware Tools is not", program)
	machine.WithTools()
	shell.refuses("lookup", "refuses vm_username root", program, `vm_password: mistyped`, checkMode)
	shell.refuses("args", "NAME=value", program, `vm_shell_env: "A=1,2"`)
	shell.refuses("args", "control character", program, `vm_shell_args: "\e[0m"`)
	shell.refuses("args", "must be one text", program, `vm_shell_args: [-r, /tmp/a]`)
	shell.refuses("args", "needs folder", program, `vm_id_type: inventory_path`)
	s.expect(shell.run(program, checkMode).Changed(t), `diff.after.command: /bin/true`)
	s.expect(shell.run(`vm_shell: /bin/echo hello`).Failed(t, "start_program", "arguments in vm_shell_args"), `changed: false`)

	starter := shell
	starter.site = s.as("starter", vspherelab.Grant{On: web, Privileges: []string{"VirtualMachine.GuestOperations.Execute"}})
	starter.refuses("lookup", "GuestOperations.Query", program, `wait_for_process: true`)
	if started := s.Started(machine.Reference()); len(started) > 0 {
		t.Fatalf("the guest ran %v", started)
	}
	starter.run(program).Changed(t)
}

func TestEachKindOfIDFindsTheGuest(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, "/DC0/vm/prod/web").Running().WithTools().Set("guest.hostName", "web.example.com")
	other := s.AddVM(t, web).Running().WithTools()
	shell := s.shellOperator()
	shell.usual += `, vm_shell: /bin/true`
	for _, id := range []string{
		`folder: prod`, `vm_id_type: inventory_path, folder: /DC0/vm/prod/`, `vm_id_type: dns_name, vm_id: web.example.com, datacenter: DC0`,
		`vm_id_type: uuid, vm_id: ` + strings.ToUpper(machine.UUID(context.Background())),
		`vm_id_type: instance_uuid, vm_id: ` + machine.Read().Get("config.instanceUuid").String(),
	} {
		s.expect(shell.run(id).Changed(t), `ops.0.target: /DC0/vm/prod/web`)
	}
	shell.refuses("lookup", "2 VMs match")
	shell.refuses("lookup", "no VM has the DNS name web", `vm_id_type: dns_name`)
	other.Set("guest.hostName", "web.example.com")
	shell.refuses("lookup", "2 VMs match", `vm_id_type: dns_name, vm_id: web.example.com`)
	shell.site = s
	shell.refuses("lookup", "not in the cluster DC0_C1", `folder: prod, cluster: DC0_C1`)
	shell.run(`folder: prod, cluster: DC0_C0`).Changed(t)
}

func TestALostReplyNeverStartsAProgramTwice(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web).Running().WithTools()
	proxy := s.proxied()
	shell := s.shellOperator()
	const program = `vm_shell: /bin/sh, vm_shell_args: -c "exit 4", wait_for_process: true`
	shell.run(program)
	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	s.expect(shell.run(program), `pid: 1001, exit_code: 4, ops.0.outcome: applied`)
	proxy.Reset(lab.Once(lab.Status500, vspherelab.IsWrite))
	s.expect(shell.run(program).Failed(t, "start_program", "look in the guest"), `changed: true, ops.0.outcome: unknown, pid: null`)
	if started := s.Started(machine.Reference()); len(started) != 2 {
		t.Errorf("the guest ran %v", started)
	}
}

func TestAWaitForAProgramSaysWhyItEnded(t *testing.T) {
	for cause, disturb := range map[string]func(*site, vspherelab.Machine){
		"still_running": func(*site, vspherelab.Machine) {},
		"process_lost":  func(s *site, machine vspherelab.Machine) { s.ForgetProcesses(machine.Reference()) },
		"guest_unavailable": func(_ *site, machine vspherelab.Machine) {
			machine.Set("guest.toolsRunningStatus", "guestToolsNotRunning")
		},
		"powered_off": func(_ *site, machine vspherelab.Machine) {
			machine.Set("runtime.powerState", types.VirtualMachinePowerStatePoweredOff)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			s := vcenter(t)
			machine := s.AddVM(t, web).Running().WithTools()
			var once sync.Once
			s.proxied().Reset(func(request lab.Request) lab.Fault {
				if strings.Contains(request.Body, "<pids>") {
					once.Do(func() { disturb(s, machine) })
				}
				return lab.Pass
			})
			result := s.shellOperator().run(`vm_shell: /bin/sleep, vm_shell_args: 600, wait_for_process: true, timeout: 1`).Failed(t, "wait", "/bin/sleep was started")
			s.expect(result, `changed: true, pid: 1000, exit_code: null, diagnosis.cause: `+cause)
		})
	}
}
