package vsphere_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

const (
	moreCPUs = `name: web, hardware: {num_cpus: 2}`
	graceful = `downtime: graceful`
)

func (s *site) expectMethods(want string) {
	s.t.Helper()
	var got []string
	for _, call := range s.Writes() {
		got = append(got, call.Method)
	}
	if !slices.Equal(got, strings.Fields(want)) {
		s.t.Fatalf("the writes are %v, want %s", got, want)
	}
}

func TestDowntime(t *testing.T) {
	s := vcenter(t)
	vm, run := s.AddVM(t, web).Running().WithTools(), s.onWeb(vmwareguest.Module, vmwareguest.Privileges)
	s.expect(run(moreCPUs).Failed(t, "validate", "downtime: graceful"), `needs_downtime: null`)
	s.expect(run(moreCPUs, checkMode).Failed(t, "validate"), `needs_downtime: true`)
	s.expect(run(moreCPUs, `downtime: never`).Failed(t, "validate", "downtime is never"), `needs_downtime: true`)
	s.expect(run(`annotation: hot`, checkMode).Changed(t), `needs_downtime: false`)
	s.expect(run(moreCPUs, graceful, checkMode).Changed(t), `needs_downtime: true, diff.after.power: "poweredoff, then poweredon"`)
	s.expect(run(moreCPUs, graceful, `state_change_timeout: -4`), `msg: "invalid options: state_change_timeout must be at least 0 (got -4)."`)
	s.expectNoWrites()

	s.expect(run(moreCPUs, graceful).Changed(t), `needs_downtime: true, instance.hw_power_status: poweredOn, instance.hw_processor_count: 2`)
	s.expect(run(moreCPUs, graceful).Unchanged(t), `needs_downtime: false`)
	run(`hardware: {num_cpus: 1}, downtime: hard`).Changed(t)
	s.expectMethods("ShutdownGuest ReconfigVM_Task PowerOnVM_Task PowerOffVM_Task ReconfigVM_Task PowerOnVM_Task")
	s.expect(vm.Read(), `runtime.powerState: poweredOn, config.hardware.numCPU: 1`)

	s.Reset(nil)
	run(graceful, `state: restarted`).Changed(t)
	run(graceful, `state: poweredoff`).Changed(t)
	s.expect(run(moreCPUs, graceful).Changed(t), `needs_downtime: false, instance.hw_power_status: poweredOff`)
	s.expectMethods("ShutdownGuest PowerOnVM_Task ShutdownGuest ReconfigVM_Task")
}

func TestDowntimeRestoresThePowerWhenTheEditFails(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools()
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "No room."}))
	s.expect(s.run(moreCPUs, graceful).Failed(t, "reconfig", "No room", "powered on again"),
		`ops.#.op: [power, reconfig, power], ops.#.outcome: [applied, failed, applied], instance.hw_power_status: poweredOn, instance.hw_processor_count: 1`)

	s.Reset(func(call vspherelab.Call) (fault vspherelab.Fault) {
		if call.Number > 0 {
			fault.Fail = call.Method + " has no room."
		}
		return fault
	})
	s.expect(s.run(moreCPUs, `downtime: hard`).Failed(t, "reconfig", "ReconfigVM_Task has no room", "could not be restored", "PowerOnVM_Task has no room"),
		`changed: true, instance.hw_power_status: poweredOff`)
}

func TestDowntimeStartsTheVMAfterANewPlan(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools()
	s.Reset(vspherelab.Once("ReconfigVM_Task", vspherelab.Fault{Fail: "Busy.", With: &types.TaskInProgress{}}))
	s.expect(s.run(moreCPUs, graceful).Changed(t), `needs_downtime: true, instance.hw_power_status: poweredOn, instance.hw_processor_count: 2`)
}

func TestGracefulDowntimeNeverCutsThePower(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web).Running().WithTools()
	s.Reset(vspherelab.Once("ShutdownGuest", vspherelab.Fault{Ignore: true}))
	s.expect(s.run(moreCPUs, graceful, `state_change_timeout: 1`).Failed(t, "power", "has not shut down", "still runs, with its settings as they were"),
		`changed: true, diagnosis.cause: still_running, instance.hw_power_status: poweredOn`)
	s.expectMethods("ShutdownGuest")
}

