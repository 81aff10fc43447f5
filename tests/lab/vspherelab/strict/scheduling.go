package strict

import (
	"fmt"
	"slices"
	"time"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// The layer keeps scheduled tasks, and never runs one.
func init() {
	addMethod("CreateScheduledTask", method{needs: schedulingNeeds, check: checkSchedule, perform: createScheduledTask})
	addMethod("ReconfigureScheduledTask", method{needs: schedulingNeeds, check: checkSchedule, perform: reconfigureScheduledTask})
}

// addScheduler makes the manager that a vCenter's service content names and the simulator lacks.
func (l *Layer) addScheduler(content types.ServiceContent) {
	if content.ScheduledTaskManager != nil {
		l.registry.Put(&mo.ScheduledTaskManager{Self: *content.ScheduledTaskManager})
	}
}

// ScheduledTasks lists the scheduled tasks, by name.
func (l *Layer) ScheduledTasks() map[string]types.ScheduledTaskInfo {
	return l.scheduledTasks(&simulator.Context{})
}

func (l *Layer) scheduledTasks(ctx *simulator.Context) map[string]types.ScheduledTaskInfo {
	tasks := map[string]types.ScheduledTaskInfo{}
	for _, object := range l.registry.AllReference("ScheduledTask") {
		task := object.(*mo.ScheduledTask)
		l.registry.WithLock(ctx, task, func() { tasks[task.Info.Name] = task.Info })
	}
	return tasks
}

// scheduled is the entity and the spec of a request that makes or changes a scheduled task, with the privilege that pyVmomi gives for it.
func (c *call) scheduled() (entity Ref, spec *types.ScheduledTaskSpec, privilege string) {
	if request, makes := c.request.(*types.CreateScheduledTask); makes {
		return request.Entity, request.Spec.GetScheduledTaskSpec(), "ScheduledTask.Create"
	}
	task := c.registry.Get(c.this).(*mo.ScheduledTask)
	c.ctx.WithLock(task, func() { entity = task.Info.Entity })
	return entity, c.request.(*types.ReconfigureScheduledTask).Spec.GetScheduledTaskSpec(), "ScheduledTask.Edit"
}

// schedulingNeeds: whoever schedules a call must be allowed to make it. Reports.
func schedulingNeeds(c *call) []need {
	entity, spec, privilege := c.scheduled()
	needs := []need{{entity, privilege}}
	if action, calls := spec.Action.(*types.MethodAction); calls && methodPrivileges[action.Name] != "" {
		needs = append(needs, need{entity, methodPrivileges[action.Name]})
	}
	return needs
}

// checkSchedule: a task has a name of its own, and calls a method that exists. API, CreateScheduledTask's faults and MethodAction.name.
func checkSchedule(c *call) *refusal {
	entity, spec, _ := c.scheduled()
	if c.registry.Get(entity) == nil {
		return notFound(entity)
	}
	if spec.Name == "" {
		return refuse(&types.InvalidName{}, "'' is invalid or exceeds the maximum number of characters permitted.")
	}
	if other, taken := c.scheduledTasks(c.ctx)[spec.Name]; taken && other.ScheduledTask != c.this {
		return refuse(&types.DuplicateName{Name: spec.Name, Object: other.ScheduledTask}, "The name '%s' already exists.", spec.Name)
	}
	if action, calls := spec.Action.(*types.MethodAction); calls {
		if _, known := types.TypeFunc()(action.Name); !known {
			return invalidArgument("spec.action")
		}
	}
	return nil
}

func (c *call) scheduledInfo(task Ref) types.ScheduledTaskInfo {
	entity, spec, _ := c.scheduled()
	return types.ScheduledTaskInfo{
		ScheduledTaskSpec: *spec, ScheduledTask: task, Entity: entity, TaskObject: entity,
		LastModifiedTime: time.Now(), LastModifiedUser: c.user.Name, State: types.TaskInfoStateQueued,
	}
}

func createScheduledTask(c *call) (any, *refusal) {
	manager, task := c.registry.Get(c.this).(*mo.ScheduledTaskManager), &mo.ScheduledTask{}
	task.Self = Ref{Type: "ScheduledTask", Value: fmt.Sprint("schedule-", len(manager.ScheduledTask)+1)}
	task.Info = c.scheduledInfo(task.Self)
	c.registry.Put(task)
	c.set(manager, "scheduledTask", append(slices.Clone(manager.ScheduledTask), task.Self))
	return task.Self, nil
}

func reconfigureScheduledTask(c *call) (any, *refusal) {
	c.set(c.registry.Get(c.this), "info", c.scheduledInfo(c.this))
	return nil, nil
}
