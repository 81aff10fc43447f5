package vsphere_test

import (
	"context"
	"sync"
	"testing"

	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"

	"settle/modules/vmware_guest"
	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// justBefore lets someone else act between the module's read and its first write of a method.
func justBefore(proxy *lab.Proxy, method string, act func()) {
	var once sync.Once
	proxy.Reset(func(request lab.Request) lab.Fault {
		if vspherelab.MethodOf(request) == method {
			once.Do(act)
		}
		return lab.Pass
	})
}

func TestLostRaces(t *testing.T) {
	t.Parallel()
	ctx := context.Background()
	on := func(_ *site, vm vspherelab.Machine) { vm.Running() }
	off := func(s *site, vm vspherelab.Machine) { s.Finish(s.t)(vm.PowerOff(ctx)) }
	for name, c := range map[string]struct {
		running            bool
		task, method, want string
		rival              func(*site, vspherelab.Machine)
	}{
		"to power on": {
			task: `state: poweredon`, method: "PowerOnVM_Task", rival: on,
			want: "changed: false, instance.hw_power_status: poweredOn, diff.after: {}",
		},
		"to power off, with edits to follow": {
			running: true, task: `state: poweredoff, reconfigure: true, hardware: {num_cpus: 2}`, method: "PowerOffVM_Task", rival: off,
			want: "ops.#.outcome: [failed, applied], instance.hw_processor_count: 2, diff.after: {hardware.num_cpus: 2}",
		},
		"to start the VM at the end of a restart": {
			running: true, task: `state: restarted, reconfigure: true, hardware: {num_cpus: 2}`, method: "PowerOnVM_Task", rival: on,
			want: "ops.#.outcome: [applied, applied, failed], instance.hw_power_status: poweredOn",
		},
		"a reset of a VM that went off": {
			running: true, task: `state: restarted`, method: "ResetVM_Task", rival: off,
			want: "ops.#.outcome: [failed, applied], instance.hw_power_status: poweredOn",
		},
		"a shutdown of a VM that went off": {
			running: true, task: `state: shutdownguest`, method: "ShutdownGuest", rival: off, want: "changed: false",
		},
		"a forced removal of a VM that came on": {
			task: `state: absent, force: true`, method: "Destroy_Task", rival: on, want: "ops.#.op: [destroy, power, destroy]",
		},
		"to remove": {
			task: `state: absent`, method: "Destroy_Task", want: "changed: false",
			rival: func(s *site, vm vspherelab.Machine) { s.Finish(s.t)(vm.Destroy(ctx)) },
		},
		"to mark as a template": {
			task: `is_template: true`, method: "MarkAsTemplate", want: "changed: false, instance.hw_is_template: true",
			rival: func(_ *site, vm vspherelab.Machine) { vm.Template() },
		},
		"a device edit after a power-on": {
			task: `networks: [{name: VM Network}, {name: DC0_DVPG0}]`, method: "ReconfigVM_Task", rival: on,
			want: "ops.#.outcome: [failed, applied], instance.hw_interfaces: [eth0, eth1]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := vcenter(t)
			proxy, vm := s.proxied(), s.AddVM(t, web)
			if c.running {
				vm.Running().WithTools()
			}
			justBefore(proxy, c.method, func() { c.rival(s, vm) })
			s.expect(s.run(`name: web, _ansible_diff: true`, c.task), "failed: false, "+c.want)
		})
	}
}

func TestANewPlanIsValidatedToo(t *testing.T) {
	s := vcenter(t)
	proxy, vm := s.proxied(), s.AddVM(t, web)
	justBefore(proxy, "Destroy_Task", func() { vm.Running() })
	s.expect(s.run(`name: web, state: absent`).Failed(t, "validate", "force: true"), "changed: false")
}

func TestLosingTheRaceToMakeAVMGoesOnWithTheWinners(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, golden).Template()
	justBefore(proxy, "CreateVM_Task", func() { s.AddVM(t, web) })
	s.expect(s.run(newVM).Unchanged(t), "instance.hw_name: web, clone_method: null")

	// A VM has no configuration until its clone task ends.
	config := make(chan types.VirtualMachineConfigInfo, 1)
	justBefore(proxy, "CloneVM_Task", func() {
		var read mo.VirtualMachine
		vm := s.AddVM(t, "/DC0/vm/db")
		lab.Must(t, vm.Properties(context.Background(), vm.Reference(), []string{"config"}, &read))
		vm.Set("config", nil)
		config <- *read.Config
	})
	log := s.logFile()
	finish := lab.Background(t, vmwareguest.Module, s.args(newClone, `name: db, state: poweredon`, log.option()))
	log.until("still making a VM")
	s.VM(t, "/DC0/vm/db").Set("config", <-config)
	s.expect(finish().Changed(t), "'ops.#.[op,outcome]': [[clone, failed], [power, applied]]")
}

func TestPowerOnJustAfterACloneIsTriedAgain(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, golden).Template()
	s.Reset(func(call vspherelab.Call) (fault vspherelab.Fault) {
		switch call.Number {
		case 1:
			fault.Refuse = &types.InvalidState{}
		case 2:
			fault.Fail, fault.With = "The operation is not allowed in the current state.", &types.InvalidState{}
		}
		return fault
	})
	s.expect(s.run(newClone, `state: poweredon`), "failed: false, ops.#.outcome: [applied, failed, failed, applied], instance.hw_power_status: poweredOn")
}

func TestAVMThatStaysBusyEndsTheRun(t *testing.T) {
	s := vcenter(t)
	s.AddVM(t, web)
	s.Reset(func(vspherelab.Call) vspherelab.Fault { return vspherelab.Fault{Refuse: &types.ConcurrentAccess{}} })
	s.expect(s.run(`name: web, annotation: new`).Failed(t, "reconfig", "ConcurrentAccess", "stays busy", "throttle: 1"), "changed: false, ops.#: 7")
}

// After the lost request a second disk makes the new plan refuse, so that it has no differences either.
func TestALostWriteThatCannotBePlannedAgainIsUnknown(t *testing.T) {
	s := vcenter(t)
	proxy := s.proxied()
	s.AddVM(t, web)
	direct := &site{s.Server, t, s.Args()}
	var once sync.Once
	proxy.Reset(func(request lab.Request) (fault lab.Fault) {
		if vspherelab.IsWrite(request) {
			once.Do(func() { direct.run(`name: web, disk: [{}, {size_mb: 1}]`) })
			return lab.Refuse
		}
		return lab.Pass
	})
	s.expect(s.run(`name: web, disk: [{size_gb: 2}]`).Failed(t, "reconfig", "unknown"), "changed: true, change_applied: false, ops.0.outcome: unknown")
}
