package task

import (
	"context"
	"fmt"

	"settle/pkg/ansible"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
)

// Write completes a write so that it runs a task on an entity. A doubtful outcome is judged as for any other write,
// by its Verify or by a new plan, as far as that can be believed. A lost race leads to a new plan, unless it has a Recover.
func Write(s *vsphere.Session, timeoutSeconds int64, entity vsphere.Ref, request any, write plan.Write) plan.Write {
	attempt := &Attempt{Session: s, TimeoutSeconds: timeoutSeconds, Owner: &entity}
	write = Call(s, request, write)
	write.Do = func(ctx context.Context) error { return attempt.Run(ctx, request) }
	write.Believe = attempt.Believe
	return write
}

// Call is Write for a method that does its work at once, with no task.
func Call(s *vsphere.Session, request any, write plan.Write) plan.Write {
	write.Do = func(ctx context.Context) error {
		if err := s.Call(ctx, request); err != nil {
			return fmt.Errorf("%s of %s failed: %w", vsphere.TypeName(request), write.Target, err)
		}
		return nil
	}
	if write.Recover == nil {
		write.Recover = markLostRace
	}
	return write
}

func markLostRace(_ context.Context, err error) error {
	switch {
	case ansible.IsRefused(err) && vsphere.IsFault(err, "DuplicateName", "ManagedObjectNotFound"):
		return plan.Preempted(err)
	case ansible.IsRefused(err) && vsphere.IsFault(err, "ConcurrentAccess"):
		return plan.Conflict(err)
	}
	return err
}
