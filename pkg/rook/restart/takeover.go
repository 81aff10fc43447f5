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
	var other sighting
	limit := wait.Seconds(j.options.OSDTimeout)
	for moved := time.Now(); ; {
		stored, blocker, err := j.readLease(ctx)
		now := time.Now()
		switch {
		case err != nil:
			return err
		case blocker != nil:
			// We cannot tell whether it was renewed meanwhile.
			other.changed = now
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
		}
		// A lease that has lapsed is about to be ours, so only its renewal can bring on the time-out.
		if other.changed.Sub(moved) > limit || !other.lapsed(now) && now.Sub(moved) > limit {
			return j.blocked(blocker, fmt.Errorf("timed out after %d s waiting for the lease: %s", j.options.OSDTimeout, blocker.Message))
		}
		runlog.State(ctx, "waiting for the lease: "+blocker.Cause+" "+stored.Holder)
		if wait.Sleep(ctx, rook.PollInterval) != nil {
			return j.blocked(blocker, errors.New("it was waiting for the lease: "+blocker.Message))
		}
	}
}

func (j *job) readLease(ctx context.Context) (record, *rook.Blocker, error) {
	cluster, err := j.site.Cluster(ctx)
	if err != nil {
		blocker, err := j.outages.Ride(err)
		return record{}, blocker, err
	}
	j.cluster = cluster
	stored, err := recordOf(cluster)
	return stored, nil, ansible.Fail(ansible.OpValidate, err)
}

// takeOver takes an abandoned lease, and clears the flags that it records.
func (j *job) takeOver(ctx context.Context, abandoned record) error {
	if err := j.lease.take(ctx, j.cluster, abandoned.Noout); err != nil {
		return err
	}
	j.flagged = abandoned.Noout
	return j.endBatch(ctx)
}
