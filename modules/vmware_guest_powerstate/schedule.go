package vmwareguestpowerstate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/power"
)

const opSchedule = "schedule"

type scheduledTask struct {
	Name    string `json:"name" doc:"Its name."`
	RunAt   string `json:"run_at" doc:"When it runs, in UTC."`
	Enabled bool   `json:"enabled" doc:"Whether it is to run."`
}

// schedule is what has been read for a scheduled task.
type schedule struct {
	scheduler vsphere.Ref
	// existing are the tasks that have its name.
	existing []types.ScheduledTaskInfo
	now      time.Time
}

// methods has the call that a scheduled task makes for each state.
func methods() map[string]string {
	return map[string]string{
		power.StateOn: "PowerOnVM_Task", power.StateOff: "PowerOffVM_Task", power.StateRestarted: "ResetVM_Task",
		power.StateSuspended: "SuspendVM_Task", power.StateShutdown: "ShutdownGuest", power.StateReboot: "RebootGuest",
	}
}

func inUTC(at time.Time) string {
	return at.UTC().Format(time.RFC3339)
}

// taskName is the same at each run, so that a rerun finds the task.
func taskName(want *options, machine *vsphere.VM) string {
	return cmp.Or(want.ScheduleName, fmt.Sprintf("%s %s at %s", want.State, machine.Self.Value, inUTC(want.ScheduledAt.at)))
}

func planSchedule(want *options, seen schedule, target change.Target) change.Set {
	spec := &types.ScheduledTaskSpec{
		Name: taskName(want, target.VM), Enabled: want.ScheduleEnabled.Value,
		Description: optional.ValueOr(want.ScheduleDescription, fmt.Sprintf("Set the power of %s to %s", vsphere.Unescape(target.VM.Name), want.State)),
		Scheduler:   &types.OnceTaskScheduler{RunAt: new(want.ScheduledAt.at.UTC())}, Action: &types.MethodAction{Name: methods()[want.State]},
	}
	var set change.Set
	if len(seen.existing) == 0 {
		set.Differ("scheduled_task", nil, map[string]any{"name": spec.Name, "state": want.State, "scheduled_at": inUTC(want.ScheduledAt.at), "enabled": spec.Enabled})
		set.Add(change.Write{Request: &types.CreateScheduledTask{This: seen.scheduler, Entity: target.VM.Self, Spec: spec}})
	} else {
		set = planReschedule(want, spec, seen.existing[0], target)
	}
	if len(set.Writes) > 0 {
		set.Include(checkHasPower(target))
		if want.ScheduleEnabled.Value && !want.ScheduledAt.at.After(seen.now) {
			set.Refuse("scheduled_at", "is %s, which has passed; a date is read as day/month/year", inUTC(want.ScheduledAt.at))
		}
	}
	if want.StateChangeTimeout > 0 {
		set.Warn("state_change_timeout has no effect with scheduled_at.")
	}
	return set
}

// planReschedule changes only a task such as this module makes: one that sets this VM's power once.
func planReschedule(want *options, spec *types.ScheduledTaskSpec, old types.ScheduledTaskInfo, target change.Target) (set change.Set) {
	once, runsOnce := old.Scheduler.(*types.OnceTaskScheduler)
	state := stateOf(old.Action)
	if old.Entity.Value != target.VM.Self.Value {
		set.Refuse("schedule_task_name", "%q is taken by a task of %s; give each VM's task a name of its own, or leave the option out", spec.Name, old.Entity.Value)
		return set
	}
	if !runsOnce || state == "" {
		set.Refuse("schedule_task_name", "%q is taken by a task that repeats or does other work; give another name", spec.Name)
		return set
	}
	change.Differs(&set, "state", &want.State, state)
	change.Differs(&set, "scheduled_at", new(inUTC(want.ScheduledAt.at)), inUTC(optional.ValueOr(once.RunAt, time.Time{})))
	change.Differs(&set, "schedule_task_enabled", &want.ScheduleEnabled.Value, old.Enabled)
	change.Differs(&set, "schedule_task_description", want.ScheduleDescription, old.Description)
	if len(set.Differences) > 0 {
		// The new spec replaces the whole of the old one.
		spec.Description, spec.Notification = optional.ValueOr(want.ScheduleDescription, old.Description), old.Notification
		set.Add(change.Write{Request: &types.ReconfigureScheduledTask{This: old.ScheduledTask, Spec: spec}})
	}
	return set
}

// stateOf is the state that an action brings about, or "".
func stateOf(action types.BaseAction) string {
	call, _ := action.(*types.MethodAction)
	for state, method := range methods() {
		if call != nil && call.Name == method {
			return state
		}
	}
	return ""
}

// scheduling is a run with scheduled_at. Its write is not on the VM, so it goes to the ledger without a task.Runner.
type scheduling struct {
	run     *ansible.Run
	session *vsphere.Session
	want    *options
	found   vm.Found
	result  *result
}

func (s scheduling) converge(ctx context.Context) error {
	err := s.attempt(ctx)
	if vsphere.IsFault(err, "DuplicateName") {
		// Someone else may have just made the same task.
		err = s.attempt(ctx)
	}
	return err
}

func (s scheduling) attempt(ctx context.Context) error {
	set, err := s.plan(ctx)
	if err != nil {
		return err
	}
	if err := set.Err(); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	for _, warning := range set.Warnings {
		s.run.Warn("%s", warning)
	}
	s.run.SetDiff(change.Diff(set.Writes))
	if len(set.Writes) == 0 {
		s.result.Details = fmt.Sprintf("The scheduled task %q already exists.", taskName(s.want, s.found.VM))
		return nil
	}
	if s.found.ReadOnly != nil {
		return s.found.ReadOnly
	}
	if err := s.found.CheckWrites(s.session, set.Writes); err != nil {
		return err
	}
	return s.run.Apply(ctx, ansible.Write{
		Op: opSchedule, Target: taskName(s.want, s.found.VM),
		Do: func(ctx context.Context) error { return s.session.Call(ctx, set.Writes[0].Request) },
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			again, err := s.plan(ctx)
			if len(again.Writes) > 0 || len(again.Problems) > 0 {
				return ansible.NoEffect, nil
			}
			return ansible.FullEffect, err
		},
	})
}

func (s scheduling) plan(ctx context.Context) (change.Set, error) {
	scheduler, err := schedulerOf(s.session)
	if err != nil {
		return change.Set{}, ansible.Failf(ansible.OpValidate, "scheduled_at cannot be used: %w", err)
	}
	name := taskName(s.want, s.found.VM)
	existing, err := scheduledTasks(ctx, s.session, scheduler, func(info types.ScheduledTaskInfo) bool { return vsphere.SameName(name, info.Name) })
	if err != nil {
		return change.Set{}, err
	}
	return planSchedule(s.want, schedule{scheduler, existing, time.Now()}, change.TargetOf(s.found.Server, s.found.VM)), nil
}
