package vsphere_test

import (
	"sync/atomic"
	"testing"

	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest_powerstate"
	"settle/modules/vmware_guest_tools_wait"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

func TestAWaitForAProgramOutlastsBusyTools(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web).Running().WithTools()
	failLooks := func(code int, looks int32) {
		var made atomic.Int32
		s.TroubleListings(machine.Reference(), func(pids []int64) *types.LocalizedMethodFault {
			if len(pids) == 0 || made.Add(1) > looks {
				return nil
			}
			return strict.VIXError(code)
		})
	}
	shell := s.shellOperator()
	const program = `vm_shell: /bin/true, wait_for_process: true`
	failLooks(3016, 2)
	s.expect(shell.run(program).Changed(t), `exit_code: 0`)
	failLooks(3016, 1000)
	s.expect(shell.run(program, `timeout: 1`).Failed(t, "wait", "timed out", "3016"), `diagnosis.cause: guest_unavailable`)
	failLooks(3017, 1)
	s.expect(shell.run(program).Failed(t, "wait", "3017"), `diagnosis.cause: request_failed`)
}

func TestAProgramStartsWithoutTheListOfProcesses(t *testing.T) {
	s := vcenter(t)
	machine := s.AddVM(t, web).Running().WithTools()
	proxy := s.proxied()
	shell := s.shellOperator()
	shell.usual += `, vm_shell: /bin/true`
	s.AddProcess(machine.Reference(), "tput "+strict.Verbatim("\x1b")+"[0m")
	s.expect(shell.run(`wait_for_process: true`).Changed(t), `exit_code: 0`)

	s.TroubleListings(machine.Reference(), func(pids []int64) *types.LocalizedMethodFault {
		if len(pids) > 0 {
			return nil
		}
		return strict.VIXError(3016)
	})
	s.expect(shell.run(`wait_for_process: true`).Changed(t), `exit_code: 0`)

	s.TroubleListings(machine.Reference(), strict.ListsNothing)
	s.expectWarnings(shell.run(checkMode).Changed(t), "could not try the guest's login", "InvalidArgument")
	s.expect(shell.run().Changed(t), `pid: 1003`)
	s.expect(shell.run(`vm_password: mistyped`).Failed(t, "start_program", "refuses vm_username"), `changed: false`)
	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	s.expect(shell.run().Failed(t, "start_program", "look in the guest"), `changed: true, ops.0.outcome: unknown`)
	if started := s.Started(machine.Reference()); len(started) != 5 {
		t.Errorf("the guest ran %v", started)
	}
}

func TestToolsWaitWaitsForTheGuestsID(t *testing.T) {
	s := vcenter(t)
	proxy, machine := s.proxied(), s.AddVM(t, web).Running().WithTools().ReportsGuestID("")
	await := deviceOperator{s, vmwareguesttoolswait.Module, `name: web`}
	s.expectWarnings(await.run(checkMode).Unchanged(t), "does not wait", "has not reported")
	s.expect(await.run(`timeout: 0`).Failed(t, "wait", "timed out", "has not reported"), `diagnosis.cause: no_guest_id`)

	proxy.Reset(nil)
	finish := lab.Background(t, vmwareguesttoolswait.Module, s.args(`name: web`))
	untilPolls(t, proxy, 2)
	machine.ReportsGuestID("debian12_64Guest")
	s.expect(finish().Unchanged(t), `instance.hw_guest_id: debian12_64Guest`)

	machine.ReportsGuestID("").Disconnected()
	s.expect(await.run().Failed(t, "wait", "disconnected"), `diagnosis.cause: disconnected`)
}

func TestAFailedPowerOnGivesEachHostsReason(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	own, other := s.Ref(t, "/DC0/host/DC0_C0/DC0_C0_H0"), s.Ref(t, "/DC0/host/DC0_C0/DC0_C0_H1")
	reasons := []types.LocalizedMethodFault{
		{Fault: &types.InsufficientMemoryResourcesFault{}, LocalizedMessage: "The host has too little memory."},
		{Fault: &types.CannotAccessNetwork{}, LocalizedMessage: "The network is not accessible."},
	}
	named := "on DC0_C0_H0: The host has too little memory; on " + other.Value + ": The network is not accessible"
	for want, fault := range map[string]types.BaseMethodFault{
		named: &types.NoCompatibleHost{Host: []vspherelab.Ref{own, other}, Error: reasons},
		"The host has too little memory; The network is not accessible": &types.GenericDrsFault{HostFaults: reasons},
	} {
		s.Reset(vspherelab.Once("PowerOnVM_Task", vspherelab.Fault{Fail: "No host.", With: fault}))
		s.expect(lab.Execute(t, vmwareguestpowerstate.Module, s.args(`name: web`)).Failed(t, "power", "No host; "+want), `changed: false`)
	}
}
