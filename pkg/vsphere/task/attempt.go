// Package task starts the server's tasks on any object, and follows them across dropped connections and expired sessions.
package task

import (
	"context"
	"errors"
	"fmt"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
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

// ErrUnsettled means that what a read shows cannot be believed yet.
var ErrUnsettled = errors.New("the task may still be running")

// State is how much is known of an Attempt's task.
type State int

const (
	// Idle means that no task is running. If the reply was lost, the work may have been done.
	Idle State = iota
	// Running means that the task was not seen to end.
	Running
	// Forgotten means that the server no longer knows the task, while a host may go on with it.
	Forgotten
	// Succeeded means that the task was seen to end well.
	Succeeded
	// Failed means that the task was seen to end with a fault.
	Failed
)

// Attempt is one sending of a request that starts a task, and what is known of that task.
type Attempt struct {
	Session *vsphere.Session
	// TimeoutSeconds is the module's task_timeout. Without it, only the context limits a wait.
	TimeoutSeconds int64
	// Owner is optional. It is the entity that vSphere files the task under, where Settle looks for it.
	Owner *vsphere.Ref
	// Earlier are the Owner's recent tasks from before, and Alone says that a single new one is this attempt's.
	Earlier []vsphere.Ref
	Alone   bool
	// VM is optional. A question of that VM ends the wait, unless Answer, which is optional too, settles it.
	VM     *vsphere.Ref
	Answer func(context.Context) error
	// ShowsEarly says that the work can look done before it is, as the VM of a clone does.
	ShowsEarly bool

	State State
	// Silent says that the server did not answer the last look of a wait. Asking it more would only overrun the deadline.
	Silent bool
	// Overdue says that the deadline passed while the request was unanswered, though the server still answers reads.
	Overdue bool
	// Infos is the last that was seen of the task, or after a lost reply of each task that may be it.
	Infos []types.TaskInfo
}

// Run is Send with an error that names the request.
func (a *Attempt) Run(ctx context.Context, request any) error {
	if err := a.Send(ctx, request); err != nil {
		return fmt.Errorf("%s failed: %w", vsphere.TypeName(request), err)
	}
	return nil
}

// Send starts the task, once, and follows it to its end. Its error is marked as refused if the task certainly did not start.
func (a *Attempt) Send(ctx context.Context, request any) error {
	a.State, a.Silent, a.Overdue, a.Infos = Idle, false, false, nil
	started, err := Start(ctx, a.Session, request)
	switch {
	case ansible.IsRefused(err):
		return err
	case err != nil:
		return a.Settle(ctx, err)
	}
	return a.Finish(ctx, started)
}

// Finish follows a task that has started, and returns its fault.
func (a *Attempt) Finish(ctx context.Context, started vsphere.Ref) error {
	if err := a.Follow(ctx, started); err != nil {
		return err
	}
	a.State = Succeeded
	return a.fault()
}

// fault is that of the one task that has ended, or nil.
func (a *Attempt) fault() error {
	err := Error(a.Session, a.Infos[0])
	if err != nil {
		a.State = Failed
	}
	return err
}

// MayBeRunning reports whether the server may still be at work on the task.
func (a *Attempt) MayBeRunning() bool { return a.State == Running || a.State == Forgotten }

// Believe reads what an attempt that reported an error has done, and corrects that by what is known of its task.
func (a *Attempt) Believe(ctx context.Context, read func(context.Context) (ansible.Effect, error)) (ansible.Effect, error) {
	if a.Silent || a.State == Running && a.ShowsEarly {
		return ansible.NoEffect, ErrUnsettled
	}
	shown, err := read(ctx)
	switch {
	case err != nil:
		return shown, err
	case a.State == Failed && shown == ansible.FullEffect && a.ShowsEarly:
		return ansible.PartialEffect, nil
	case a.State == Running && shown != ansible.FullEffect, a.State == Forgotten && shown == ansible.NoEffect:
		return shown, ErrUnsettled
	}
	return shown, nil
}
