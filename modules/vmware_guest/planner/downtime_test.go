package planner

import (
	"fmt"
	"strings"
	"testing"

	"settle/modules/vmware_guest/hardware"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

func TestDowntime(t *testing.T) {
	on, off, suspended := existing(change.On), existing(change.Off), existing(change.Suspended)
	noTools := existing(change.On, func(machine *vsphere.VM) { machine.Guest = nil })
	takenDown := existing(change.Off)
	takenDown.OwesPowerOn = true
	const gentle, cut = "ShutdownGuest, wait 1m0s, ReconfigVM_Task", "PowerOffVM_Task, ReconfigVM_Task"
	for name, c := range map[string]struct {
		downtime, state string
		seen            *Observed
		edit            func(*Options)
		steps, refusal  string
		needless        bool
	}{
		"graceful":           {downtime: "graceful", state: StatePresent, seen: on, steps: gentle + ", PowerOnVM_Task"},
		"hard":               {downtime: "hard", state: StatePresent, seen: on, steps: cut + ", PowerOnVM_Task"},
		"never":              {downtime: "never", state: StatePresent, seen: on, refusal: "downtime is never"},
		"left out":           {state: StatePresent, seen: on, refusal: "or downtime: graceful"},
		"graceful, no Tools": {downtime: "graceful", state: StatePresent, seen: noTools, refusal: "needs VMware Tools"},
		"hard, no Tools":     {downtime: "hard", state: StatePresent, seen: noTools, steps: cut + ", PowerOnVM_Task"},

		"a VM that is off stays off":      {downtime: "graceful", state: StatePresent, seen: off, steps: "ReconfigVM_Task", needless: true},
		"one that this run took down":     {downtime: "graceful", state: StatePresent, seen: takenDown, steps: "ReconfigVM_Task, PowerOnVM_Task", needless: true},
		"a suspended VM keeps its memory": {downtime: "hard", state: StatePresent, seen: suspended, refusal: "resume this one first"},
		"graceful drops no memory":        {downtime: "graceful", state: power.StateOff, seen: suspended, edit: func(o *Options) { o.Force = true }, refusal: "resume"},

		"poweredon starts it once":         {downtime: "graceful", state: power.StateOn, seen: on, steps: gentle + ", PowerOnVM_Task"},
		"graceful restarts with no reset":  {downtime: "graceful", state: power.StateRestarted, seen: on, steps: gentle + ", PowerOnVM_Task"},
		"the cycle is the reboot":          {downtime: "graceful", state: power.StateReboot, seen: on, steps: gentle + ", PowerOnVM_Task"},
		"graceful powers off gently":       {downtime: "graceful", state: power.StateOff, seen: on, steps: gentle},
		"hard leaves a shutdown gentle":    {downtime: "hard", state: power.StateShutdown, seen: on, steps: gentle},
		"never stops a restart's cut":      {downtime: "never", state: power.StateRestarted, seen: on, refusal: "downtime is never"},
		"never allows a wanted power-off":  {downtime: "never", state: power.StateOff, seen: on, steps: cut},
		"suspension follows the new start": {downtime: "hard", state: power.StateSuspended, seen: on, steps: cut + ", PowerOnVM_Task, SuspendVM_Task"},

		"a new template is not started": {
			downtime: "graceful", state: StatePresent, seen: on, edit: func(o *Options) { o.IsTemplate = new(true) }, steps: gentle + ", MarkAsTemplate",
		},
		"the address is waited for anew": {
			downtime: "hard", state: StatePresent, seen: on, edit: func(o *Options) { o.WaitForIP = true }, steps: cut + ", PowerOnVM_Task, wait_for_ip",
		},
		"a hot edit": {
			downtime: "hard", state: StatePresent, seen: on, edit: func(o *Options) { o.Hardware, o.Annotation = hardware.Hardware{}, new("a") },
			steps: "ReconfigVM_Task", needless: true,
		},
		"graceful powers off gently with no edit": {
			downtime: "graceful", state: power.StateOff, seen: on, edit: func(o *Options) { o.Reconfigure = new(false) }, steps: "ShutdownGuest, wait 1m0s", needless: true,
		},
		"graceful restarts gently with no edit": {
			downtime: "graceful", state: power.StateRestarted, seen: on, edit: func(o *Options) { o.Reconfigure = new(false) },
			steps: "ShutdownGuest, wait 1m0s, PowerOnVM_Task", needless: true,
		},
		"graceful restarts gently with a hot edit": {
			downtime: "graceful", state: power.StateRestarted, seen: on, edit: func(o *Options) { o.Hardware, o.Annotation = hardware.Hardware{}, new("a") },
			steps: gentle + ", PowerOnVM_Task", needless: true,
		},
		"graceful does not reset a guest without Tools": {
			downtime: "graceful", state: power.StateRestarted, seen: noTools, edit: func(o *Options) { o.Reconfigure = new(false) }, refusal: "needs VMware Tools", needless: true,
		},
		"a power state that applies no edit": {
			downtime: "hard", state: power.StateOn, seen: on, edit: func(o *Options) { o.Reconfigure = new(false) }, needless: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := &Options{State: c.state, Downtime: c.downtime, Reconfigure: new(true), Hardware: hardware.Hardware{NumCPUs: new(int32(2))}, TaskTimeout: 60}
			if c.edit != nil {
				c.edit(want)
			}
			made := Make(want, c.seen)
			if made.NeedsDowntime == c.needless {
				t.Errorf("needsDowntime is %v", made.NeedsDowntime)
			}
			switch err := made.Refusal(want); {
			case c.refusal != "" && !strings.Contains(fmt.Sprint(err), c.refusal), c.refusal == "" && err != nil:
				t.Errorf("got the error %v, want %q", err, c.refusal)
			case c.refusal == "" && strings.Join(outline(made), ", ") != c.steps:
				t.Errorf("got %v, want %s", outline(made), c.steps)
			}
		})
	}
}
