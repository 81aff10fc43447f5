package rookosdrestart

import (
	"context"
	"errors"
	"fmt"
	"time"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube"
	"settle/pkg/rook"
	"settle/pkg/rook/gate"
	"settle/pkg/runlog"
	"settle/pkg/wait"
)

// awaitLease waits until there is no lease, or takes over one that was abandoned.
func (j *job) awaitLease(ctx context.Context) error {
	if err := j.outlastHolder(ctx); err != nil {
		return err
	}
	// The holder has changed the OSD map.
	return j.outlast(ctx, clock.Seconds(j.options.OSDTimeout), "for the OSD map", func(ctx context.Context) (*rook.Blocker, error) {
		return nil, j.readMap(ctx)
	})
}

const leaseGoal = "for the lease"

// leaseWait follows another run's lease. Its time-out starts afresh whenever that run moves on to another batch,
// so it keeps its own deadline.
type leaseWait struct {
	*job
	limit time.Duration
	rival lease.Rival
	// moved is when the rival last made progress.
	moved    time.Time
	blocker  *rook.Blocker
	sighting wait.Sighting
}

func (j *job) outlastHolder(ctx context.Context) error {
	w := &leaseWait{job: j, limit: clock.Seconds(j.options.OSDTimeout), moved: time.Now()}
	source := &wait.Poll{Interval: rook.PollInterval, Look: w.look}
	return wait.Until(ctx, clock.Forever, source, source.Verdict, func(_ context.Context, end wait.Ending) error {
		if end.Cancelled {
			return j.blocked(w.blocker, errors.New("it was waiting "+leaseGoal+": "+w.blocker.Message))
		}
		return end.Err
	})
}

func (w *leaseWait) look(ctx context.Context) (wait.Verdict, error) {
	stored, failure := w.readLease(ctx, max(0, w.limit-time.Since(w.moved)))
	outage, err := w.outages.Classify(failure)
	now := time.Now()
	switch {
	case err != nil:
		return gate.End(err)
	case outage != nil:
		// We cannot tell whether it was renewed meanwhile.
		w.blocker, w.rival.Changed = gate.Lost(w.sighting, failure), now
	case !stored.Exists():
		return wait.Done, nil
	default:
		if w.rival.See(stored, now) {
			w.moved = now
		}
		if w.rival.Abandoned(now) {
			if err := w.takeOver(ctx, stored); !kube.IsConflict(err) {
				return gate.End(err)
			}
		}
		w.blocker = &rook.Blocker{Cause: "lease_held", OSDs: stored.Noout, Message: fmt.Sprintf(
			"another restart (%s) holds the lease until %s", stored.Holder, stored.Expiry().Format(time.RFC3339))}
		w.sighting.Note(w.blocker.Message)
	}
	if w.overdue(now) {
		return gate.End(w.timedOut(w.limit, leaseGoal, w.blocker, w.sighting))
	}
	runlog.State(ctx, "waiting "+leaseGoal+": "+w.blocker.Cause+" "+stored.Holder)
	return wait.NotYet(w.blocker.Cause, "%s", w.blocker.Message), nil
}

// overdue reports the time-out. A lease that has lapsed is about to be ours, so only its renewal can bring that on.
func (w *leaseWait) overdue(now time.Time) bool {
	return w.rival.Changed.Sub(w.moved) > w.limit || !w.rival.Lapsed(now) && now.Sub(w.moved) > w.limit
}

// readLease may take what is left of the wait, and the time of a last look.
func (j *job) readLease(ctx context.Context, left time.Duration) (lease.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, left+wait.LastLookTime)
	defer cancel()
	cluster, err := j.client.Cluster(ctx)
	if err != nil {
		return lease.Record{}, err
	}
	j.cluster = cluster
	stored, err := lease.RecordOf(cluster)
	return stored, ansible.Fail(ansible.OpValidate, err)
}

// takeOver takes an abandoned lease, and clears the flags that it records.
func (j *job) takeOver(ctx context.Context, abandoned lease.Record) error {
	if err := j.lease.Take(ctx, j.cluster, abandoned.Noout); err != nil {
		return err
	}
	j.flagged = abandoned.Noout
	return j.endBatch(ctx)
}
