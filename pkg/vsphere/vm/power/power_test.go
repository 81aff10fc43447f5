package power_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
	"settle/tests/lab/vspherelab/plantest"
)

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		want       power.Options
		now, after types.VirtualMachinePowerState
		tools      bool
		lines      []string
	}{
		"on already": {want: power.Options{State: power.StateOn}, now: change.On, after: change.On},
		"off to on": {want: power.Options{State: power.StateOn}, now: change.Off, after: change.On,
			lines: []string{"power: poweredoff to poweredon", "send PowerOnVM_Task"}},
		"a restart of a running VM": {want: power.Options{State: power.StateRestarted}, now: change.On, after: change.On,
			lines: []string{"power: poweredon to restarted", "send ResetVM_Task"}},
		"suspending a VM that is off": {want: power.Options{State: power.StateSuspended}, now: change.Off, after: change.Off,
			lines: []string{"warn: State suspended does nothing to a VM that is powered off."}},
		"dropping a suspended VM's memory": {want: power.Options{State: power.StateOff}, now: change.Suspended, after: change.Off,
			lines: []string{"power: suspended to poweredoff", "send PowerOffVM_Task", "refuse: state poweredoff needs force: true, since the VM is suspended"}},
		"the same with force": {want: power.Options{State: power.StateOff, Force: true}, now: change.Suspended, after: change.Off,
			lines: []string{"power: suspended to poweredoff", "send PowerOffVM_Task"}},
		"a shutdown": {want: power.Options{State: power.StateShutdown}, now: change.On, after: change.Off, tools: true,
			lines: []string{"power: poweredon to poweredoff", "send ShutdownGuest"}},
		"a reboot without Tools": {want: power.Options{State: power.StateReboot}, now: change.On, after: change.On,
			lines: []string{"power: poweredon to rebooted", "send RebootGuest", "refuse: state rebootguest needs VMware Tools, which is not running in the guest"}},
	} {
		t.Run(name, func(t *testing.T) {
			target := plantest.Target(types.VirtualMachineConfigInfo{}, c.now)
			if c.tools {
				target.VM.Guest = &types.GuestInfo{ToolsRunningStatus: "guestToolsRunning"}
			}
			set := power.Plan(c.want, target)
			if diff := cmp.Diff(c.lines, plantest.Lines(set)); diff != "" || power.After(set, c.now) != c.after {
				t.Errorf("it ends %s\n%s", power.After(set, c.now), diff)
			}
		})
	}
}

func TestMarkAsTemplate(t *testing.T) {
	marks := []string{"is_template: false to true", "send MarkAsTemplate"}
	for name, c := range map[string]struct {
		isTemplate *bool
		template   bool
		now        types.VirtualMachinePowerState
		lines      []string
	}{
		"not asked for": {now: change.Off},
		"one already":   {isTemplate: new(true), template: true, now: change.Off},
		"a VM":          {isTemplate: new(true), now: change.Off, lines: marks},
		"a running VM":  {isTemplate: new(true), now: change.On, lines: append(marks, "refuse: is_template cannot change while the VM is powered on")},
	} {
		t.Run(name, func(t *testing.T) {
			set := power.MarkAsTemplate(c.isTemplate, plantest.Target(types.VirtualMachineConfigInfo{Template: c.template}, c.now))
			if diff := cmp.Diff(c.lines, plantest.Lines(set)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNoStateIsVouchedForWhileTheVMIsOutOfTouch(t *testing.T) {
	target := plantest.Target(types.VirtualMachineConfigInfo{}, change.Off)
	target.VM.Runtime.ConnectionState = types.VirtualMachineConnectionStateDisconnected
	for _, state := range []string{power.StateOff, power.StateOn, power.StateSuspended, power.StateShutdown, power.StateReboot} {
		set := power.Plan(power.Options{State: state}, target)
		plantest.ExpectStarts(t, set, []string{"refuse: /DC/vm/web is disconnected, so vSphere cannot change it, or tell its power"})
		if cause := set.Problems[0].Cause; cause != "disconnected" {
			t.Errorf("%s has the cause %q", state, cause)
		}
	}
}
