package vsphere_test

import (
	"context"
	"testing"

	"github.com/vmware/govmomi/event"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestWaitForAddress(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web)
	const task = `name: web, wait_for_ip_address: true`
	s.expect(s.run(task).Failed(t, "wait_for_ip", "powered off"), "changed: false, diagnosis.cause: not_running")
	s.expect(s.run(task, `state: poweredon, wait_for_ip_address_timeout: 3`).Failed(t, "wait_for_ip", "timed out after 3 s"),
		"changed: true, diagnosis.cause: tools_not_running, instance.hw_power_status: poweredOn")
	vm.WithTools().Set("guest.ipAddress", "169.254.3.4")
	s.expect(s.run(task, `wait_for_ip_address_timeout: 3`).Failed(t, "wait_for_ip", "169.254.3.4"), "changed: false, diagnosis.cause: link_local_only")

	proxy.Reset(nil)
	finish := lab.Background(t, vmwareguest.Module, s.args(task))
	untilPolls(t, proxy, 2)
	vm.Set("guest.ipAddress", "fe80::1")
	untilPolls(t, proxy, 3)
	vm.Set("guest.ipAddress", "192.0.2.7")
	s.expect(finish().Unchanged(t), "instance.ipv4: 192.0.2.7")
}

func TestWaitStopsWhenItCannotSucceed(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running()
	finish := lab.Background(t, vmwareguest.Module, s.args(`name: web, wait_for_ip_address: true`))
	untilPolls(t, proxy, 2)
	s.Finish(t)(vm.PowerOff(context.Background()))
	s.expect(finish().Failed(t, "wait_for_ip", "powered off"), "diagnosis.cause: not_running")
}

func (s *site) post(vm vspherelab.Machine, posted types.BaseEvent) {
	posted.GetEvent().Vm = &types.VmEventArgument{Vm: vm.Reference()}
	lab.Must(s.t, event.NewManager(s.Client.Client).PostEvent(context.Background(), posted))
}

// The simulator customizes only what it has been sent, so a VM that is merely marked as pending leaves the events to the test.
func TestOnlyNewCustomizationEventsCount(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Set("config.tools.pendingCustomization", "package")
	s.post(vm, &types.CustomizationSucceeded{})
	const task = `name: web, state: restarted, wait_for_customization: true`
	s.expect(s.run(task, `wait_for_customization_timeout: 3`).Failed(t, "wait_for_customize_exist", "has not started"),
		"changed: true, diagnosis.cause: customization_not_started")

	s.Finish(t)(vm.PowerOff(context.Background()))
	proxy.Reset(nil)
	finish := lab.Background(t, vmwareguest.Module, s.args(task))
	lab.Eventually(t, "the module watches events", func() bool {
		for _, request := range proxy.Requests() {
			if vspherelab.MethodOf(request) == "CreateCollectorForEvents" {
				return true
			}
		}
		return false
	})
	failure := &types.CustomizationSysprepFailed{}
	failure.Reason, failure.LogLocation = "The answer file is invalid.", `C:\Windows\Temp\vmware-imc`
	s.post(vm, failure)
	s.expect(finish().Failed(t, "wait_for_customize_exist", "CustomizationSysprepFailed", "The answer file is invalid", "vmware-imc"),
		"diagnosis.cause: customization_failed")
}

func TestWaitsOnANewVM(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	result := s.run(newClone, `wait_for_customization: true`).Changed(t)
	s.expectWarnings(result, "nothing to wait for")
	s.expect(result, "instance.hw_power_status: poweredOn")
	s.expect(s.run(newClone, `name: dhcp, networks: [{name: VM Network}], wait_for_customization: true, wait_for_ip_address: true, wait_for_ip_address_timeout: 1`).
		Failed(t, "wait_for_ip"), "changed: true, ops.#.op: [clone, power]")

	// A NIC that appears between the clone and its start makes the simulator's customization fail.
	s.Reset(func(call vspherelab.Call) vspherelab.Fault {
		if call.Method == "PowerOnVM_Task" {
			s.VM(t, "/DC0/vm/broken").Set("guest.net", make([]types.GuestNicInfo, 2))
		}
		return vspherelab.Fault{}
	})
	s.expect(s.run(newClone, `name: broken, networks: [{name: VM Network}], wait_for_customization: true`).Failed(t, "customization", "NicSettingMismatch"),
		"changed: true, instance.hw_name: broken")
}

func TestGuestThatDoesNotShutDown(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web).Running().WithTools()
	proxy.Reset(func(request lab.Request) lab.Fault {
		if vspherelab.MethodOf(request) == "CreateFilter" {
			s.Rest()
			vm.Set("runtime.powerState", types.VirtualMachinePowerStatePoweredOn)
		}
		return lab.Pass
	})
	result := s.run(`name: web, state: shutdownguest, state_change_timeout: 3, reconfigure: true, hardware: {num_cpus: 2}`)
	s.expect(result.Failed(t, "power", "has not shut down"), "changed: true, ops.#.op: [power], diagnosis.cause: still_running")
}

func TestRunsThatWaitAtOnceEachHearTheirOwnChange(t *testing.T) {
	s := vcenter(t)
	proxy, names := s.proxied(), []string{"a", "b"}
	var finishes []func() lab.Result
	for i, name := range names {
		s.AddVM(t, "/DC0/vm/"+name).Running()
		finishes = append(finishes, lab.Background(t, vmwareguest.Module, s.args(`wait_for_ip_address: true, wait_for_ip_address_timeout: 60, name: `+name)))
		untilPolls(t, proxy, 2*(i+1))
	}
	for i, name := range names {
		s.VM(t, "/DC0/vm/"+name).Set("guest.ipAddress", "192.0.2.7")
		finishes[i]().Unchanged(t)
	}
}
