package rookosdrestart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"settle/modules/rook_osd_restart/lease"
	"settle/pkg/ansible"
	"settle/pkg/ceph"
	"settle/pkg/clock"
	"settle/pkg/web"
)

const (
	opSetNoout   = "set_noout"
	opClearNoout = "clear_noout"
)

// writeNoout sets or clears noout on the OSDs that the lease records as ours.
func (j *job) writeNoout(ctx context.Context, op string) error {
	if len(j.flagged) == 0 {
		return nil
	}
	ids, on := j.flagged, op == opSetNoout
	return j.run.Apply(ctx, ansible.Write{
		Op: op, Target: strings.Join(ceph.Names(ids), ","),
		Do: func(ctx context.Context) error {
			if on {
				// The command goes on in its pod when we hang up. A signal lets it finish, or it could land after the clearing.
				var cancel context.CancelFunc
				ctx, cancel = clock.Cleanup(ctx)
				defer cancel()
			}
			err := j.cephClient.SetNoout(ctx, ids, on)
			if ceph.Rejected(err) {
				return ansible.Refused(err)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			osdMap, err := j.cephClient.ReadMap(ctx)
			if err == nil && slices.ContainsFunc(ids, func(id int) bool { return osdMap.OSDs[id].Noout != on }) {
				err = errors.New("the command may still be running")
			}
			j.mayStillSet = j.mayStillSet || on && err != nil
			return ansible.FullEffect, err
		},
	})
}

// clearFlags clears the flags that are ours, and then their record.
func (j *job) clearFlags(ctx context.Context) error {
	if len(j.flagged) == 0 {
		return nil
	}
	if !j.run.CheckMode {
		err := j.lease.Verify(ctx)
		if errors.Is(err, lease.ErrLost) && j.takenOver(ctx) {
			j.flagged = nil
			return err
		}
	}
	err := web.RetryRead(ctx, j.outages.Curable, func() error { return j.writeNoout(ctx, opClearNoout) })
	if err != nil {
		return fmt.Errorf("noout may still be set on %s, which the next run clears: %w", ceph.Listed(j.flagged), web.Explain(err))
	}
	if !j.mayStillSet {
		j.flagged = nil
	}
	return nil
}

// takenOver tells a lease that another run took, with our flags in it, from one that someone merely removed.
// The other run has cleared those flags, and any that are set now are its own.
func (j *job) takenOver(ctx context.Context) bool {
	cluster, err := j.client.Cluster(ctx)
	return err == nil && cluster.Annotation(lease.Annotation).Exists()
}

// After a wait whose last look got no answer, the clean-up has 5 s in all. What it cannot do is left to the next run.
const (
	unreachableClearTime   = 4 * time.Second
	unreachableReleaseTime = time.Second
)

// cleanUp runs on every exit. Each part gets its own time after a signal.
func (j *job) cleanUp(ctx context.Context) error {
	clearing, cancel := j.cleanupContext(ctx, unreachableClearTime)
	defer cancel()
	flagsErr := j.clearFlags(clearing)
	releasing, cancel := j.cleanupContext(ctx, unreachableReleaseTime)
	defer cancel()
	return errors.Join(flagsErr, j.lease.Release(releasing, j.flagged))
}

func (j *job) cleanupContext(ctx context.Context, limitIfUnreachable time.Duration) (context.Context, context.CancelFunc) {
	if j.unreachable {
		return context.WithTimeout(context.WithoutCancel(ctx), limitIfUnreachable)
	}
	return clock.Cleanup(ctx)
}
