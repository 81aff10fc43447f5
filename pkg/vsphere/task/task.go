// Package task starts the server's tasks on any object, and follows them across dropped connections and expired sessions.
package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// ErrLost means that the server no longer knows a task, as after its restart.
var ErrLost = errors.New("vSphere no longer knows the task")

// Start sends a request that starts a task. It never sends it twice.
func Start(ctx context.Context, s *vsphere.Session, request any) (vsphere.Ref, error) {
	task, err := vsphere.Write[vsphere.Ref](ctx, s, request)
	return vsphere.Bare(task), err
}

// Follow waits until the tasks have ended, and returns the last that it saw of each, on an error too.
// If vm is given, a question of that VM ends the wait.
func Follow(ctx context.Context, s *vsphere.Session, vm *vsphere.Ref, tasks ...vsphere.Ref) ([]types.TaskInfo, error) {
	s.Followed = append(s.Followed, tasks...)
	var targets []vsphere.Target
	for _, task := range tasks {
		targets = append(targets, vsphere.Target{Ref: task, Paths: []string{"info"}})
	}
	if vm != nil {
		targets = append(targets, vsphere.Target{Ref: *vm, Paths: []string{QuestionPath}})
	}
	infos := make([]types.TaskInfo, len(tasks))
	var verdict error
	var sighting wait.Sighting
	sighting.Note(tasks[0].Value + " has started")
	err := s.Watch(ctx, vsphere.Fixed(targets...), func(seen vsphere.Seen) bool {
		for i, task := range tasks {
			info, known := seen[task]["info"].(types.TaskInfo)
			if known {
				infos[i] = info
			} else if !Ended(infos[i]) {
				verdict = ErrLost
				return true
			}
		}
		running := slices.IndexFunc(infos, func(info types.TaskInfo) bool { return !Ended(info) })
		if running < 0 {
			return true
		}
		sighting.Note(fmt.Sprintf("%s is %s, at %d%%", tasks[running].Value, infos[running].State, infos[running].Progress))
		runlog.StateInBrief(ctx, sighting.State, progressOf(infos[running]))
		if vm != nil {
			verdict = Question(seen[*vm])
		}
		return verdict != nil
	})
	if vsphere.IsGone(err) {
		return infos, ErrLost
	}
	if silent, ok := errors.AsType[*vsphere.UnreachableError](err); ok {
		silent.Sighting = sighting
	}
	return infos, errors.Join(err, verdict)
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

// Unseen lists an entity's recent tasks, but for those that are known or that this run has followed.
// A task whose start got no reply is among them. It tries until ctx ends, and at a deadline once more.
func Unseen(ctx context.Context, s *vsphere.Session, entity vsphere.Ref, known []vsphere.Ref) ([]vsphere.Ref, error) {
	var recent types.ArrayOfManagedObjectReference
	list := func(ctx context.Context) error {
		return web.Retry(ctx, web.Transient, func() (err error) {
			recent, err = vsphere.Property[types.ArrayOfManagedObjectReference](ctx, s, entity, "recentTask")
			return err
		})
	}
	err := list(ctx)
	if clock.Expired(ctx) && web.Transient(err) {
		err = vsphere.LookOnceMore(ctx, list)
	}
	if err != nil && !vsphere.IsGone(err) && !errors.Is(err, vsphere.ErrUnset) {
		return nil, err
	}
	old := slices.Concat(known, s.Followed)
	var tasks []vsphere.Ref
	for _, task := range recent.ManagedObjectReference {
		if !slices.ContainsFunc(old, func(ref vsphere.Ref) bool { return ref.Value == task.Value }) {
			tasks = append(tasks, vsphere.Bare(task))
		}
	}
	return tasks, nil
}
