package vmwareguestpowerstate

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
	"settle/pkg/vsphere/inventory"
)

// schedulerOf is vCenter's manager of scheduled tasks. A standalone host has none.
func schedulerOf(s *vsphere.Session) (vsphere.Ref, error) {
	if s.Content.ScheduledTaskManager == nil {
		return vsphere.Ref{}, errors.New("only vCenter has scheduled tasks, and this is a standalone host")
	}
	return *s.Content.ScheduledTaskManager, nil
}

// scheduledTasks reads, in one request, those of the scheduler's tasks that the user may read and that keep accepts.
func scheduledTasks(ctx context.Context, s *vsphere.Session, scheduler vsphere.Ref, keep func(types.ScheduledTaskInfo) bool) (kept []types.ScheduledTaskInfo, err error) {
	visited := map[vsphere.Ref]bool{}
	err = s.Retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			if info, ok := property.Val.(types.ScheduledTaskInfo); ok && !visited[object.Obj] && keep(info) {
				visited[object.Obj], kept = true, append(kept, info)
			}
		}
		return s.Withheld(object.Obj, object.MissingSet, vsphere.IsBreakdown)
	}, types.PropertyFilterSpec{
		ObjectSet: inventory.From([]vsphere.Ref{scheduler}, inventory.Edge{Kind: scheduler.Type, Path: "scheduledTask"}),
		PropSet:   []types.PropertySpec{vsphere.Properties("ScheduledTask", "info")},
	})
	return kept, err
}
