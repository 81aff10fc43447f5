package apply

import (
	"context"
	"errors"
	"slices"
	"time"

	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/gueststate"
	"settle/pkg/wait"
)

// Await waits for each goal in turn.
func (r *Runner) Await(ctx context.Context, goals ...change.Goal) error {
	if len(goals) == 0 || r.Session.Run.CheckMode {
		return nil
	}
	r.stale = true
	watch := gueststate.Watch{Session: r.Session, VM: r.VM.Self, EventsSince: r.eventsSince(goals)}
	err := task.Answering(ctx, r.Answer, func() error { return watch.Reach(ctx, goals...) })
	if err != nil && time.Now().After(watch.Deadline) {
		r.lastLookEnds = watch.Deadline.Add(wait.LastLookTime)
	}
	return err
}

// AwaitOthers waits for the end of the tasks that others had started on the VM when it was read, and reads it again.
func (r *Runner) AwaitOthers(ctx context.Context) error {
	if len(r.VM.RecentTask) > 0 {
		// vSphere forgets a task some minutes after its end.
		if err := r.newTask().Follow(ctx, r.VM.RecentTask...); err != nil && !errors.Is(err, task.ErrLost) {
			return err
		}
	}
	return r.Read(ctx, r.VM.Self)
}

// eventsSince is the earliest time at which the customization that the goals wait for can have begun.
func (r *Runner) eventsSince(goals []change.Goal) *time.Time {
	underway := slices.ContainsFunc(goals, func(goal change.Goal) bool { return goal.Underway })
	switch {
	case r.created:
		return nil
	case r.firstTaskTime != nil && !underway:
		return r.firstTaskTime
	}
	return r.VM.Runtime.BootTime
}
