package vsphere

import (
	"context"
	"errors"
	"time"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/types"
)

// Now is the time on the server's clock, which dates snapshots and starts scheduled tasks.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	return read[time.Time](ctx, c, &types.CurrentTime{This: vim25.ServiceInstance})
}

// Scheduler is vCenter's manager of scheduled tasks. A standalone host has none.
func (c *Client) Scheduler() (Ref, error) {
	if c.content.ScheduledTaskManager == nil {
		return Ref{}, errors.New("only vCenter has scheduled tasks, and this is a standalone host")
	}
	return *c.content.ScheduledTaskManager, nil
}

// ScheduledTasks reads, in one request, those of the scheduler's tasks that the user may read and that keep accepts.
func (c *Client) ScheduledTasks(ctx context.Context, scheduler Ref, keep func(types.ScheduledTaskInfo) bool) (kept []types.ScheduledTaskInfo, err error) {
	visited := map[Ref]bool{}
	err = c.retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			if info, ok := property.Val.(types.ScheduledTaskInfo); ok && !visited[object.Obj] && keep(info) {
				visited[object.Obj], kept = true, append(kept, info)
			}
		}
		return c.withheld(object.Obj, object.MissingSet, isBreakdown)
	}, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{scheduler}, hop("tasks", scheduler.Type, "scheduledTask")),
		PropSet:   []types.PropertySpec{properties("ScheduledTask", "info")},
	})
	return kept, err
}
