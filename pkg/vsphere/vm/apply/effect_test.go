package apply

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/gueststate"
)

const (
	none    = ansible.NoEffect
	partial = ansible.PartialEffect
	full    = ansible.FullEffect
)

func vmThatIs(power types.VirtualMachinePowerState, bootedAt int64, devices int) *vsphere.VM {
	vm := &vsphere.VM{Config: &types.VirtualMachineConfigInfo{}}
	vm.Runtime.PowerState, vm.Runtime.BootTime = power, new(time.Unix(bootedAt, 0))
	vm.Config.Hardware.Device = make([]types.BaseVirtualDevice, devices)
	return vm
}

func TestEffectOfRequest(t *testing.T) {
	on, off, staged := vmThatIs(change.On, 1, 2), vmThatIs(change.Off, 1, 2), vmThatIs(change.Off, 1, 2)
	staged.Config.Tools = &types.ToolsConfigInfo{PendingCustomization: "imc.cab"}
	for name, c := range map[string]struct {
		request any
		now     *vsphere.VM
		want    ansible.Effect
		err     error
	}{
		"powered on":                 {&types.PowerOnVM_Task{}, on, full, nil},
		"not powered off":            {&types.PowerOffVM_Task{}, on, none, nil},
		"off instead of suspended":   {&types.SuspendVM_Task{}, off, none, nil},
		"power, and the VM is gone":  {&types.PowerOnVM_Task{}, nil, none, gueststate.ErrGone},
		"reset with a new boot time": {&types.ResetVM_Task{}, vmThatIs(change.On, 2, 2), full, nil},
		"reset with the old one":     {&types.ResetVM_Task{}, on, none, errNoTrace},
		"reset, and now off":         {&types.ResetVM_Task{}, off, partial, nil},
		"shut down":                  {&types.ShutdownGuest{}, off, full, nil},
		"perhaps shutting down":      {&types.ShutdownGuest{}, on, none, errNoTrace},
		"rebooted":                   {&types.RebootGuest{}, on, none, errNoTrace},
		"customization is pending":   {&types.CustomizeVM_Task{}, staged, full, nil},
		"customization is not":       {&types.CustomizeVM_Task{}, off, none, nil},
		"unregistered":               {&types.UnregisterVM{}, nil, full, nil},
		"not destroyed":              {&types.Destroy_Task{}, off, none, nil},
		"destroyed but for a disk":   {&types.Destroy_Task{}, vmThatIs(change.Off, 1, 1), partial, nil},
		"a reconfiguration":          {&types.ReconfigVM_Task{}, on, none, errAskPlanner},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := effectOfRequest(c.request, on, c.now); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestEffectByPlanning(t *testing.T) {
	cpus, memory := plan.Difference{Option: "cpus", Before: 1, After: 4}, plan.Difference{Option: "memory", Before: 1, After: 2}
	left := func(differences ...plan.Difference) change.Set {
		return change.Set{Writes: []change.Write{{Differences: differences}}}
	}
	for name, c := range map[string]struct {
		again change.Set
		want  ansible.Effect
		err   error
	}{
		"nothing is left":                {change.Set{}, full, nil},
		"all is left":                    {left(cpus, memory), none, nil},
		"one is left":                    {left(memory), partial, nil},
		"one has moved":                  {left(plan.Difference{Option: "cpus", Before: 2, After: 4}, memory), partial, nil},
		"the plan must read more":        {change.Set{Needs: change.Needs{Compute: true}}, none, errNoPlan},
		"the plan has a problem":         {change.Set{Problems: []change.Problem{{Text: "no"}}}, none, errNoPlan},
		"the plan only needs the VM off": {change.Set{Problems: []change.Problem{{NeedsPowerOff: true}}}, full, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := effectByPlanning([]plan.Difference{cpus, memory}, c.again); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestAValueThatIsNeverShownSaysNothingOfAWrite(t *testing.T) {
	password := plan.Difference{Option: "password", Before: change.NotShown}
	again := change.Set{Writes: []change.Write{{Differences: []plan.Difference{password}}}}
	if _, err := effectByPlanning([]plan.Difference{password}, again); !errors.Is(err, errNoTrace) {
		t.Errorf("alone it gave %v", err)
	}
	if got, err := effectByPlanning([]plan.Difference{password, {Option: "cpus", Before: 1}}, again); got != full || err != nil {
		t.Errorf("beside a difference that is gone it gave %v, %v", got, err)
	}
}

func TestWhatIsKnownOfTheTaskCorrectsTheEffect(t *testing.T) {
	reset, shutdown := change.Write{Request: &types.ResetVM_Task{}}, change.Write{Request: &types.ShutdownGuest{}}
	for name, c := range map[string]struct {
		write             change.Write
		state             task.State
		tasks             int
		shown, want       ansible.Effect
		shownErr, wantErr error
	}{
		"a lost reply, and it is done":   {write: reset, shown: full, want: full},
		"a failed task is never whole":   {write: reset, state: task.Failed, shown: full, want: partial},
		"a forgotten task may still act": {write: reset, state: task.Forgotten, shown: none, want: none, wantErr: task.ErrUnsettled},
		"no trace of a failed task":      {write: reset, state: task.Failed, shownErr: errNoTrace, want: none},
		"no trace, and no task started":  {write: reset, shownErr: errNoTrace, want: none},
		"no trace, and a task ran":       {write: reset, tasks: 1, shownErr: errNoTrace, wantErr: errNoTrace},
		"no trace of a plain call":       {write: shutdown, shownErr: errNoTrace, wantErr: errNoTrace},
	} {
		t.Run(name, func(t *testing.T) {
			try := &attempt{Attempt: new(Runner).newTask(), write: c.write}
			try.State, try.Infos = c.state, make([]types.TaskInfo, c.tasks)
			read := func(context.Context) (ansible.Effect, error) { return try.weigh(c.shown, c.shownErr) }
			if got, err := try.Believe(t.Context(), read); got != c.want || !errors.Is(err, c.wantErr) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
