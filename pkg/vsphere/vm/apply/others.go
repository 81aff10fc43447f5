package apply

import (
	"context"
	"errors"

	"settle/pkg/clock"
	"settle/pkg/vsphere/task"
)

// AwaitOthers waits for the end of the tasks that others had started on the VM when it was read, and reads it again.
func (r *Runner) AwaitOthers(ctx context.Context) error {
	if len(r.VM.RecentTask) > 0 {
		limited, cancel := clock.WithDeadline(ctx, clock.Seconds(r.TimeoutSeconds))
		defer cancel()
		_, err := (&attempt{runner: r}).follow(limited, r.VM.RecentTask...)
		// vSphere forgets a task some minutes after its end.
		if err != nil && !errors.Is(err, task.ErrLost) {
			return err
		}
	}
	return r.Read(ctx, r.VM.Self)
}
