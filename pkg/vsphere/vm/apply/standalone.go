package apply

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
)

// Standalone runs a task that changes no VM, such as one on a folder or a file. It is for use inside an ansible.Write.
type Standalone struct {
	Session *vsphere.Session
	// TimeoutSeconds is the module's task_timeout.
	TimeoutSeconds int64
	// Ended says that the last task is known not to be running, so that what a read shows is final.
	Ended bool
	// Silent says that the server did not answer the last look of a wait. Asking it more would only overrun the deadline.
	Silent bool
}

// Run starts a task, once, and follows it to its end. Its error is marked as refused if the task certainly did not start.
func (s *Standalone) Run(ctx context.Context, request any) error {
	started, err := task.Start(ctx, s.Session, request)
	s.Ended = ansible.IsRefused(err)
	if err == nil {
		err = s.Follow(ctx, started)
	}
	if err != nil {
		return fmt.Errorf("%s failed: %w", vsphere.TypeName(request), err)
	}
	return nil
}

// Follow waits for a task, and returns its fault. If the task is not seen to end, the error has a diagnosis.
func (s *Standalone) Follow(ctx context.Context, started vsphere.Ref) error {
	follower := &task.Attempt{Session: s.Session, TimeoutSeconds: s.TimeoutSeconds}
	err := follower.Finish(ctx, started)
	s.Ended, s.Silent = !follower.MayBeRunning(), follower.Silent
	return err
}

// Effect reads what the last task has done. While that may still be running, only its full effect is believed.
func (s *Standalone) Effect(ctx context.Context, read func(context.Context) (ansible.Effect, error)) (ansible.Effect, error) {
	if s.Silent {
		return ansible.NoEffect, task.ErrUnsettled
	}
	effect, err := read(ctx)
	if err == nil && effect != ansible.FullEffect && !s.Ended {
		return effect, task.ErrUnsettled
	}
	return effect, err
}
