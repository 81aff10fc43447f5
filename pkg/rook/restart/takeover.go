package restart

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// awaitLease waits until there is no lease, or takes over one that was abandoned.
func (j *job) awaitLease(ctx context.Context) error {
	if err := j.outlastHolder(ctx); err != nil {
		return err
	}
	// The holder has changed the OSD map.
	return j.poll(ctx, wait.Seconds(j.options.OSDTimeout), "for the OSD map", func(ctx context.Context) (*rook.Blocker, error) {
		return nil, j.readMap(ctx)
	})
}

func (j *job) outlastHolder(ctx context.Context) error {
	const goal = "for the lease"
	var other sighting
	var seen wait.Sighting
	limit := wait.Seconds(j.options.OSDTimeout)
	for moved := time.Now(); ; {
		stored, failure := j.readLease(ctx, max(0, limit-time.Since(moved)))
		blocker, err := j.outages.Ride(failure)
		now := time.Now()
		switch {
		case err != nil:
			return err
		case blocker != nil:
			// We cannot tell whether it was renewed meanwhile.
			blocker, other.changed = rook.Lost(seen, failure), now
		case !stored.exists():
			return nil
		default:
			if other.see(stored, now) {
				moved = now
			}
			if other.abandoned(now) {
				if err := j.takeOver(ctx, stored); !kube.IsConflict(err) {
					return err
				}
			}
			blocker = &rook.Blocker{Cause: "lease_held", OSDs: stored.Noout, Message: fmt.Sprintf(
				"another restart (%s) holds the lease until %s", stored.Holder, stored.Renewed.Add(wait.Seconds(stored.Duration)).Format(time.RFC3339))}
			seen.Note(blocker.Message)
		}
		// A lease that has lapsed is about to be ours, so only its renewal can bring on the time-out.
		if other.changed.Sub(moved) > limit || !other.lapsed(now) && now.Sub(moved) > limit {
			return j.timedOut(limit, goal, blocker, seen)
		}
		runlog.State(ctx, "waiting "+goal+": "+blocker.Cause+" "+stored.Holder)
		if wait.Sleep(ctx, rook.PollInterval) != nil {
			return j.blocked(blocker, errors.New("it was waiting "+goal+": "+blocker.Message))
		}
	}
}

// readLease may take what is left of the wait, and the time of a last look.
func (j *job) readLease(ctx context.Context, left time.Duration) (record, error) {
	ctx, cancel := context.WithTimeout(ctx, left+wait.LastLookTime)
	defer cancel()
	cluster, err := j.site.Cluster(ctx)
	if err != nil {
		return record{}, err
	}
	j.cluster = cluster
	stored, err := recordOf(cluster)
	return stored, ansible.Fail(ansible.OpValidate, err)
}

// takeOver takes an abandoned lease, and clears the flags that it records.
func (j *job) takeOver(ctx context.Context, abandoned record) error {
	if err := j.lease.take(ctx, j.cluster, abandoned.Noout); err != nil {
		return err
	}
	j.flagged = abandoned.Noout
	return j.endBatch(ctx)
}
