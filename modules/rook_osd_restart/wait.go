package rookosdrestart

import (
	"context"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
	"settle/pkg/wait"
)

// outlast repeats look until nothing blocks, or fails with what does. goal completes "waiting ...".
func (j *job) outlast(ctx context.Context, limit time.Duration, goal string, look gate.Look) error {
	waiting := gate.Wait{Client: j.client, Outages: &j.outages, Goal: goal}
	blocker, err := waiting.Until(ctx, limit, look)
	switch {
	case blocker == nil:
		return ansible.Fail(ansible.OpWait, err)
	case err != nil:
		return j.blocked(blocker, ansible.Failf(ansible.OpWait, "it was waiting %s: %s", goal, blocker.Message))
	}
	return j.timedOut(limit, goal, blocker, waiting.Sighting)
}

func (j *job) timedOut(limit time.Duration, goal string, blocker *rook.Blocker, sighting wait.Sighting) error {
	err := ansible.Failf(ansible.OpWait, "timed out after %.0f s waiting %s: %s", limit.Seconds(), goal, blocker.Message)
	if blocker.Cause != rook.CauseUnreachable {
		return j.blocked(blocker, err)
	}
	j.unreachable, j.result.BlockedBy = true, []rook.Blocker{*blocker}
	return ansible.Diagnose(err, blocker.Cause, struct {
		*rook.Blocker
		wait.Sighting
	}{blocker, sighting})
}