func TestAGuestThatGoesDownAfterALostReplyIsStartedAgain(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running().WithTools()
	s.Reset(vspherelab.Once("ShutdownGuest", vspherelab.Fault{Ignore: true}))
	proxy.Reset(lab.Once(lab.DropReply, vspherelab.IsWrite))
	finish := lab.Background(t, vmwareguest.Module, s.args(moreCPUs, graceful))
	untilPolls(t, proxy, 2)
	s.Finish(t)(vm.PowerOff(t.Context()))
	s.expect(finish().Failed(t, "power", "powered on again"), `ops.#.outcome: [unknown, applied], instance.hw_power_status: poweredOn`)
}

func TestDowntimeRestoresThePowerWhereverTheRunIsCancelled(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running().WithTools()
	cpus := 1
	for _, downtime := range []string{graceful, `downtime: hard`} {
		for at, reached := 0, true; reached; at++ {
			ctx, cancel := context.WithCancel(t.Context())
			proxy.Reset(func(request lab.Request) lab.Fault {
				// A write that is cut off at the proxy would only make the run wait in vain for the VM to go down.
				if request.Number == at && !vspherelab.IsWrite(request) {
					cancel()
				}
				return lab.Pass
			})
			cpus++
			args := s.args(downtime, fmt.Sprintf(`name: web, hardware: {num_cpus: %d}`, cpus))
			output, _ := vmwareguest.Module.Execute(ctx, strings.NewReader(lab.JSON(t, args)))
			cancel()
			s.Rest()
			if state := vm.Read().Get("runtime.powerState").Str; state != "poweredOn" {
				t.Fatalf("with %s and a cancellation at request %d the VM is %s: %s", downtime, at, state, gjson.GetBytes(output, "[msg,ops]"))
			}
			reached = at < len(proxy.Requests())
		}
	}
}

func TestPatchNight(t *testing.T) {
	s := vcenter(t)
	good, bad := s.AddVM(t, "/DC0/vm/good").Running().WithTools(), s.AddVM(t, "/DC0/vm/bad").Running().WithTools()
	good.WithFullSnapshots()
	bad.WithFullSnapshots()
	s.AddVM(t, "/DC0/vm/bare").Running().WithFullSnapshots()
	stale := s.AddVM(t, "/DC0/vm/stale").Snapshot("patch-night")
	patched := t.TempDir()
	play := func(hosts string) (string, error) {
		return lab.KollaAnsible(t).Try(t, lab.Playbook{
			Path:      "settle.infra.vmware_patch_night",
			Inventory: `all: {hosts: {good: {check_command: "true"}, bad: {check_command: "false"}, stale: {check_command: "true"}, bare: {check_command: "true"}}, vars: {ansible_connection: local, ansible_python_interpreter: "{{ ansible_playbook_python }}"}}`,
			Vars: lab.Args{
				"vcenter": s.connection, "servers": hosts, "patch_command": "touch " + patched + "/{{ inventory_hostname }}", "hardware": lab.Args{"num_cpus": 2},
			},
		})
	}

	output, err := play("good,bad,stale")
	if err == nil || !strings.Contains(output, "bad is back as it was") || strings.Contains(output, "ok: [stale") || strings.Contains(output, vspherelab.Password) {
		t.Fatalf("the play should stop after rolling bad back, and keep the password secret: %v\n%s", err, output)
	}
	lab.ReadFile(t, patched+"/good")
	s.expect(good.Read(), `runtime.powerState: poweredOn, config.hardware.numCPU: 2`)
	s.expect(bad.Read(), `runtime.powerState: poweredOn, config.hardware.numCPU: 1`)

	if output, err = play("stale"); err == nil || !strings.Contains(output, "from an earlier night") {
		t.Fatalf("the play should refuse an old snapshot: %v\n%s", err, output)
	}
	output, err = play("bare")
	if err == nil || !strings.Contains(output, "quiesce needs VMware Tools") || strings.Contains(output, "Patch the guest") {
		t.Fatalf("the play should stop before it patches a guest that cannot be quiesced: %v\n%s", err, output)
	}
	if left := []string{good.Snapshots(), bad.Snapshots(), stale.Snapshots()}; !slices.Equal(left, []string{"", "", "patch-night*"}) {
		t.Errorf("the snapshots that are left are %q", left)
	}
}
