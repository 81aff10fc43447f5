package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/vsphere"
	"settle/pkg/wait"
)

// Settle waits out every task that a request whose reply was lost may have started, so that a read sees the end of it.
// It returns lost, with what it has learnt.
func (a *Attempt) Settle(ctx context.Context, lost error) error {
	a.State = Running
	if a.Owner == nil {
		return lost
	}
	ctx, cancel := a.withDeadline(ctx)
	defer cancel()
	tasks, err := a.unseen(ctx)
	switch {
	case a.Silent:
		return ansible.Diagnose(fmt.Errorf("%w; then %w", lost, err), Unreachable.Name, wait.Sighting{})
	case err != nil:
		return lost
	case clock.Expired(ctx):
		a.Overdue = true
		return ansible.Diagnose(fmt.Errorf("%w: %w", a.timedOut(), lost), Timeout.Name, nil)
	case len(tasks) == 0:
		a.State = Idle
		return lost
	}
	if err := a.Follow(ctx, tasks...); err != nil {
		return fmt.Errorf("%w; then %w", lost, err)
	}
	if len(tasks) == 1 && a.Alone {
		if fault := a.fault(); fault != nil {
			return fmt.Errorf("%w; the task that started then failed: %w", lost, fault)
		}
	}
	return lost
}

// unseen lists the owner's recent tasks, but for the earlier ones and those that this run has followed.
func (a *Attempt) unseen(ctx context.Context) (tasks []vsphere.Ref, err error) {
	var recent types.ArrayOfManagedObjectReference
	poll := &wait.Poll{FirstPause: 50 * time.Millisecond, Interval: 2 * time.Second}
	poll.Look = func(ctx context.Context) (_ wait.Verdict, err error) {
		recent, err = vsphere.Property[types.ArrayOfManagedObjectReference](ctx, a.Session, *a.Owner, "recentTask")
		if err != nil && !vsphere.IsGone(err) && !errors.Is(err, vsphere.ErrUnset) {
			return wait.Verdict{}, err
		}
		return wait.Done, nil
	}
	err = wait.Until(ctx, clock.Forever, poll, poll.Verdict, func(_ context.Context, end wait.Ending) error {
		a.Silent = end.Lost()
		_, err := end.Blame(Unreachable.Name, wait.Sighting{})
		return err
	})
	old := slices.Concat(a.Earlier, a.Session.Followed)
	for _, task := range recent.ManagedObjectReference {
		if !slices.ContainsFunc(old, func(ref vsphere.Ref) bool { return ref.Value == task.Value }) {
			tasks = append(tasks, vsphere.Bare(task))
		}
	}
	return tasks, err
}
