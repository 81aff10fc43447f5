// Package task starts the server's tasks on any object, and follows them across dropped connections and expired sessions.
package task

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// ErrLost means that the server no longer knows a task, as after its restart.
var ErrLost = errors.New("vSphere no longer knows the task")

// Start sends a request that starts a task. It never sends it twice.
func Start(ctx context.Context, s *vsphere.Session, request any) (vsphere.Ref, error) {
	task, err := vsphere.Write[vsphere.Ref](ctx, s, request)
	return vsphere.Bare(task), err
}

// Ended reports whether a task has succeeded or failed.
func Ended(info types.TaskInfo) bool {
	return info.State == types.TaskInfoStateSuccess || info.State == types.TaskInfoStateError
}

// Error is a failed task's fault, or nil.
func Error(s *vsphere.Session, info types.TaskInfo) error {
	switch {
	case info.State != types.TaskInfoStateError:
		return nil
	case info.Error == nil:
		return s.FaultOf(types.LocalizedMethodFault{LocalizedMessage: "the task failed"})
	}
	return s.FaultOf(*info.Error)
}
