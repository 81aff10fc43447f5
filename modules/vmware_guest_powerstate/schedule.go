package vmwareguestpowerstate

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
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
	plan.Differs(&set.Differences, "state", &want.State, state)
	plan.Differs(&set.Differences, "scheduled_at", new(inUTC(want.ScheduledAt.at)), inUTC(optional.ValueOr(once.RunAt, time.Time{})))
	plan.Differs(&set.Differences, "schedule_task_enabled", &want.ScheduleEnabled.Value, old.Enabled)
	plan.Differs(&set.Differences, "schedule_task_description", want.ScheduleDescription, old.Description)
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

// changeLater is a run with scheduled_at. Its write is not on the VM, so it needs no apply.Runner.
func changeLater(ctx context.Context, s *vsphere.Session, found vm.Found, want *options, result *result) error {
	name, target, raced := taskName(want, found.VM), change.TargetOf(found.Server, found.VM), false
	read := func(ctx context.Context) (schedule, error) { return readSchedule(ctx, s, name) }
	return plan.Converge(ctx, s.Run, read, func(seen schedule) (plan.Plan, error) {
		set := planSchedule(want, seen, target)
		if err := set.Err(); err != nil {
			return plan.Plan{}, err
		}
		if len(set.Writes) == 0 {
			s.Run.SetDiff(plan.Diff())
			result.Details = fmt.Sprintf("The scheduled task %q already exists.", name)
			return plan.Plan{Warnings: set.Warnings}, nil
		}
		return plan.Plan{Warnings: set.Warnings, Writes: []plan.Write{{
			Op: opSchedule, Target: name, Differences: set.Writes[0].Differences,
			Prepare: func(context.Context) error {
				return ansible.Fail(ansible.OpLookup, cmp.Or(found.ReadOnly, found.CheckWrites(s, set.Writes)))
			},
			Do: func(ctx context.Context) error { return s.Call(ctx, set.Writes[0].Request) },
			Verify: func(ctx context.Context) (ansible.Effect, error) {
				now, err := read(ctx)
				if err != nil || planSchedule(want, now, target).WouldWrite() {
					return ansible.NoEffect, err
				}
				return ansible.FullEffect, nil
			},
			Recover: func(_ context.Context, err error) error {
				if raced || !vsphere.IsFault(err, "DuplicateName") {
					return err
				}
				// Someone else may have just made the same task.
				raced = true
				return plan.ErrAgain
			},
		}}}, nil
	})
}

// readSchedule reads, in one request, the scheduled tasks of that name that the user may read.
func readSchedule(ctx context.Context, s *vsphere.Session, name string) (seen schedule, err error) {
	if s.Content.ScheduledTaskManager == nil {
		return seen, ansible.Failf(ansible.OpValidate,
			"scheduled_at cannot be used: only vCenter has scheduled tasks, and this is a standalone host")
	}
	seen.scheduler = *s.Content.ScheduledTaskManager
	visited := map[vsphere.Ref]bool{}
	err = s.Retrieve(ctx, func(object types.ObjectContent) error {
		if info, ok := vsphere.ValueIn[types.ScheduledTaskInfo](object, "info"); ok && !visited[object.Obj] && vsphere.SameName(name, info.Name) {
			visited[object.Obj], seen.existing = true, append(seen.existing, info)
		}
		return s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown)
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{seen.scheduler}, inventory.Edge{Kind: seen.scheduler.Type, Path: "scheduledTask"}),
		PropSet:   []types.PropertySpec{vsphere.Properties("ScheduledTask", "info")},
	})
	seen.now = time.Now()
	return seen, err
}
